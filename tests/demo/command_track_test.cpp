// fngfx track, from a file to rows.
#include "demo/clips.h"
#include "demo/support.h"
#include "media/annotate.h"
#include "media/scene.h"
#include "support/comma_locale.h"

#include <algorithm>
#include <cmath>
#include <fstream>
#include <random>
#include <sstream>

using namespace test;

namespace {

struct TrackRow {
    int frame = 0;
    double time_ms = 0;
    int id = 0;
    gfx::Box box;
    bool tracked = false;
    int class_id = 0;
};

std::vector<TrackRow> track_rows(const Outcome& run) {
    REQUIRE_MESSAGE(run.status == 0, run.err);
    REQUIRE(run.out.starts_with("frame,time_ms,id,x,y,w,h,score,state,class\n"));
    std::vector<TrackRow> rows;
    for (const auto& fields : csv_rows(run.out.substr(run.out.find('\n') + 1)))
        rows.push_back({std::stoi(fields.at(0)), std::stod(fields.at(1)), std::stoi(fields.at(2)), box_from(fields, 3),
                        fields.at(8) == "tracked", std::stoi(fields.at(9))});
    return rows;
}

float centre_distance(const gfx::Box& a, const gfx::Box& b) {
    return std::hypot(a.x + a.w / 2 - b.x - b.w / 2, a.y + a.h / 2 - b.y - b.h / 2);
}

/// The rows are one track, on the patch in every frame from `first` to `last`.
void check_follows_patch(const std::vector<TrackRow>& rows, int first, int last) {
    REQUIRE(static_cast<int>(rows.size()) == last - first + 1);
    for (int frame = first; frame <= last; ++frame) {
        CAPTURE(frame);
        const TrackRow& row = rows[frame - first];
        CHECK((row.frame == frame && row.id == 1 && row.tracked));
        CHECK(row.time_ms == 40 * frame);
        CHECK(centre_distance(row.box, clip_box(frame)) < 1.5);
    }
}

std::string detections_on(std::initializer_list<int> frames) {
    std::ostringstream table;
    table << "frame,x,y,w,h,score,class\n";
    for (const int frame : frames)
        table << frame << ',' << clip_box(frame).x << ',' << clip_box(frame).y << ",32,28,0.9,7\n";
    return table.str();
}

struct Clip {
    TempDir folder;
    std::string video = write_clip(folder / "cam1:été 100% %d.mp4");
};

} // namespace

TEST_CASE_FIXTURE(Clip, "track gives the same rows on every run and in any locale") {
    for (const char* method : {"dcf", "ncc"}) {
        const auto run = fngfx({"track", "--box", "12,20,32,28", "cam1:été 100% %d.mp4", "--method", method},
                               {.folder = folder.path});
        const auto rows = track_rows(run);
        check_follows_patch(rows, 0, 19);
        CHECK(rows[0].box == clip_box(0));
        CHECK(rows[0].class_id == -1);
        const CommaLocale locale;
        CHECK(fngfx({"track", video, "--box", "12.0,20,32,28", "--method", method}).out == run.out);
    }
}

TEST_CASE_FIXTURE(Clip, "track takes several boxes, one of them over the edge, and refuses a tiny one") {
    const auto rows =
        track_rows(fngfx({"track", video, "--box", "-8,70.5,30,30", "--box", "12,20,32,28", "--frames", "3"}));
    REQUIRE(rows.size() == 6);
    CHECK(rows[0].box == gfx::Box{-8, 70.5F, 30, 30});
    CHECK(rows[5].id == 2);
    CHECK(centre_distance(rows[5].box, clip_box(2)) < 1.5);

    for (const char* tiny : {"10,10,1,1", "10,10,0,0", "10,10,-20,20"})
        check_refused(fngfx({"track", video, "--box", tiny}), 1, "minimum size is 4x4");
}

TEST_CASE_FIXTURE(Clip, "--out has every frame, with the box drawn on it") {
    const auto rows = track_rows(fngfx(
        {"track", video, "--box", "12,20,32,28", "--out", folder / "out.mp4", "--screenshot", folder / "last.png"}));
    CHECK(read_all(*media::open_file(folder / "out.mp4")).size() == 20);
    const media::Frame last = media::read_picture(folder / "last.png");
    const gfx::Box& box = rows.at(19).box;
    const media::Colour colour = media::track_colour(1);
    CHECK(mean_colour(last, {std::round(box.x) - 1, std::round(box.y) + 5, 1, 1}) ==
          std::array<double, 3>{1.0 * colour.r, 1.0 * colour.g, 1.0 * colour.b});
    CHECK(frame_difference(media::read_picture(folder / "out.mp4", 19), last) < frame_difference(clip_frame(19), last));
}

TEST_CASE_FIXTURE(Clip, "detections start a track and carry it between keyframes, late ones too") {
    const auto table = write_file(folder / "d.csv", detections_on({2, 8, 14}));
    const auto rows = track_rows(fngfx({"track", video, "--detections", table}));
    check_follows_patch(rows, 2, 19);
    CHECK(rows.back().class_id == 7);
    check_follows_patch(track_rows(fngfx({"track", video, "--detections", table, "--delay", "3"})), 5, 19);
}

TEST_CASE_FIXTURE(Clip, "--every makes a frame without rows a keyframe that found nothing") {
    const auto table = write_file(folder / "d.csv", detections_on({0, 25}));
    const auto no_detector = fngfx({"track", video, "--detections", table, "--max-missed", "2"});
    check_follows_patch(track_rows(no_detector), 0, 19);
    CHECK_CONTAINS(no_detector.err, "the rows of frame 25 and later were not used");
    CHECK(
        track_rows(fngfx({"track", video, "--detections", table, "--max-missed", "2", "--every", "5"})).back().frame ==
        9);
}

TEST_CASE_FIXTURE(Clip, "rows that do not suit --every, --labels or --threshold get a word") {
    const auto table = write_file(folder / "d.csv", detections_on({1, 6}) + "1,90,10,20,20,0.25,7\n");
    const auto said = [&](std::vector<std::string> options) {
        options.insert(options.begin(), {"track", video, "--detections", table, "--method", "ncc", "--frames", "2"});
        const Outcome run = fngfx(options);
        REQUIRE_MESSAGE(run.status == 0, run.err);
        return run.err;
    };
    CHECK_CONTAINS(said({"--every", "5"}), "no row is on a frame of --every 5");
    CHECK_CONTAINS(said({"--labels", write_file(folder / "few.txt", "a\nb\n")}), "names only classes 0 to 1");
    CHECK_CONTAINS(said({"--threshold", "0.2"}), "(1 that pass --threshold) only continue a track");
    const auto all = write_file(folder / "all.txt", "a\nb\nc\nd\ne\nf\ng\nh\n");
    CHECK(said({"--every", "3", "--labels", all, "--threshold", "0.3"}).empty());
    CHECK(said({"--threshold", "0.2", "--rules", "overlap"}).empty());
}

TEST_CASE_FIXTURE(Clip, "by default a weak detection begins no track and a missed one is remembered") {
    const auto table = write_file(folder / "d.csv", detections_on({0}) + "0,90,10,20,20,0.1,7\n");
    const auto run = [&](const std::string& option, const std::string& value) {
        return fngfx({"track", video, "--detections", table, "--every", "5", option, value});
    };
    const auto rows = track_rows(run("--method", "dcf"));
    REQUIRE(rows.size() == 20);
    CHECK((rows[4].tracked && !rows[19].tracked));
    CHECK(track_rows(run("--remember", "3")).size() < 20);
    CHECK(track_rows(run("--rules", "overlap")).at(1).id == 2);
    const auto mixed = fngfx({"track", video, "--detections", table, "--rules", "overlap", "--remember", "3"});
    CHECK_CONTAINS(mixed.err, "--remember requires --rules identities");
    CHECK_CONTAINS(run("--reid-model", folder / "absent.onnx").err, "absent.onnx");
}

TEST_CASE("a lost track that keyframes miss is drawn dashed under the rules of overlap, and hidden under identities") {
    const TempDir folder;
    const auto vanishing = [](int index) {
        media::Frame frame = clip_frame(0);
        for (int y = 20; y < 48 && index > 0; ++y) std::fill_n(&frame.rgba[4 * (y * frame.width + 12)], 4 * 32, 255);
        return frame;
    };
    const auto video = write_clip(folder / "a.mp4", {.picture = vanishing});
    const auto table = write_file(folder / "d.csv", detections_on({0}));
    const auto share_of_outline = [&](const std::string& rules) {
        const TrackRow last = track_rows(fngfx({"track", video, "--detections", table, "--every", "7", "--method",
                                                "ncc", "--rules", rules, "--screenshot", folder / "last.png"}))
                                  .back();
        REQUIRE((last.frame == 19 && !last.tracked));
        const media::Frame picture = media::read_picture(folder / "last.png");
        const media::Colour colour = media::track_colour(1);
        int drawn = 0;
        for (int down = 2; down < 26; ++down)
            drawn += mean_colour(picture, {std::round(last.box.x) - 1, std::round(last.box.y) + down, 1, 1}) ==
                     std::array<double, 3>{1.0 * colour.r, 1.0 * colour.g, 1.0 * colour.b};
        return drawn / 24.0;
    };
    CHECK(share_of_outline("overlap") == 0.5);
    CHECK(share_of_outline("identities") == 0);
}

TEST_CASE_FIXTURE(Clip, "scores that are all low, all negative or absent give tracks, and a box of no size a warning") {
    for (const std::string text :
         {"frame,x,y,w,h,score\n2,16,22,32,28,0.1\n2,5,5,0,9,0.1\n",
          "frame,x,y,w,h,score\n2,16,22,32,28,-1\n2,5,5,0,9,-1\n", "frame,x,y,w,h\n2,16,22,32,28\n2,5,5,9,0\n"}) {
        const auto run = fngfx({"track", video, "--detections", write_file(folder / "d.csv", text)});
        check_follows_patch(track_rows(run), 2, 19);
        CHECK_CONTAINS(run.err, "1 detection got no track");
    }
}

TEST_CASE_FIXTURE(Clip, "track reads and writes MOTChallenge's format") {
    const auto table = write_file(folder / "det.txt", "3,-1,17,23,32,28,0.9,-1,-1,-1\n");
    const auto rows =
        csv_rows(fngfx({"track", video, "--detections", table, "--detections-format", "mot", "--format", "mot"}).out);
    REQUIRE(rows.size() == 18);
    CHECK((rows[0].size() == 10 && rows[0][0] == "3" && rows[0][1] == "1"));
    CHECK(box_from(rows[0], 2) == gfx::Box{17, 23, 32, 28});
    const auto empty =
        fngfx({"track", video, "--detections", write_file(table, ""), "--detections-format", "mot", "--frames", "1"});
    CHECK_CONTAINS(empty.err, "det.txt: the file has no detections");
}

TEST_CASE("track follows a cut file up to the damage with a warning, and refuses one with no frame") {
    const TempDir folder;
    const auto whole = write_clip(folder / "a.mp4", {.options = "crf=12:bf=0:movflags=faststart"});
    const auto track_up_to = [&](int packet) {
        write_file(folder / "cut.mp4", file_bytes(whole).substr(0, packet_ranges(whole)[packet][0] + 5));
        const gfx::Box box = clip_box(0);
        const std::string corner = std::to_string(box.x) + "," + std::to_string(box.y);
        return fngfx({"track", folder / "cut.mp4", "--box", corner + ",32,28", "--method", "ncc"});
    };
    const Outcome run = track_up_to(10);
    CHECK(run.err.starts_with("warning: " + folder / "cut.mp4" + ": "));
    check_follows_patch(track_rows(run), 0, 9);
    check_refused(track_up_to(0), 1, "cut.mp4: ");
}

TEST_CASE("the built-in scene is tracked with no argument but --scene") {
    const auto rows = track_rows(fngfx({"track", "--scene", "--frames", "20"}));
    const auto truth = media::scene_boxes(19);
    REQUIRE(rows.size() == 20 * truth.size());
    for (std::size_t i = 0; i < truth.size(); ++i) CHECK(gfx::box_iou(rows[19 * truth.size() + i].box, truth[i]) > 0.8);
}

TEST_CASE("every sample clip gives its boxes, its warning or its error" * needs_data()) {
    const auto truth = csv_rows(file_bytes(data_path("clips/truth.txt")));
    const auto colour = csv_rows(file_bytes(data_path("clips/patch_mean_rgb.txt"))).at(0);
    std::istringstream expected(file_bytes(data_path("clips/expected.tsv")));
    std::string name, notes;
    std::getline(expected, notes);
    int clips = 0;
    for (std::size_t frames = 0; expected >> name >> frames && std::getline(expected, notes); ++clips) {
        CAPTURE(name);
        const std::string path = data_path("clips/" + name);
        // dcf is slow in software, so it gets the clips that look different to a tracker once they are decoded.
        const bool distinct = name == "clean.mp4" || name == "grey.mp4" || name == "res_change.ts";
        const auto run = fngfx({"track", path, "--box", "40,60,48,40", "--method", distinct ? "dcf" : "ncc"});
        if (frames == 0) {
            CHECK((run.status == 1 && run.out.empty() && run.err.starts_with("error: " + path + ": ")));
            continue;
        }
        CHECK((contains(notes, "warning") ? run.err.starts_with("warning: " + path + ": ") : run.err.empty()));
        const auto rows = track_rows(run);
        REQUIRE(rows.size() == frames);
        std::istringstream times(file_bytes(data_path("clips/vfr_pts_ms.txt")));
        for (std::size_t i = 0; i < frames; ++i) {
            const gfx::Box found = rows[i].box, real = box_from(truth[i], 0);
            for (const float error : {found.x - real.x, found.y - real.y, found.w - real.w, found.h - real.h})
                CHECK(std::abs(error) < 1.5);
            if (double time_ms = 0; name == "vfr.mp4" && times >> time_ms) CHECK(rows[i].time_ms == time_ms);
        }
        for (int c = 0; c < 3 && name != "grey.mp4"; ++c)
            CHECK(std::abs(mean_colour(media::read_picture(path), box_from(truth[0], 0))[c] - std::stod(colour[c])) <
                  4);
    }
    CHECK(clips == 20);
}

TEST_CASE("track warns once of a lost frame and goes on, with its detections still in step") {
    const TempDir folder;
    const auto path = write_clip(folder / "a.mov", k_mjpeg);
    const auto [begin, end] = packet_ranges(path)[7];
    write_file(path, file_bytes(path).replace(begin, end - begin, end - begin, '\0'));
    const auto table = write_file(folder / "d.csv", detections_on({5, 12}));
    const auto run = fngfx({"track", path, "--method", "ncc", "--detections", table, "--delay", "2"});
    check_follows_patch(track_rows(run), 8, 19);
    CHECK(run.err.starts_with("warning: " + path + ": damaged after 7 frames"));
    CHECK(csv_rows(run.err).size() == 1);
    CHECK(fngfx({"track", path, "--method", "ncc", "--box", "12,20,32,28", "--frames", "6"}).err == "");
    CHECK_CONTAINS(fngfx({"hist", path, "--frame", "9"}).err, "warning: ");
}

TEST_CASE("track follows a box through a folder of pictures, and overwrites none of them") {
    const TempDir folder;
    for (int i = 0; i < 12; ++i)
        write_still(folder / (std::to_string(i + 1) + ".jpg"), "mjpeg", "yuvj444p", clip_frame(i));
    check_follows_patch(track_rows(fngfx({"track", folder.path, "--box", "12,20,32,28", "--method", "ncc"})), 0, 11);
    const auto last = write_still(folder / "13.png", "png", "rgb24", clip_frame(12));
    check_refused(fngfx({"track", folder.path, "--screenshot", last}), 1, "overwritten");
}

#if !defined(__SANITIZE_ADDRESS__) && !defined(__SANITIZE_THREAD__) // these hold on to what is freed
TEST_CASE("a file ten times as long takes no more memory") {
    const TempDir folder;
    // Each frame is 50 KB, in the file too, so that a leak of either would show as 25 MB.
    const auto noise = [](int index) {
        media::Frame frame = clip_frame(index);
        std::minstd_rand random(index + 1);
        for (std::uint8_t& sample : frame.rgba) sample = random() >> 8;
        return frame;
    };
    const std::string piece = file_bytes(write_clip(
        folder / "a.h264",
        {.options = "qp=0:g=10:preset=ultrafast", .pixel_format = "yuv444p", .frames = 50, .picture = noise}));
    const auto peak_kib = [&](int pieces) {
        std::ofstream file(folder / "long.h264", std::ios::binary);
        for (int i = 0; i < pieces; ++i) file << piece;
        file.close();
        // A child's peak counts what it had before it became the command, so a small program starts it.
        const auto run = run_program({"time", "-f", "%M", program("fngfx"), "track", folder / "long.h264", "--box",
                                      "12,20,32,28", "--method", "ncc", "--out", folder / "out.mkv"});
        CHECK(track_rows(run).size() == 50 * pieces);
        return std::stol(run.err);
    };
    peak_kib(1); // compiles the shaders
    CHECK(peak_kib(10) < peak_kib(1) + 12'000);
}
#endif
