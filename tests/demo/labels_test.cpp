// The names of classes, as people save and type them.
#include "demo/support.h"
#include "tables/labels.h"

namespace {

std::string joined_labels(const std::string& text, int classes, const char* name = "l.txt") try {
    const test::TempDir folder;
    std::string all;
    for (const std::string& label : fn::tables::labels_read(test::write_file(folder / name, text), classes))
        all += label + "|";
    return all;
} catch (const fn::tables::Error& error) {
    return error.what();
}

std::string joined_classes(const std::string& list) try {
    std::string all;
    for (const int id : fn::tables::classes_parse(list, {"crane", "Traffic light", "crane", "1", "50"}, 5))
        all += std::to_string(id);
    return all;
} catch (const fn::tables::Error& error) {
    return error.what();
}

} // namespace

TEST_CASE("labels are one a line, however the file was saved") {
    for (const char* text : {"café\nb, c",
                             "\xEF\xBB\xBF"
                             "café\r\nb, c\r\n\r\n",
                             " café\t\r\"b, c\" \r", "\ncafé\n\nb, c\n"})
        CHECK(joined_labels(text, 2) == "café|b, c|");
    CHECK_CONTAINS(joined_labels("a\n\nb\n", 0), "l.txt:2: the line is empty");
    CHECK_CONTAINS(joined_labels("0\ta\n1\tb\n", 2), "l.txt:1: the line has several columns");
    CHECK_CONTAINS(joined_labels("name\na\nb\n", 2), "3 names");
    CHECK_CONTAINS(joined_labels("caf\xE9\nb\n", 2), "UTF-8");
    CHECK_CONTAINS(joined_labels(std::string("a\0\n\0b\0", 6), 2), "UTF-8");
    CHECK_CONTAINS(joined_labels("\n", 0), "no names");
}

TEST_CASE("a spreadsheet's marks and comments do not become names, or shift them") {
    for (const char* text : {"a,\n\"b, c\",\n", "sep=;\na;\nb, c;\n", "a\n\"b, c\"\n"})
        CHECK(joined_labels(text, 0, "l.CSV") == "a|b, c|");
    CHECK_CONTAINS(joined_labels("0,a\n1,b\n", 2, "l.csv"), "l.csv:1: the line has several columns");
    CHECK_CONTAINS(joined_labels("# Exported\na\n", 0), "l.txt:1: the line looks like a comment");
    CHECK_CONTAINS(joined_labels("```\na\n```\n", 0), "l.txt:1: the line looks like a comment");
    CHECK_CONTAINS(joined_labels("\"a\nb\"\nc\n", 2), "l.txt:1: the name goes on");
}

TEST_CASE("with no count of classes, a heading or a data set's description is refused") {
    for (const char* text : {"name\na\n", "Class Name\na\n", "\"labels\"\na\n"})
        CHECK_CONTAINS(joined_labels(text, 0), "l.txt:1: the line looks like a heading");
    CHECK_CONTAINS(joined_labels("sep=;\nClass;\na;\n", 0, "l.csv"), "l.csv:2: the line looks like a heading");
    for (const char* text : {"names:\n  0: a\n", "names: [a, b]\n", "[\n\"a\"\n]\n", "{0: 'a'}\n"})
        CHECK_CONTAINS(joined_labels(text, 0), "l.txt:1: the line looks like YAML or JSON");
    CHECK(joined_labels("bottle\nlabel\n", 0) == "bottle|label|");
    CHECK(joined_labels("label\nbottle\n", 2) == "label|bottle|");
}

TEST_CASE("a name that was copied from a page is found as it is typed") {
    CHECK(fn::tables::classes_parse("robin's nest,traffic light", {"Traffic\u00A0light\u00A0", "robin\u2019s nest"},
                                    2) == std::vector{1, 0});
}

TEST_CASE("classes are listed by name or number, and a word that is both is refused") {
    CHECK(joined_classes("crane, traffic LIGHT,4,") == "0214");
    CHECK(joined_classes("50,#1") == "41");
    CHECK_CONTAINS(joined_classes("1"), "write #1 or #3");
    CHECK_CONTAINS(joined_classes("5"), "from 0 to 4");
    CHECK_CONTAINS(joined_classes("-1"), "no class is called '-1'");
    CHECK_CONTAINS(joined_classes(" , "), "empty");
}
