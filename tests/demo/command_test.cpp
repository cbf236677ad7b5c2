// The command as a user runs it: usage, info and hist, and how any run ends.
#include "demo/clips.h"
#include "demo/support.h"
#include "media/writer.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <filesystem>

using namespace test;

namespace {

using Arguments = std::vector<std::string>;

const std::string k_box = "12,20,32,28";

/// The table that `hist` should print for a rectangle of an 8-bit frame, with bins of whole levels.
std::string expected_histogram(const media::Frame& frame, const gfx::Rect& rect, int bins) {
    std::vector<std::array<int, 4>> counts(bins);
    for (int y = rect.y; y < rect.y + rect.h; ++y) {
        for (int x = rect.x; x < rect.x + rect.w; ++x) {
            const std::uint8_t* p = &frame.rgba[4 * (y * frame.width + x)];
            const std::array<int, 4> levels{p[0], p[1], p[2], (299 * p[0] + 587 * p[1] + 114 * p[2] + 500) / 1000};
            for (int c = 0; c < 4; ++c) ++counts[levels[c] * bins / 256][c];
        }
    }
    std::string table = "bin,r,g,b,luma\n";
    for (int bin = 0; bin < bins; ++bin) {
        table += std::to_string(bin);
        for (const int count : counts[bin]) table += "," + std::to_string(count);
        table += "\n";
    }
    return table;
}

/// A run that prints more than a pipe holds, so that it is still going when the test acts.
struct LongRun {
    TempDir folder;
    std::string out = folder / "out.mp4";
    Arguments arguments{program("fngfx"),
                        "track",
                        write_clip(folder / "a.mp4", {.options = "preset=ultrafast", .frames = 300}),
                        "--box",
                        k_box,
                        "--method",
                        "ncc",
                        "--out",
                        out};

    std::size_t playable_frames() const {
        const auto video = media::open_file(out);
        const std::size_t count = read_all(*video).size();
        CHECK(video->damage() == "");
        return count;
    }
};

} // namespace

TEST_CASE("every command has help") {
    const auto top = fngfx({"--help"});
    CHECK(top.status == 0);
    for (const char* command : {"info", "track", "hist", "match", "detect", "run", "models", "cameras"}) {
        CHECK_CONTAINS(top.out, command);
        const auto help = fngfx({command, "--help"});
        CHECK(help.status == 0);
        CHECK_CONTAINS(help.out, std::string("Usage: fngfx ") + command);
    }
}

TEST_CASE("bad usage exits with 2 and names the argument") {
    for (const auto& [arguments, words] : std::vector<std::pair<Arguments, std::string>>{
             {{}, "command"},
             {{"dance"}, "dance"},
             {{"track"}, "VIDEO"},
             {{"track", "a.mp4", "--fast"}, "--fast"},
             {{"track", "a.mp4", "--box", "1,2,3"}, "'1,2,3' is not four numbers"},
             {{"track", "a.mp4", "--box", "nan,2,30,40"}, "--box"},
             {{"track", "a.mp4", "--detections", ""}, "the name is empty"},
             {{"track", "a.mp4", "--screenshot", "a.jpg"}, "must end in .png"},
             {{"track", "a.mp4", "--method", "csrt"}, "csrt"},
             {{"track", "a.mp4", "--every", "5"}, "--every requires"},
             {{"track", "a.mp4", "--detections", "d.csv", "--every", "0"}, "--every"},
             {{"track", "a.mp4", "--detections", "d.csv", "--delay", "121"}, "from 0 to 120"},
             {{"track", "a.mp4", "--detections", "d.csv", "--model", "yunet"}, "excludes"},
             {{"detect", "a.png"}, "--model"},
             {{"detect", "a.png", "--model", "yunet", "--threshold", "50"}, "--threshold"},
             {{"detect", "a.png", "--model", "yunet", "--threshold", "nan"}, "--threshold"},
             {{"detect", "a.png", "--model", "yunet", "--size", "320"}, "'320' is not a size"},
             {{"hist", "a.png", "--bins", "65537"}, "from 1 to 65536"},
             {{"hist", "a.png", "--frame", "-1"}, "--frame"},
             {{"hist", "a.png", "--roi", "0,0,1.5,2"}, "whole numbers"}})
        check_refused(fngfx(arguments), 2, words);
}

TEST_CASE("info names the renderer, with no display, and lets one choose it") {
    const auto run = fngfx({"info"}, {.environment = {"DISPLAY=", "WAYLAND_DISPLAY="}});
    CHECK(run.status == 0);
    CHECK(run.out.starts_with("key,value\nrenderer,"));
    CHECK_CONTAINS(run.out, "\nmax_shared_bytes,");
    CHECK_CONTAINS(run.out, "\ndevice_0,");
    CHECK_CONTAINS(run.out, "\nsubgroups,off\n");
    CHECK_CONTAINS(run.out, "\nhalf_arithmetic,o");
    CHECK(std::stoi(run.out.substr(run.out.find("\nprocessors,") + 12)) > 0);
    CHECK(contains(run.out.substr(0, run.out.find("\nvendor")), "llvmpipe") == contains(run.err, "software renderer"));
    check_refused(fngfx({"info", "--device", "99"}), 1, "99");
}

TEST_CASE("hist counts a picture, a rectangle of it and a video's frame exactly") {
    const TempDir folder;
    const media::Frame frame = clip_frame(0, 161, 119);
    media::write_png(folder / "a.png", frame);
    CHECK(fngfx({"hist", folder / "a.png"}).out == expected_histogram(frame, {0, 0, 161, 119}, 256));
    CHECK(fngfx({"hist", folder / "a.png", "--roi", "5,9,50,31", "--bins", "016"}).out ==
          expected_histogram(frame, {5, 9, 50, 31}, 16));

    const auto overhang = fngfx({"hist", folder / "a.png", "--roi", "-5,100,50,50"});
    CHECK(overhang.out == expected_histogram(frame, {0, 100, 45, 19}, 256));
    CHECK_CONTAINS(overhang.err, "warning: ");
    check_refused(fngfx({"hist", folder / "a.png", "--roi", "161,0,5,5"}), 1, "outside the 161x119 picture");
    check_refused(fngfx({"hist", folder / "a.png", "--roi", "5,5,0,5"}), 1, "above 0");

    const auto video = write_clip(folder / "a.mov", {.encoder = "png", .pixel_format = "rgb24", .full_range = true});
    CHECK(fngfx({"hist", video, "--frame", "7", "--roi", k_box}).out ==
          expected_histogram(clip_frame(7), {12, 20, 32, 28}, 256));
    check_refused(fngfx({"hist", video, "--frame", "20"}), 1, "the last is frame 19");
}

TEST_CASE("hist sees all the levels of a 16-bit picture") {
    const TempDir folder;
    const auto path = write_file(folder / "a.pgm", std::string("P5 3 1 65535\n\x00\x01\x80\x01\xFF\xFF", 19));
    const auto rows = csv_rows(fngfx({"hist", path, "--bins", "65536"}).out);
    REQUIRE(rows.size() == 65537);
    for (const int level : {1, 0x8001, 0xFFFF})
        CHECK(rows[level + 1] == Arguments{std::to_string(level), "1", "1", "1", "1"});
}

TEST_CASE("input past a limit is refused at once, in little memory") {
    const TempDir folder;
    const RunDesc capped{.max_data_bytes = 200 << 20, .max_cpu_seconds = 5};
    const auto with_header = [&](const std::string& name, const std::string& header) {
        return write_file(folder / name, header + std::string(4096, '\0'));
    };
    check_refused(fngfx({"hist", with_header("wide.pgm", "P5 20000 1 255\n" + std::string(20000, 'a'))}, capped), 1,
                  "16384");
    check_refused(fngfx({"hist", with_header("vast.ppm", "P6 16000 16000 255\n")}, capped), 1, "16000x16000");
    check_refused(fngfx({"hist", with_header("vast.y4m", "YUV4MPEG2 W15000 H15000 F25:1 C420\nFRAME\n")}, capped), 1,
                  "134217728");

    std::filesystem::resize_file(write_file(folder / "d.csv", ""), std::uintmax_t{1} << 30);
    check_refused(fngfx({"track", "--scene", "--detections", folder / "d.csv"}, capped), 1, "limit of 256 MiB");
}

TEST_CASE("an output never overwrites an input") {
    const TempDir folder;
    const auto video = write_clip(folder / "a.mp4");
    const auto detections = write_file(folder / "d.mp4", "frame,x,y,w,h,score,class\n");
    const std::string before = file_bytes(video);
    std::filesystem::create_symlink(video, folder / "soft.mp4");
    std::filesystem::create_hard_link(video, folder / "hard.mp4");
    for (const char* name : {"a.mp4", "./a.mp4", "soft.mp4", "hard.mp4", "d.mp4"})
        check_refused(fngfx({"track", video, "--detections", detections, "--out", folder / name}), 1, "overwritten");
    std::filesystem::create_symlink(video, folder / "soft.png");
    check_refused(fngfx({"track", video, "--screenshot", folder / "soft.png"}), 1, "overwritten");
    CHECK((file_bytes(video) == before));
}

TEST_CASE("an output that cannot be written fails before the work, and the check leaves no file") {
    const TempDir folder;
    const auto video = write_clip(folder / "a.mp4");
    std::filesystem::create_directory(folder / "taken.png");
    check_refused(fngfx({"track", video, "--screenshot", folder / "absent/a.png"}), 1, "a.png: No such file");
    check_refused(fngfx({"track", video, "--screenshot", folder / "taken.png"}), 1, "Is a directory");
    check_refused(fngfx({"track", video, "--model", "yunet", "--out", folder / "absent/a.mp4"}), 1, "a.mp4: No such");
    check_refused(fngfx({"track", video, "--model", "yunet", "--out", folder / "a.wav"}), 1, "must end in .mp4");
    check_refused(run_program({program("fngfx-demo"), video, "--screenshot", folder / "absent/a.png"}), 1, "No such");
    check_refused(fngfx({"track", video, "--box", "500,500,20,20", "--out", folder / "new.mp4"}), 1, "--box");
    CHECK_FALSE(file_exists(folder / "new.mp4"));
}

TEST_CASE("a refused run leaves an earlier output as it was") {
    const TempDir folder;
    const auto out = write_file(folder / "out.mp4", "earlier");
    check_refused(fngfx({"track", write_clip(folder / "a.mp4"), "--box", "500,500,20,20", "--out", out}), 1, "--box");
    CHECK(file_bytes(out) == "earlier");
}

TEST_CASE_FIXTURE(LongRun, "Ctrl-C ends the run after a whole frame, and the video plays") {
    for (const int signal : {SIGINT, SIGTERM}) {
        Process process(arguments);
        process.await_lines(5);
        process.signal(signal);
        const auto run = process.finish();
        CHECK(run.status == 128 + signal);
        CHECK(run.err == "");
        CHECK(run.out.ends_with("\n"));
        const std::size_t rows = csv_rows(run.out).size() - 1;
        CHECK(rows < 300);
        CHECK(playable_frames() - rows <= 1);
    }
}

TEST_CASE_FIXTURE(LongRun, "a closed pipe ends the run quietly, and the video plays") {
    Process process(arguments);
    process.await_lines(5);
    process.close_output();
    const auto run = process.finish();
    CHECK(run.status == 128 + SIGPIPE);
    CHECK(run.err == "");
    CHECK(playable_frames() >= 4);
}

TEST_CASE_FIXTURE(LongRun, "a full disk is an error, and the video plays as far as it got") {
    check_refused(run_program(arguments, {.out_file = "/dev/full"}), 1, "standard output: No space left");
    check_refused(fngfx({"info"}, {.out_file = "/dev/full"}), 1, "No space left");

    const auto run = run_program(arguments, {.max_file_bytes = 30'000});
    CHECK(run.status == 1);
    CHECK_CONTAINS(run.err, "out.mp4: File too large");
    CHECK(read_all(*media::open_file(out)).size() >= 25);
}

TEST_CASE("a terminal gets a progress bar, and a file none") {
    const TempDir folder;
    const Arguments arguments{"track", write_clip(folder / "a.mp4"), "--box", k_box, "--method", "ncc"};
    const int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_NONBLOCK);
    REQUIRE((terminal >= 0 && unlockpt(terminal) == 0));
    const auto watched = fngfx(arguments, {.err_file = ptsname(terminal)});
    std::string shown(4096, '\0');
    CHECK(read(terminal, shown.data(), shown.size()) > 0);
    close(terminal);
    CHECK_CONTAINS(shown, "] 1/20 frames");

    const auto quiet = fngfx(arguments);
    CHECK(quiet.err == "");
    CHECK(quiet.out == watched.out);
}
