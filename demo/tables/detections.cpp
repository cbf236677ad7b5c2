#include "tables/detections.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <optional>
#include <utility>

namespace fn::tables {
namespace {

enum Column { k_frame, k_x, k_y, k_w, k_h, k_score, k_class, k_columns };
constexpr std::array<std::string_view, k_columns> k_names{"frame", "x", "y", "w", "h", "score", "class"};
constexpr int k_absent = -1;
constexpr std::string_view k_delimiters = ",;\t";

/// The header is looked for this far down, so that a title may stand above it.
constexpr int k_header_lines = 20;

struct Layout {
    char delimiter = ',';
    int header_line = 0;
    std::size_t width = 0; ///< Fields in the header; 0 where there is none.
    std::array<int, k_columns> field{k_absent, k_absent, k_absent, k_absent, k_absent, k_absent, k_absent};
    std::string repeated; ///< A name that the header has twice.

    auto missing() const { return std::count(field.begin(), field.end(), k_absent); }
    /// Scores and classes may be left out, unless a column of another name might be one of them.
    bool complete() const {
        const bool has_boxes = std::find(field.begin(), field.end(), k_absent) - field.begin() >= k_score;
        return missing() == 0 || (has_boxes && std::cmp_equal(k_columns - missing(), width));
    }
};

std::string quoted(const std::string& field) {
    constexpr std::size_t k_shown = 40;
    return "'" + field.substr(0, k_shown) + (field.size() > k_shown ? "...'" : "'");
}

Layout as_header(const Row& row, char delimiter) {
    Layout layout;
    layout.delimiter = delimiter;
    layout.header_line = row.line;
    layout.width = row.fields.size();
    for (std::size_t i = 0; i < row.fields.size(); ++i) {
        std::string name = row.fields[i];
        for (char& c : name) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
        const auto column = std::find(k_names.begin(), k_names.end(), name) - k_names.begin();
        if (column == k_columns) continue;
        if (layout.field[column] != k_absent) layout.repeated = name;
        layout.field[column] = static_cast<int>(i);
    }
    return layout;
}

/// The row and the delimiter that give most of the names.
Layout find_header(std::string_view text, const std::string& name) {
    Layout best;
    std::optional<Error> unreadable;
    for (const char delimiter : k_delimiters) {
        try {
            csv_for_each_row(text, delimiter, name, [&](const Row& row) {
                if (const Layout layout = as_header(row, delimiter); layout.missing() < best.missing()) best = layout;
                return !best.complete() && row.line < k_header_lines;
            });
        } catch (const Error& error) { // under the wrong delimiter, quotation marks need not pair up
            unreadable = error;
        }
    }
    if (!best.repeated.empty()) throw Error(name, best.header_line, "two columns are named '" + best.repeated + "'");
    if (best.complete()) return best;
    if (unreadable) throw Error(*unreadable);

    const std::string wanted = "frame,x,y,w,h,score,class";
    if (best.missing() == k_columns)
        throw Error(name, 1, "there is no header " + wanted + " (a MOTChallenge file needs --detections-format mot)");
    const auto column = std::find(best.field.begin(), best.field.end(), k_absent) - best.field.begin();
    throw Error(name, best.header_line,
                "the header has no column '" + std::string(k_names[column]) + "'; it needs " + wanted);
}

/// There is no header. The data begin at the first row that opens with a number and a delimiter.
/// A title may stand above them, but not a row as wide as a detection: that is a damaged one, or another format's
/// header.
Layout mot_layout(std::string_view text, const std::string& name) {
    constexpr int k_least_fields = 5;
    Layout layout;
    layout.field = {0, 2, 3, 4, 5, 6, k_absent};
    int first_line = k_header_lines + 1;
    for (const char delimiter : k_delimiters) {
        try {
            csv_for_each_row(text, delimiter, name, [&](const Row& row) {
                if (row.line >= first_line) return false;
                const std::string& first = row.fields[0];
                const bool is_number = !first.empty() && first.find_first_not_of("0123456789+-.,eE") == first.npos;
                const auto filled = std::ssize(row.fields) - std::ranges::count(row.fields, "");
                // Decimal commas can make a row look wide, but its first field then holds the true delimiter.
                if (first.find_first_of(";\t") != first.npos || filled < (is_number ? 2 : k_least_fields)) return true;
                first_line = row.line;
                layout.delimiter = delimiter;
                layout.header_line = row.line - 1;
                return false;
            });
        } catch (const Error&) { // under the wrong delimiter, quotation marks need not pair up
        }
    }
    return layout;
}

/// Whether the mark at `at` has one to three digits before it and three after, as in 1,200.
bool may_mark_thousands(const std::string& field, std::size_t at) {
    const std::size_t first = field.find_first_not_of("+-");
    return field.size() - at == 4 && at > first && at - first <= 3 && field[first] != '0';
}

/// Of a field that is no number, and whose commas have become points: 1.470.5, 1 470.5 or 1'470.5.
bool is_grouped(const std::string& field) {
    const std::size_t mark = field.find_first_of(". '");
    return mark != field.npos && field.find_first_not_of("0123456789+-. '") == field.npos &&
           may_mark_thousands(field.substr(0, mark + 4), mark);
}

/// A file may have decimal points or decimal commas. With both, or with only marks that could as well be those of
/// thousands, there is no telling what its numbers are.
class DecimalMarks {
public:
    /// Where a point marks thousands, a comma marks decimals and so does not part the fields.
    explicit DecimalMarks(char delimiter) : m_point_is_decimal(delimiter == ',') {}

    void note(const std::string& field, int line, bool of_box) {
        const std::size_t point = field.find('.'), comma = field.find(',');
        if (point != field.npos && !m_point) m_point = {field, line};
        if (comma != field.npos && !m_comma) m_comma = {field, line};
        m_point_is_decimal |= point != field.npos && !may_mark_thousands(field, point);
        m_comma_is_decimal |= comma != field.npos && !may_mark_thousands(field, comma);
        m_has_whole_pixels |= of_box && point == field.npos;
    }

    void refuse_if_ambiguous(const std::string& name) const {
        if (m_comma && m_point)
            throw Error(name, std::max(m_comma->line, m_point->line),
                        "numbers have both commas (" + quoted(m_comma->field) + ") and points (" +
                            quoted(m_point->field) + "); use one decimal mark and no thousands separator");
        if (m_comma && !m_comma_is_decimal)
            throw Error(name, m_comma->line,
                        "the comma in " + quoted(m_comma->field) +
                            " may mark decimals or thousands; use decimal points and no thousands separator");
        // A program that prints three decimals gives them to every side of every box.
        if (m_point && !m_point_is_decimal && m_has_whole_pixels)
            throw Error(name, m_point->line,
                        "the point in " + quoted(m_point->field) +
                            " may mark decimals or thousands; part the fields by commas, with no thousands separator");
    }

private:
    struct Seen {
        std::string field;
        int line;
    };
    std::optional<Seen> m_point, m_comma;
    bool m_point_is_decimal, m_comma_is_decimal = false, m_has_whole_pixels = false;
};

class Parser {
public:
    Parser(const Layout& layout, Format format, const std::string& name)
        : m_layout(layout), m_first(format == Format::mot ? 1 : 0), m_name(name), m_marks(layout.delimiter) {}

    void add(const Row& row) {
        // Unquoted decimal commas in a comma-separated file would otherwise shift every column.
        for (std::size_t i = m_layout.width; m_layout.width > 0 && i < row.fields.size(); ++i)
            if (!row.fields[i].empty())
                throw Error(m_name, row.line,
                            "the row has " + std::to_string(row.fields.size()) + " fields and the header " +
                                std::to_string(m_layout.width));

        auto& detections = m_table[whole_number(row, k_frame, m_first) - m_first];
        if (detections.size() == gfx::k_max_tracks)
            throw Error(m_name, row.line,
                        "too many detections for one frame; the limit is " + std::to_string(gfx::k_max_tracks));
        gfx::Detection& detection = detections.emplace_back();
        detection.box = {.x = static_cast<float>(number(row, k_x) - m_first),
                         .y = static_cast<float>(number(row, k_y) - m_first),
                         .w = size(row, k_w),
                         .h = size(row, k_h)};
        detection.score = m_layout.field[k_score] == k_absent ? 1 : static_cast<float>(number(row, k_score));
        detection.class_id = m_layout.field[k_class] == k_absent ? 0 : whole_number(row, k_class, 0);
    }

    DetectionTable finish() {
        m_marks.refuse_if_ambiguous(m_name);
        return std::move(m_table);
    }

private:
    [[noreturn]] void refuse(const Row& row, Column column, const std::string& wanted) const {
        throw Error(m_name, row.line,
                    std::string(k_names[column]) + " is " + quoted(row.fields[m_layout.field[column]]) + ", not " +
                        wanted);
    }

    double number(const Row& row, Column column) {
        const auto at = static_cast<std::size_t>(m_layout.field[column]);
        if (at >= row.fields.size() || row.fields[at].empty())
            throw Error(m_name, row.line, "the row has no value for " + std::string(k_names[column]));
        const std::string plain = plain_punctuation(row.fields[at]);
        std::string field = plain;
        std::replace(field.begin(), field.end(), ',', '.');
        const char* end = field.data() + field.size();
        double value = 0;
        const auto [stop, error] = std::from_chars(field.data() + (field[0] == '+' ? 1 : 0), end, value);
        if (error != std::errc() || stop != end || !std::isfinite(static_cast<float>(value)))
            refuse(row, column,
                   is_grouped(field) ? "a plain number; remove its thousands separator" : "a finite number");
        m_marks.note(plain, row.line, column >= k_x && column <= k_h);
        return value;
    }

    /// Detectors clip boxes to nothing at the picture's edge; the tracker counts those with the others that are too
    /// small.
    float size(const Row& row, Column column) {
        const double value = number(row, column);
        if (value < 0) refuse(row, column, "a size of 0 or more");
        return static_cast<float>(value);
    }

    int whole_number(const Row& row, Column column, int least) {
        constexpr int k_most = std::numeric_limits<int>::max();
        const double value = number(row, column);
        if (value != std::floor(value) || value < least || value > k_most)
            refuse(row, column, "a whole number from " + std::to_string(least) + " to " + std::to_string(k_most));
        return static_cast<int>(value);
    }

    Layout m_layout;
    int m_first; ///< The number of the first frame, column and row.
    const std::string& m_name;
    DecimalMarks m_marks;
    DetectionTable m_table;
};

} // namespace

DetectionTable detections_parse(std::string_view text, Format format, const std::string& name) {
    if (text.find('\0') != std::string_view::npos) throw Error(name, 1, "not UTF-8 text; save it as CSV in UTF-8");
    if (text.empty() && format == Format::csv) throw Error(name, 1, "the file is empty; it needs at least its header");
    const Layout layout = format == Format::mot ? mot_layout(text, name) : find_header(text, name);
    Parser parser(layout, format, name);
    csv_for_each_row(text, layout.delimiter, name, [&](const Row& row) {
        if (row.line > layout.header_line) parser.add(row);
        return true;
    });
    return parser.finish();
}

DetectionTable detections_read(const std::string& path, Format format) {
    return detections_parse(read_text(path, k_max_table_bytes), format, path);
}

gfx::ScoreRange score_range(const DetectionTable& table) {
    float least = 0;
    std::vector<float> bests;
    for (const auto& [frame, detections] : table) {
        if (detections.empty()) continue;
        const auto [worst, best] = std::ranges::minmax(detections, {}, &gfx::Detection::score);
        least = std::min(least, worst.score);
        bests.push_back(best.score);
    }
    if (bests.empty()) return {};
    std::ranges::sort(bests);
    const float top = bests[bests.size() - 1 - bests.size() / 10];
    // A negative score shows that 0 is not the floor, but not that it is worthless itself: of -1.1 and -1.2, both
    // count.
    if (least < 0) least = std::min(least, top - std::max(std::abs(top), 1.0F));
    return {least, top};
}

} // namespace fn::tables
