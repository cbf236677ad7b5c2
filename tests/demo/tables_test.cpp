// Detections as people and spreadsheets save them, and tracks as text.
#include "demo/clips.h"
#include "demo/support.h"
#include "support/comma_locale.h"
#include "tables/detections.h"
#include "tables/rows.h"

using namespace test;
namespace tables = fn::tables;
using tables::Format;

namespace {

const std::string k_header = "frame,x,y,w,h,score,class\n";

/// One line for each detection, to compare and to read when a test fails.
std::string parsed(const std::string& text, Format format = Format::csv) {
    std::string lines;
    for (const auto& [frame, detections] : tables::detections_parse(text, format, "d.csv"))
        for (const gfx::Detection& found : detections)
            lines += std::to_string(frame) + ":" + tables::scored_box_fields(found.box, found.score) + ":" +
                     std::to_string(found.class_id) + "\n";
    return lines;
}

std::string refusal(const std::string& text, Format format = Format::csv) {
    return thrown_by([&] { parsed(text, format); });
}

} // namespace

TEST_CASE("detections read the same however the table was saved") {
    for (const std::string text : {
             "frame,x,y,w,h,score,class\n0,1.5,-2,30,40,0.9,3\n5,10,20,30.25,40,1,0\n",
             "frame,x,y,w,h,score,class\n5,10,20,30.25,40,1,0\n0,1.5,-2,30,40,0.9,3",
             "\xEF\xBB\xBF"
             "frame,x,y,w,h,score,class\r\n0,1.5,-2,30,40,0.9,3\r\n5,10,20,30.25,40,1,0\r\n",
             "frame,x,y,w,h,score,class\r0,1.5,-2,30,40,0.9,3\r5,10,20,30.25,40,1,0\r",
             "frame;x;y;w;h;score;class\n0;1.5;-2;30;40;0.9;3\n5;10;20;30.25;40;1;0\n",
             "sep=;\nframe;x;y;w;h;score;class\n0;1,5;-2;30;40;0,9;3\n5;10;20;30,250;40;1;0\n",
             "frame\tx\ty\tw\th\tscore\tclass\n0\t1.5\t-2\t30\t40\t0.9\t3\n5\t10\t20\t30.25\t40\t1\t0\n",
             "Class, SCORE ,H,W,Y,X,Frame\n3, 0.9 ,40,30,-2,1.5,0\n0,1,40,30.25,20,10,5\n",
             "Camera 2, Monday\n\nframe,x,y,w,h,score,class,,\n,,,,,,\n0,1.5,-2,30,40,0.9,3,,\n "
             "\n5,10,20,30.25,40,1,0\n\n",
             ",frame,x,y,w,h,score,class,note\n0,0,1.5,-2,30,40,0.9,3,\"a, "
             "\"\"b\"\"\nc\"\n1,5,10,20,30.25,40,1,0,\xE9\n",
             "\"frame\";\"x\";\"y\";\"w\";\"h\";\"score\";\"class\"\n\"0\";\"1,5\";-2;30;40;\"0,9\";3\n5;10;20;30,25;"
             "40;1;0\n",
             "frame,x,y,w,h,score,class\n0.0,+1.5,-2e0,30,40,.9,3.0\n5.000e+00,10,20,30.25,40,1,0\n",
         }) {
        CAPTURE(text);
        CHECK(parsed(text) == "0:1.50,-2.00,30.00,40.00,0.9000:3\n5:10.00,20.00,30.25,40.00,1.0000:0\n");
    }
    CHECK(parsed(k_header) == "");
}

TEST_CASE("a bad table is refused with the line and the cause") {
    const std::string start = k_header + "0,1,2,30,40,0.5,0\n\n";
    CHECK_CONTAINS(refusal(""), "d.csv:1: the file is empty");
    CHECK_CONTAINS(refusal("1,-1,10,20,30,40,0.5,-1,-1,-1\n"), "--detections-format mot");
    CHECK_CONTAINS(refusal("\nframe,x,y,w,height,score,class\n"), "d.csv:2: the header has no column 'h'");
    CHECK_CONTAINS(refusal("frame,x,y,w,h,score,class,X\n"), "d.csv:1: two columns are named 'x'");
    CHECK_CONTAINS(refusal(std::string("\xFF\xFE"
                                       "f\0r\0",
                                       6)),
                   "not UTF-8");
    CHECK_CONTAINS(refusal(start + "1,1,2,30\n"), "d.csv:4: the row has no value for h");
    CHECK_CONTAINS(refusal(start + "1,1,5,2,30,40,0,5,0\n"), "d.csv:4: the row has 9 fields and the header 7");
    CHECK_CONTAINS(refusal(start + "1,12px,2,30,40,0.5,0\n"), "d.csv:4: x is '12px', not a finite number");
    CHECK_CONTAINS(refusal(start + "1,nan,2,30,40,0.5,0\n"), "x is 'nan'");
    CHECK_CONTAINS(refusal(start + "1,1e60,2,30,40,0.5,0\n"), "x is '1e60'");
    CHECK_CONTAINS(refusal(start + "1,1,2,-3,40,0.5,0\n"), "w is '-3', not a size of 0 or more");
    CHECK_CONTAINS(refusal(start + "-1,1,2,30,40,0.5,0\n"), "frame is '-1', not a whole number");
    CHECK_CONTAINS(refusal(start + "1.5,1,2,30,40,0.5,0\n"), "frame is '1.5'");
    CHECK_CONTAINS(refusal(start + "1,1,2,30,40,0.5,person\n"), "class is 'person'");
    CHECK_CONTAINS(refusal(start + "1,\"1,2,30,40,0.5,0\n2,1,2,30,40,0.5,0\n"),
                   "d.csv:4: a quotation mark is never closed");
    CHECK_CONTAINS(refusal(start + "1,\"1,200\",2,30,40,0.5,0\n"),
                   "d.csv:4: numbers have both commas ('1,200') and points");
    CHECK_CONTAINS(refusal(k_header + "1,\"1,200\",2,30,40,1,0\n"), "d.csv:2: the comma in '1,200' may mark");
}

TEST_CASE("a minus sign is read, and a thousands separator is named and never taken for a decimal mark") {
    const std::string header = "frame;x;y;w;h\n";
    CHECK(parsed(header + "0;\u22123,5;2;30;40\n") == "0:-3.50,2.00,30.00,40.00,1.0000:0\n");
    for (const char* x : {"1,470.5", "1.470,5", "1\u00A0470,5", "1'470"})
        CHECK_CONTAINS(refusal(header + "0;" + x + ";2;30;40\n"),
                       "', not a plain number; remove its thousands separator");
    CHECK_CONTAINS(refusal(header + "0;1.470;2;30;40\n"), "d.csv:2: the point in '1.470' may mark");
    CHECK(parsed(header + "0;1.470;2.000;30.000;40.000\n") == "0:1.47,2.00,30.00,40.00,1.0000:0\n");
    CHECK(parsed(header + "0;1.470;2.5;30;40\n") == "0:1.47,2.50,30.00,40.00,1.0000:0\n");
    CHECK(parsed("frame,x,y,w,h\n0,1.470,2,30,40\n") == "0:1.47,2.00,30.00,40.00,1.0000:0\n");
}

TEST_CASE("a title may stand above MOTChallenge's rows, but no damaged row or header is taken for one") {
    for (const std::string text :
         {"Camera 2, Monday\n\n1,-1,11,21.5,30,40,0.75\n", "# 2016-08-09\n1,-1,11,21.5,30,40,0.75",
          "sep=;\n1;-1;11,0;21,5;30,0;40,0;0,75\n", "2016\n1\t-1\t11\t21.5\t30\t40\t0.75\n"})
        CHECK(parsed(text, Format::mot) == "0:10.00,20.50,30.00,40.00,0.7500:0\n");
    const std::string row = "1,-1,11,21.5,30,40,0.75\n";
    CHECK_CONTAINS(refusal("n/a,-1,11,21,30,40,1\n" + row, Format::mot), "d.csv:1: frame is 'n/a'");
    CHECK_CONTAINS(refusal("1,-1\n" + row, Format::mot), "d.csv:1: the row has no value for x");
    CHECK_CONTAINS(refusal(k_header + row, Format::mot), "d.csv:1: frame is 'frame'");
    CHECK_CONTAINS(refusal("Only words\n", Format::mot), "d.csv:1: frame is 'Only words'");
}

TEST_CASE("scores and classes may be left out, but not given under other names") {
    CHECK(parsed("frame,x,y,w,h\n0,1,2,0,40\n") == "0:1.00,2.00,0.00,40.00,1.0000:0\n");
    CHECK(parsed("class;frame;x;y;w;h\n3;0;1;2;30;40\n") == "0:1.00,2.00,30.00,40.00,1.0000:3\n");
    CHECK_CONTAINS(refusal("frame,x,y,w,h,conf,class\n"), "the header has no column 'score'");
}

TEST_CASE("a table's range of scores is moved by neither a flood of weak rows nor one odd one") {
    tables::DetectionTable table;
    for (int frame = 0; frame < 20; ++frame) {
        table[frame].resize(50, {.score = 0.01F});
        table[frame][7].score = frame == 3 ? 250 : 0.8F;
    }
    CHECK((tables::score_range(table).least == 0 && tables::score_range(table).top == 0.8F));
    table[4][0].score = -2;
    CHECK(tables::score_range(table).least == -2);
}

TEST_CASE("negative scores that are close together all lie in the upper half of their range") {
    for (const auto& pair : {glm::vec2(-1.1F, -1.2F), glm::vec2(-40, -45), glm::vec2(0.05F, -0.05F)}) {
        const gfx::ScoreRange range = tables::score_range({{0, {{.score = pair.x}, {.score = pair.y}}}});
        CHECK(range.top == pair.x);
        CHECK(pair.y > (range.least + range.top) / 2);
    }
}

TEST_CASE("a table past a limit is refused") {
    std::string crowd = k_header;
    for (int i = 0; i <= gfx::k_max_tracks; ++i) crowd += "7,1,2,30,40,1,0\n";
    CHECK_CONTAINS(refusal(crowd), "d.csv:1026: too many detections for one frame; the limit is 1024");
    CHECK_CONTAINS(refusal(k_header + std::string(1 << 20, ',')), "d.csv:2: a row has more than 16384 fields");
}

TEST_CASE("MOTChallenge counts frames and pixels from 1") {
    CHECK(parsed("1,-1,11,21.5,30,40,0.75,-1,-1,-1\n6,-1,1,1,5,6,1\n", Format::mot) ==
          "0:10.00,20.50,30.00,40.00,0.7500:0\n5:0.00,0.00,5.00,6.00,1.0000:0\n");
    CHECK(parsed("1;-1;11;21,5;30;40;0,75\r\n", Format::mot) == "0:10.00,20.50,30.00,40.00,0.7500:0\n");
    CHECK_CONTAINS(refusal("0,-1,11,21,30,40,1\n", Format::mot), "d.csv:1: frame is '0', not a whole number from 1");

    const std::array<gfx::Track, 2> tracks{
        {{.box = {10, -0.001F, 30.5F, 40}, .score = 0.75F, .state = gfx::TrackState::tracked, .id = 4, .class_id = 2},
         {.box = {1, 2, 3, 4}, .state = gfx::TrackState::lost, .id = 9}}};
    CHECK(tables::track_header(Format::mot) + tables::track_rows(0, 0, tracks, Format::mot) ==
          "1,4,11.00,1.00,30.50,40.00,0.7500,-1,-1,-1\n");
    CHECK(tables::track_header() + tables::track_rows(3, 125, tracks) ==
          "frame,time_ms,id,x,y,w,h,score,state,class\n"
          "3,125.000,4,10.00,0.00,30.50,40.00,0.7500,tracked,2\n"
          "3,125.000,9,1.00,2.00,3.00,4.00,0.0000,lost,-1\n");
}

TEST_CASE("a written field is quoted only if it needs it") {
    CHECK(tables::csv_line({"a b", "", "c,d", "say \"e\""}) == "a b,,\"c,d\",\"say \"\"e\"\"\"\n");
}

TEST_CASE("tables are read and written the same under a decimal-comma locale") {
    const CommaLocale locale;
    CHECK(parsed(k_header + "1200,1234.5,2,30,40,0.25,0\n") == "1200:1234.50,2.00,30.00,40.00,0.2500:0\n");
}
