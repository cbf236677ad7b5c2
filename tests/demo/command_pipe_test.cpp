// The command with a pipe for its input.
#include "demo/clips.h"
#include "demo/support.h"

#include <sys/stat.h>
#include <unistd.h>

#include <csignal>
#include <fstream>

using namespace test;

namespace {

Outcome fngfx_through_pipe(const std::string& file, const std::string& arguments) {
    return run_program({"sh", "-c", R"(cat "$1" | "$0" )" + arguments, program("fngfx"), file});
}

} // namespace

TEST_CASE("a video gives the same rows through a pipe, wherever its index is") {
    const TempDir folder;
    // Lossless, so that the frames are more than any buffer holds.
    for (const auto& [name, options] : {std::pair{"index-last.mp4", "qp=0:g=1"},
                                        {"index-first.mp4", "qp=0:g=1:movflags=faststart"},
                                        {"fragments.mp4", "qp=0:g=1:movflags=frag_keyframe+empty_moov"},
                                        {"a.mkv", "qp=0:g=1"},
                                        {"a.ts", "qp=0:g=1"}}) {
        const auto path = write_clip(folder / name, {.options = options, .frames = 40});
        CAPTURE(path);
        const auto piped = fngfx_through_pipe(path, "track /dev/stdin --box 12,20,32,28 --method ncc");
        CHECK(piped.err == "");
        CHECK(csv_rows(piped.out).size() == 41);
        CHECK(piped.out == fngfx({"track", path, "--box", "12,20,32,28", "--method", "ncc"}).out);
    }
}

TEST_CASE("a picture can come through a pipe, and an empty pipe is called empty") {
    const TempDir folder;
    for (const std::string kind : {"png", "tiff"}) {
        const auto path = write_still(folder / ("a." + kind), kind, "rgb24", clip_frame(0));
        const auto piped = fngfx_through_pipe(path, "hist /dev/stdin");
        CHECK(piped.status == 0);
        CHECK(piped.out == fngfx({"hist", path}).out);
    }
    check_refused(fngfx_through_pipe("/dev/null", "hist /dev/stdin"), 1, "empty");
}

TEST_CASE("one signal stops track while its pipe is stalled, and the video is finished") {
    const TempDir folder;
    const std::string video = file_bytes(write_clip(folder / "a.mkv", {.frames = 60}));
    const std::string pipe = folder / "pipe";
    REQUIRE(mkfifo(pipe.c_str(), 0600) == 0);
    for (const int signal : {SIGINT, SIGTERM}) {
        Process process(
            {program("fngfx"), "track", pipe, "--box", "12,20,32,28", "--method", "ncc", "--out", folder / "out.mp4"});
        std::ofstream writer(pipe, std::ios::binary);
        writer << video.substr(0, packet_ranges(folder / "a.mkv")[55][0]) << std::flush;
        process.await_lines(30);
        usleep(500'000); // for it to use up what it has
        process.signal(signal);
        const auto run = process.finish();
        CHECK(run.status == 128 + signal);
        CHECK(run.err == "");
        const auto written = media::open_file(folder / "out.mp4");
        CHECK(read_all(*written).size() == csv_rows(run.out).size() - 1);
        CHECK(written->damage() == "");
    }
}
