// Files that are cut, damaged or not video at all.
#include "demo/clips.h"
#include "demo/support.h"

using namespace test;

namespace {

std::string open_error(const std::string& path) {
    std::string message = thrown_by([&] { media::open_file(path); });
    CHECK(message.starts_with(path + ": "));
    return message;
}

/// Each frame that comes has its true number and time, and from `sound_from` on its true picture. Gives their count.
std::size_t check_recovers(const std::string& path, int sound_from, int count) {
    const auto source = media::open_file(path);
    const auto frames = read_all(*source);
    CHECK_CONTAINS(source->damage(), "reading goes on");
    REQUIRE(!frames.empty());
    CHECK(frames.front().damage == "");
    CHECK(frames.back().damage == source->damage());
    CHECK(frames.back().index == count - 1);
    int sound = 0;
    for (const media::Frame& frame : frames) {
        CAPTURE(frame.index);
        CHECK(frame.time_ms == doctest::Approx(40.0 * frame.index));
        if (frame.index < sound_from && !frame.damage.empty()) continue;
        CHECK(frame_difference(frame, clip_frame(static_cast<int>(frame.index))) < k_coding_error);
        sound += frame.index >= sound_from ? 1 : 0;
    }
    CHECK(sound == count - sound_from);
    return frames.size();
}

} // namespace

TEST_CASE("a recording that begins between keyframes starts at the next one") {
    const TempDir folder;
    const auto path = write_clip(folder / "a.ts", {.options = "crf=12:g=10:bf=0"});
    const std::string bytes = file_bytes(path);
    const auto ranges = packet_ranges(path);
    const auto source =
        media::open_file(write_file(folder / "late.ts", bytes.substr(0, ranges[0][0]) + bytes.substr(ranges[4][0])));
    const auto frames = read_all(*source);
    REQUIRE(frames.size() == 10);
    CHECK(frame_difference(frames[0], clip_frame(10)) < k_coding_error);
    CHECK(source->damage() == "");
}

TEST_CASE("a file that is cut short gives the whole frames before the cut, and says so") {
    const TempDir folder;
    const std::string fast_start = ":movflags=faststart";
    const std::string b_frames = "crf=12:bf=3:b_strategy=0";
    ClipDesc hevc = k_hevc;
    hevc.options += fast_start;
    for (const auto& [name, desc] : {std::pair{"a.mp4", ClipDesc{.options = b_frames + fast_start}},
                                     {"hevc.mp4", hevc},
                                     {"a.mkv", {.options = b_frames}},
                                     {"a.webm", k_vp9},
                                     {"a.avi", k_mjpeg}}) {
        const auto path = write_clip(folder / name, desc);
        const auto ranges = packet_ranges(path);
        for (std::size_t packet = 9; packet < 14; ++packet) {
            for (const std::size_t cut : {ranges[packet - 1][1], (ranges[packet][0] + ranges[packet][1]) / 2}) {
                INFO(path, " cut at ", cut, " in or before packet ", packet);
                const auto source = media::open_file(
                    write_file(folder / (std::string("cut-") + name), file_bytes(path).substr(0, cut)));
                const auto frames = read_all(*source);
                CHECK(frames.size() <= packet);
                CHECK(frames.size() >= packet - 4);
                CHECK_CONTAINS(source->damage(),
                               std::string(name) + ": damaged after " + std::to_string(frames.size()));
                check_frames(frames);
            }
        }
    }
}

TEST_CASE("a cut or a gap is noticed in containers with no index") {
    const TempDir folder;
    const auto damage = [&](const std::string& name, const std::string& bytes) {
        const auto source = media::open_file(write_file(folder / name, bytes));
        CHECK(read_all(*source).size() < 20);
        return source->damage();
    };
    const std::string raw = file_bytes(write_clip(folder / "a.y4m", {.encoder = "wrapped_avframe"}));
    check_whole(folder / "a.y4m");
    CHECK_CONTAINS(damage("cut.y4m", raw.substr(0, raw.size() / 2)), "truncated");

    for (const auto& [name, desc] : {std::pair{"a.gif", ClipDesc{.encoder = "gif", .pixel_format = "rgb8"}},
                                     {"a.ogv", {.encoder = "libtheora", .options = "g=2"}}}) {
        const std::string whole = file_bytes(write_clip(folder / name, desc));
        const auto source = media::open_file(folder / name);
        CHECK(read_all(*source).size() == 20);
        CHECK(source->damage() == "");
        CHECK_CONTAINS(damage(name, whole.substr(0, whole.size() * 2 / 3)), "truncated");
    }

    const std::string stream = file_bytes(write_clip(folder / "a.ts", k_hevc));
    const std::size_t twelfth = packet_ranges(folder / "a.ts").at(12)[0];
    CHECK_CONTAINS(damage("cut.ts", stream.substr(0, twelfth + 100)), "truncated");
}

TEST_CASE("reading goes on after a lost packet, and the frames keep their numbers") {
    const TempDir folder;
    ClipDesc hevc = k_hevc;
    hevc.options += "\\:keyint\\=10\\:open-gop\\=0";
    for (ClipDesc desc : {ClipDesc{.options = "crf=12:g=10:bf=0"},
                          {.options = "crf=12:g=10:bf=2:b_strategy=0"},
                          hevc,
                          {.encoder = "mpeg2video", .options = "g=10:qmax=2"}}) {
        desc.frames = 30;
        const std::string stream = file_bytes(write_clip(folder / "a.ts", desc));
        const auto ranges = packet_ranges(folder / "a.ts");
        for (const std::size_t lost : {ranges[10][0] + 188, ranges[13][0], ranges[19][0]}) {
            INFO(desc.encoder, " ", desc.options, " at byte ", lost);
            CHECK(check_recovers(write_file(folder / "gap.ts", std::string(stream).erase(lost, 188)), 20, 30) >= 20);
        }
    }
}

TEST_CASE("reading goes on after a bad frame") {
    const TempDir folder;
    const ClipDesc h264{.options = "crf=12:g=10:bf=0:cluster_time_limit=300"};
    for (auto [name, desc] : {std::pair{"a.mp4", h264}, {"a.mkv", h264}, {"a.mov", k_mjpeg}}) {
        for (const std::size_t skipped : {0, 100}) { // from the packet's start, or inside its coded picture
            desc.frames = 40;
            const auto path = write_clip(folder / name, desc);
            INFO(path, " from byte ", skipped);
            const auto [begin, end] = packet_ranges(path)[10];
            const std::size_t count = end - begin - skipped;
            write_file(path, file_bytes(path).replace(begin + skipped, count, count, '\0'));
            CHECK(check_recovers(path, 30, 40) >= 20);
        }
    }
}

TEST_CASE("a frame that was lost is refused by its number, and those after it are found") {
    const TempDir folder;
    const auto path = write_clip(folder / "a.mov", k_mjpeg);
    const auto [begin, end] = packet_ranges(path)[10];
    write_file(path, file_bytes(path).replace(begin, end - begin, end - begin, '\0'));
    CHECK_CONTAINS(thrown_by([&] { media::read_picture(path, 10); }), "there is no frame 10");
    CHECK(frame_difference(media::read_picture(path, 11), clip_frame(11)) < k_coding_error);
}

TEST_CASE("a damaged stream gives the same pictures on every run, however many of them are held") {
    const TempDir folder;
    for (ClipDesc desc : {ClipDesc{.options = "crf=4:g=12"}, k_hevc}) {
        desc.frames = 48;
        std::string stream = file_bytes(write_clip(folder / "a.ts", desc));
        for (const int percent : {85, 70, 55, 40}) stream.erase(stream.size() * percent / 100 / 188 * 188, 188);
        const auto path = write_file(folder / "gaps.ts", stream);
        const auto first = read_all(*media::open_file(path));
        CHECK(first.size() > 30);
        for (int run = 0; run < 4; ++run) {
            auto held = read_all(*media::open_file(path, {.keep_planes = true}));
            REQUIRE(held.size() == first.size());
            for (std::size_t i = 0; i < held.size(); ++i) {
                media::convert_to_rgba(held[i]);
                CHECK((held[i].rgba == first[i].rgba && held[i].damage == first[i].damage));
            }
        }
    }
}

TEST_CASE("an unusable file is refused with its name and the cause") {
    const TempDir folder;
    const std::string video = file_bytes(write_clip(folder / "a.mp4"));
    const std::string png = file_bytes(write_still(folder / "a.png", "png", "rgb24", clip_frame(0)));
    const std::string jpeg = file_bytes(write_still(folder / "a.jpg", "mjpeg", "yuvj420p", clip_frame(0)));
    std::string text;
    for (int i = 0; i < 200; ++i) text += "Not a video, whatever its name says.\n";

    CHECK_CONTAINS(open_error(folder / "absent.mp4"), "No such file");
    CHECK_CONTAINS(open_error(folder.path), "the folder has no numbered pictures");
    CHECK_CONTAINS(open_error(write_file(folder / "empty.mp4", "")), "the file is empty");
    for (const char* name : {"text.mp4", "text.txt", "text.png", "text.mkv", "text"})
        CHECK_CONTAINS(open_error(write_file(folder / name, text)), "not a video");
    CHECK_CONTAINS(open_error(write_file(folder / "cut.mp4", video.substr(0, video.size() / 2))), "incomplete MP4");
    CHECK_CONTAINS(open_error(write_file(folder / "cut.png", png.substr(0, png.size() / 2))),
                   "no frame can be decoded");
    CHECK_CONTAINS(open_error(write_file(folder / "cut.jpg", jpeg.substr(0, jpeg.size() / 2))),
                   "no frame can be decoded");
    CHECK_CONTAINS(open_error(write_clip(folder / "song.aiff", {.encoder = "png",
                                                                .options = "write_id3v2=1",
                                                                .pixel_format = "rgb24",
                                                                .frames = 1,
                                                                .audio_first = true,
                                                                .cover_only = true})),
                   "no video stream");
}
