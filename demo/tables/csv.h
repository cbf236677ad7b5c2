// Delimited text to rows of fields and back, on libcsv.
#pragma once

#include <cstdint>
#include <functional>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace fn::tables {

constexpr std::size_t k_max_fields = 16384; ///< In a row; as many as a spreadsheet has columns.

/// The text is for the user: "FILE:LINE: cause".
struct Error : std::runtime_error {
    using std::runtime_error::runtime_error;
    Error(const std::string& name, int line, const std::string& cause)
        : std::runtime_error(name + ":" + std::to_string(line) + ": " + cause) {}
};

struct Row {
    int line = 0;                    ///< Where the row begins, from 1.
    std::vector<std::string> fields; ///< Unquoted, without the spaces around them.
};

/// A whole file or pipe. Throws Error if it cannot be read or is larger than `max_bytes`, a number of MiB.
std::string read_text(const std::string& path, std::uintmax_t max_bytes);

/// Calls `visit` for each row that has anything in it, until that returns false. A UTF-8 byte order mark is skipped.
/// Throws Error, under `name`, if a quotation is never closed or a row is too wide.
void csv_for_each_row(std::string_view text, char delimiter, const std::string& name,
                      const std::function<bool(const Row&)>& visit);

/// With the characters that word processors, web pages and some locales put in their place made plain again: no-break
/// spaces, curly apostrophes, dashes and the minus sign.
std::string plain_punctuation(std::string_view text);

/// One row with its line end, quoted where a field needs it.
std::string csv_line(const std::vector<std::string>& fields);

} // namespace fn::tables
