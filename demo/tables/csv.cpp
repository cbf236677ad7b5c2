#include "tables/csv.h"

#include <csv.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <memory>

namespace fn::tables {
namespace {

/// libcsv's callbacks only collect, so that no exception has to pass through its C code.
struct Collector {
    Row row;
    bool complete = false;

    static void add_field(void* data, std::size_t size, void* self) {
        auto& fields = static_cast<Collector*>(self)->row.fields;
        if (fields.size() > k_max_fields) return;
        std::string_view field(size > 0 ? static_cast<const char*>(data) : "", size);
        field.remove_prefix(std::min(field.find_first_not_of(" \t"), field.size()));
        fields.emplace_back(field.substr(0, field.find_last_not_of(" \t") + 1));
    }

    static void end_row(int, void* self) { static_cast<Collector*>(self)->complete = true; }
};

/// Takes the next line off `text`, without its LF, CRLF or CR.
std::string_view take_line(std::string_view& text) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    text.remove_prefix(line.size());
    text.remove_prefix(text.starts_with("\r\n") ? 2 : std::min<std::size_t>(1, text.size()));
    return line;
}

} // namespace

std::string read_text(const std::string& path, std::uintmax_t max_bytes) {
    const auto refuse_size = [&](std::uintmax_t bytes) {
        if (bytes > max_bytes)
            throw Error(path + ": the file is larger than the limit of " + std::to_string(max_bytes >> 20) + " MiB");
    };
    std::error_code no_size;
    if (const auto bytes = std::filesystem::file_size(path, no_size); !no_size) refuse_size(bytes);

    const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path.c_str(), "rb"), std::fclose);
    std::string text;
    std::array<char, 1 << 16> block{};
    while (file && !std::feof(file.get()) && !std::ferror(file.get())) {
        text.append(block.data(), std::fread(block.data(), 1, block.size(), file.get()));
        refuse_size(text.size());
    }
    if (!file || std::ferror(file.get())) throw Error(path + ": " + std::strerror(errno));
    return text;
}

void csv_for_each_row(std::string_view text, char delimiter, const std::string& name,
                      const std::function<bool(const Row&)>& visit) {
    constexpr std::string_view k_byte_order_mark = "\xEF\xBB\xBF";
    if (text.starts_with(k_byte_order_mark)) text.remove_prefix(k_byte_order_mark.size());

    csv_parser parser{};
    csv_init(&parser, CSV_REPALL_NL);
    const std::unique_ptr<csv_parser, void (*)(csv_parser*)> owner(&parser, csv_free);
    csv_set_delim(&parser, static_cast<unsigned char>(delimiter));
    csv_set_blk_size(&parser, 1 << 16);

    // Line by line, to know each row's line number.
    Collector collector{.row = {.line = 1, .fields = {}}};
    for (int line = 1; !text.empty(); ++line) {
        for (const std::string_view piece : {take_line(text), std::string_view("\n")})
            if (csv_parse(&parser, piece.data(), piece.size(), Collector::add_field, Collector::end_row, &collector) !=
                piece.size())
                throw Error(name, line, csv_strerror(csv_error(&parser)));
        if (!collector.complete) continue;

        const auto& fields = collector.row.fields;
        if (fields.size() > k_max_fields)
            throw Error(name, collector.row.line, "a row has more than " + std::to_string(k_max_fields) + " fields");
        const bool blank = std::all_of(fields.begin(), fields.end(), [](const auto& field) { return field.empty(); });
        if (!blank && !visit(collector.row)) return;
        collector = {.row = {.line = line + 1, .fields = {}}};
    }
    csv_fini(&parser, nullptr, Collector::end_row, &collector);
    if (collector.complete) throw Error(name, collector.row.line, "a quotation mark is never closed");
}

std::string plain_punctuation(std::string_view text) {
    constexpr std::pair<std::string_view, char> k_plain[] = {{"\u00A0", ' '},  {"\u202F", ' '}, {"\u2018", '\''},
                                                             {"\u2019", '\''}, {"\u2013", '-'}, {"\u2212", '-'}};
    std::string plain;
    for (std::string_view rest = text; !rest.empty();) {
        const auto* found =
            std::ranges::find_if(k_plain, [&](const auto& pair) { return rest.starts_with(pair.first); });
        const bool replaced = found != std::end(k_plain);
        plain += replaced ? found->second : rest[0];
        rest.remove_prefix(replaced ? found->first.size() : 1);
    }
    return plain;
}

std::string csv_line(const std::vector<std::string>& fields) {
    std::string line;
    for (const std::string& field : fields) {
        if (&field != fields.data()) line += ',';
        std::string quoted(2 * field.size() + 2, '\0');
        quoted.resize(csv_write(quoted.data(), quoted.size(), field.data(), field.size()));
        line += field.find_first_of(",\"\r\n") == std::string::npos ? field : quoted;
    }
    return line + "\n";
}

} // namespace fn::tables
