#include "gfx/nn/detail/detect/model_notes.h"

#include <charconv>
#include <optional>
#include <string_view>

namespace fn::gfx::detail {

namespace {

/// Above any size or count that a model has, and low enough that products of two fit.
constexpr unsigned k_max_noted_number = 1 << 15;

/// Takes the parts of a Python literal off its front.
struct Literal {
    std::string_view rest;

    bool take(char mark) {
        while (rest.starts_with(' ')) rest.remove_prefix(1);
        if (!rest.starts_with(mark)) return false;
        rest.remove_prefix(1);
        return true;
    }

    /// 0 if there is none.
    int number() {
        take(' ');
        unsigned value = 0;
        rest.remove_prefix(std::from_chars(rest.data(), rest.data() + rest.size(), value).ptr - rest.data());
        return value <= k_max_noted_number ? static_cast<int>(value) : 0;
    }

    glm::ivec2 pair() {
        if (!take('[') && !take('(')) return {0, 0};
        const int first = number();
        return take(',') ? glm::ivec2(first, number()) : glm::ivec2(0);
    }

    std::optional<std::string> string() {
        const char quote = take('"') ? '"' : '\'';
        if (quote == '\'' && !take(quote)) return {};
        for (std::string out; !rest.empty();) {
            const char c = next();
            if (c == quote) return out;
            if (c != '\\')
                out += c;
            else if (rest.empty() || !escape(out))
                break;
        }
        return {};
    }

private:
    char next() {
        const char c = rest.front();
        rest.remove_prefix(1);
        return c;
    }

    /// Python escapes only quotes, backslashes and what cannot be printed, such as a no-break space.
    bool escape(std::string& out) {
        const char kind = next();
        if (kind != 'x' && kind != 'u') {
            out += kind == 'n' || kind == 'r' || kind == 't' ? ' ' : kind;
            return true;
        }
        const std::size_t digits = kind == 'x' ? 2 : 4;
        unsigned code = 0;
        if (rest.size() < digits || std::from_chars(rest.data(), &rest[0] + digits, code, 16).ptr != &rest[0] + digits)
            return false;
        rest.remove_prefix(digits);
        const int more = code < 0x80 ? 0 : code < 0x800 ? 1 : 2; // As UTF-8.
        out += static_cast<char>((more == 0 ? 0 : more == 1 ? 0xC0 : 0xE0) | code >> 6 * more);
        for (int i = more; i-- > 0;) out += static_cast<char>(0x80 | (code >> 6 * i & 0x3F));
        return true;
    }
};

/// From {0: 'a', 1: 'b'} or ['a', 'b'].
std::vector<std::string> read_class_names(Literal literal) {
    const bool keyed = literal.take('{');
    if (!keyed && !literal.take('[')) return {};
    std::map<int, std::string> by_number;
    do {
        const int number = keyed ? literal.number() : static_cast<int>(by_number.size());
        const auto name = !keyed || literal.take(':') ? literal.string() : std::nullopt;
        if (!name) return {};
        by_number[number] = *name;
    } while (literal.take(','));
    if (!literal.take(keyed ? '}' : ']') || by_number.rbegin()->first + 1 != std::ssize(by_number)) return {};
    std::vector<std::string> names;
    names.reserve(by_number.size());
    for (auto& entry : by_number) names.push_back(std::move(entry.second));
    return names;
}

} // namespace

ModelNotes read_model_notes(const std::map<std::string, std::string>& metadata) {
    const auto value = [&](const char* key) {
        const auto found = metadata.find(key);
        return found != metadata.end() ? std::string_view(found->second) : std::string_view();
    };
    const auto mentions = [&](const char* key, const char* word) { return value(key).find(word) != std::string::npos; };
    const glm::ivec2 points = Literal{value("kpt_shape")}.pair(), height_width = Literal{value("imgsz")}.pair();
    return {.task = std::string(value("author") == "Ultralytics" ? value("task") : ""),
            // Exports from before "head" was written have only the model's name to tell by.
            .is_rtdetr = metadata.contains("head")
                             ? mentions("head", "RTDETR")
                             : mentions("description", "rtdetr") || mentions("description", "rt-detr"),
            .names = read_class_names({value("names")}),
            .points = points.x,
            .point_values = points.y,
            .input_size = {height_width.y, height_width.x},
            .stride = Literal{value("stride")}.number()};
}

} // namespace fn::gfx::detail
