#include "gfx/detail/shader_source.h"

#include "gfx/detail/error.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdio>

namespace fn::gfx::detail {

namespace {

std::vector<std::string_view> split_lines(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        lines.push_back(text.substr(0, text.find('\n')));
        text.remove_prefix(std::min(lines.back().size() + 1, text.size()));
    }
    return lines;
}

std::string_view skip_blanks(std::string_view text) {
    return text.substr(std::min(text.find_first_not_of(" \t"), text.size()));
}

struct Expansion {
    std::vector<ShaderFile> files;
    ShaderSource source;
    std::vector<std::string_view> included;

    void include(std::string_view name, const std::string& from) {
        if (std::find(included.begin(), included.end(), name) != included.end()) return;
        const auto file = std::find_if(files.begin(), files.end(), [&](const ShaderFile& f) { return f.name == name; });
        if (file == files.end()) refuse(StatusCode::compile_failed, from, "there is no shader file \"", name, "\"");
        included.push_back(file->name);
        int number = 0;
        for (const std::string_view line : split_lines(file->text)) {
            ++number;
            if (directive_of(line).starts_with("include")) {
                const std::string_view quoted = line.substr(line.find('"') + 1);
                include(quoted.substr(0, quoted.find('"')), text(file->name, ":", number, ": "));
            } else {
                source.lines.push_back({file->name, number, std::string(line)});
            }
        }
    }
};

/// Khronos's compiler, which drivers may build on, has the functions of packed halves only from GLSL 4.50.
std::string_view version_for(const Defines& defines) {
    const bool packed_halves = std::any_of(defines.begin(), defines.end(), [](const Define& define) {
        return define.name == "HALF_ARITHMETIC" && define.value == "1";
    });
    return packed_halves ? "#version 450 core" : k_glsl_version;
}

} // namespace

std::string glsl_float(float value) {
    if (!std::isnormal(value) && value != 0) return text("uintBitsToFloat(", std::bit_cast<std::uint32_t>(value), "u)");
    std::string digits = text(value);
    if (digits.find_first_of(".e") == std::string::npos) digits += ".0";
    return std::signbit(value) ? text("(", digits, ")") : digits;
}

std::string define_lines(const Defines& defines) {
    std::string lines;
    for (const Define& define : defines) {
        std::string value = define.value;
        std::replace(value.begin(), value.end(), '\n', ' ');
        lines += text("#define ", define.name, " ", value, "\n");
    }
    return lines;
}

std::string_view directive_of(std::string_view line) {
    line = skip_blanks(line);
    return line.starts_with('#') ? skip_blanks(line.substr(1)) : std::string_view();
}

void ShaderSource::append(std::string_view file, std::string_view text) {
    int number = 0;
    for (const std::string_view line : split_lines(text)) lines.push_back({file, ++number, std::string(line)});
}

std::string ShaderSource::joined() const {
    std::string all;
    for (const Line& line : lines) (all += line.text) += '\n';
    return all;
}

std::string ShaderSource::locate(const std::string& log) const {
    std::string out;
    for (const std::string_view line : split_lines(log)) {
        // Mesa writes "0:12(5): error", NVIDIA "0(12) : error", and others "ERROR: 0:12: ".
        const std::string message(line);
        unsigned number = 0;
        const bool placed = std::sscanf(message.c_str(), "0%*[:(]%9u", &number) == 1 ||
                            std::sscanf(message.c_str(), "%*[A-Z]: 0:%9u", &number) == 1;
        if (!out.empty()) out += '\n';
        if (placed && number >= 1 && number <= lines.size()) {
            const std::size_t rest = message.find(": ", message.find('0'));
            out +=
                text(lines[number - 1].file, ":", lines[number - 1].number, line.substr(std::min(rest, line.size())));
        } else {
            out += message;
        }
    }
    return out;
}

ShaderSource embedded_shader(std::string_view file, const Defines& defines, std::span<const ShaderFile> more_files) {
    Expansion expansion{.files = {more_files.begin(), more_files.end()}};
    expansion.files.insert(expansion.files.end(), embedded_shader_files().begin(), embedded_shader_files().end());
    expansion.source.append(k_generated, text(version_for(defines), "\n", define_lines(defines)));
    expansion.include(file, "");
    return std::move(expansion.source);
}

} // namespace fn::gfx::detail
