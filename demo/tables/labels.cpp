#include "tables/labels.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <filesystem>
#include <optional>
#include <utility>

namespace fn::tables {
namespace {

constexpr std::int64_t k_max_labels_bytes = 4 << 20;
constexpr std::size_t k_names_in_message = 12;

bool is_utf8(const std::string& text) try {
    return std::filesystem::path(std::u8string(text.begin(), text.end())).u32string().find(U'\0') == std::string::npos;
} catch (const std::filesystem::filesystem_error&) {
    return false;
}

/// What is left of a name when it is typed: its letters' case and the kinds of its spaces and apostrophes are not.
std::string as_typed(const std::string& name) {
    std::string plain = plain_punctuation(name);
    for (char& c : plain) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    plain.erase(plain.find_last_not_of(' ') + 1);
    return plain.erase(0, plain.find_first_not_of(' '));
}

/// A spreadsheet's file has columns, and quotes a name that holds their delimiter. In any other a name may have commas
/// in it, as ImageNet's do.
char delimiter_of(const std::string& path, const std::string& text) {
    if (!as_typed(path).ends_with(".csv")) return '\t';
    bool in_quotes = false;
    for (const char c : text) {
        in_quotes ^= c == '"';
        if (!in_quotes && (c == ',' || c == ';' || c == '\t')) return c;
    }
    return ',';
}

/// What a line looks like, if not like a class's name. Taken for one, it would shift every name after it.
const char* other_than_name(const std::string& line, bool is_first) {
    constexpr std::array k_headings{"name",    "names",      "label",      "labels",   "class",
                                    "classes", "class name", "class_name", "category", "categories"};
    if (line.starts_with("# ") || line.starts_with("```")) return "a comment";
    if (line.ends_with(':') || line.starts_with("names:") || line.starts_with('[') || line.starts_with('{'))
        return "YAML or JSON";
    return is_first && std::ranges::count(k_headings, as_typed(line)) > 0 ? "a heading" : nullptr;
}

/// Those with exactly this name, or else with it as it would be typed. Two classes may share a name.
std::vector<int> classes_called(const std::string& name, const std::vector<std::string>& labels) {
    const bool exact = std::ranges::count(labels, name) > 0;
    std::vector<int> found;
    for (int i = 0; i < std::ssize(labels); ++i)
        if (exact ? labels[i] == name : as_typed(labels[i]) == as_typed(name)) found.push_back(i);
    return found;
}

std::optional<int> class_number(std::string_view word) {
    if (word.starts_with('#')) word.remove_prefix(1);
    int number = 0;
    const auto [end, error] = std::from_chars(word.data(), word.data() + word.size(), number);
    return error == std::errc() && end == word.data() + word.size() && number >= 0 ? std::optional(number)
                                                                                   : std::nullopt;
}

std::vector<int> classes_of_word(const std::string& word, const std::vector<std::string>& labels, int classes) {
    std::vector<int> named =
        word.starts_with('#') && class_number(word) ? std::vector<int>() : classes_called(word, labels);
    const std::optional<int> number = class_number(word);
    const bool exists = number && (classes == 0 || *number < classes);
    if (exists && !named.empty() && named != std::vector{*number})
        throw Error("--classes: '" + word + "' is both a class's number and the name of class " +
                    std::to_string(named[0]) + "; write #" + word + " or #" + std::to_string(named[0]));
    if (!named.empty()) return named;
    if (exists) return {*number};
    if (number)
        throw Error("--classes: there is no class " + word + "; they go from 0 to " + std::to_string(classes - 1));
    if (labels.empty())
        throw Error("--classes: '" + word + "' is not a number, and the classes have no names; give --labels");
    std::string names;
    for (std::size_t i = 0; i < std::min(labels.size(), k_names_in_message); ++i)
        names += (i > 0 ? ", " : "") + labels[i];
    throw Error("--classes: no class is called '" + word + "'; the names are " + names +
                (labels.size() > k_names_in_message ? "..." : ""));
}

} // namespace

std::vector<std::string> labels_read(const std::string& path, int classes) {
    const std::string text = read_text(path, k_max_labels_bytes);
    if (!is_utf8(text)) throw Error(path + ": not UTF-8 text; save it in UTF-8");
    std::vector<std::string> labels;
    int next_line = 1;
    csv_for_each_row(text, delimiter_of(path, text), path, [&](const Row& row) {
        const bool follows = row.line == std::exchange(next_line, row.line + 1);
        if (row.line == 1 && row.fields[0].starts_with("sep=")) return true; // a spreadsheet's note of its delimiter
        const auto is_filled = [](const std::string& field) { return !field.empty(); };
        if (std::ranges::count_if(row.fields, is_filled) > 1)
            throw Error(path, row.line, "the line has several columns; it must be one name");
        const std::string& name = *std::ranges::find_if(row.fields, is_filled);
        if (name.find('\n') != name.npos) throw Error(path, row.line, "the name goes on into the next line");
        // With no count to check them by, an empty line or a heading could be a class or not.
        if (classes == 0 && !follows) throw Error(path, row.line - 1, "the line is empty; each line must name a class");
        if (const char* other = classes == 0 ? other_than_name(name, labels.empty()) : nullptr)
            throw Error(path, row.line, std::string("the line looks like ") + other + "; each line must name a class");
        labels.push_back(name);
        return true;
    });
    if (labels.empty()) throw Error(path + ": the file has no names; it needs one a line");
    if (classes > 0 && std::ssize(labels) != classes)
        throw Error(path + ": the file has " + std::to_string(labels.size()) +
                    " names, one a line, but the model has " + std::to_string(classes) + " classes");
    return labels;
}

std::vector<int> classes_parse(const std::string& list, const std::vector<std::string>& labels, int classes) {
    std::vector<int> all;
    csv_for_each_row(list, ',', "--classes", [&](const Row& row) {
        for (const std::string& word : row.fields) {
            if (word.empty()) continue;
            const std::vector<int> found = classes_of_word(word, labels, classes);
            all.insert(all.end(), found.begin(), found.end());
        }
        return true;
    });
    if (all.empty()) throw Error("--classes: the list is empty");
    return all;
}

} // namespace fn::tables
