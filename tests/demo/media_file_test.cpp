// Videos and still pictures in the ways that they are ordinarily saved.
#include "demo/clips.h"
#include "demo/support.h"

#include <cmath>

using namespace test;

namespace {

/// 256 columns in which every channel takes every 8-bit level; with 16 bits, the rows fill in the levels between.
media::Frame ramp(int bits, bool grey, bool alpha) {
    media::Frame frame{.width = 256, .height = 8, .bits = bits};
    const int white = (1 << bits) - 1;
    for (int i = 0; i < frame.width * frame.height; ++i) {
        const int level = bits == 8 ? i % 256 : i % 256 * 256 + i / 256 * 36;
        for (const int value :
             {level, grey ? level : white - level, grey ? level : level * 3 & white, alpha ? white - level : white}) {
            frame.rgba.push_back(value & 255);
            if (bits == 16) frame.rgba.push_back(value >> 8);
        }
    }
    return frame;
}

} // namespace

TEST_CASE("video keeps its colours in any range, matrix, depth and chroma layout") {
    const TempDir folder;
    for (const char* format : {"yuv420p", "yuv422p", "yuv444p", "yuv420p10le"})
        for (const char* matrix : {"unknown", "smpte170m", "bt709", "bt2020nc"})
            for (const bool full_range : {false, true})
                check_whole(
                    write_clip(folder / (std::string(format) + matrix + (full_range ? "full.mp4" : ".mp4")),
                               {.pixel_format = format, .matrix = matrix, .full_range = full_range, .frames = 2}),
                    2);
}

TEST_CASE("every frame comes out of any container and codec, the last ones too") {
    const TempDir folder;
    for (const char* name : {"a.mp4", "a.mkv", "a.mov", "a.ts", "a.flv", "a.h264"})
        check_whole(write_clip(folder / name, {.options = "crf=12:bf=3:b_strategy=0"}));
    check_whole(write_clip(folder / "hevc.mp4", k_hevc));
    check_whole(write_clip(folder / "a.webm", k_vp9));
    check_whole(write_clip(folder / "a.avi", k_mjpeg));
    check_whole(write_clip(folder / "audio_first.mkv", {.audio_first = true}));
    check_whole(write_clip(folder / "odd.mkv", {.encoder = "ffv1", .width = 161, .height = 119}));
}

TEST_CASE("video is turned upright, mirrors included") {
    const TempDir folder;
    for (const auto& matrix : k_orientations)
        check_whole(write_clip(folder / "turned.mp4", turned({.frames = 2, .display_matrix = matrix}, matrix)), 2);
}

TEST_CASE("a photograph follows its EXIF orientation") {
    const TempDir folder;
    for (int tag = 1; tag <= 8; ++tag) {
        ClipDesc desc = turned(k_mjpeg, k_orientations[tag - 1]);
        desc.frames = 1;
        std::string exif("\xFF\xE1\0\x22"
                         "Exif\0\0MM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0",
                         36);
        exif[exif.find('?')] = static_cast<char>(tag);
        const auto path =
            write_file(folder / "photo.jpg", file_bytes(write_clip(folder / "a.jpg", desc)).insert(2, exif));
        CAPTURE(tag);
        CHECK(frame_difference(media::read_picture(path), clip_frame(0)) < k_coding_error);
    }
}

TEST_CASE("lossless pictures come back exactly: colour, grey, palette, alpha and 16 bits") {
    struct Still {
        const char *name, *encoder, *format;
        int bits;
        bool grey, alpha;
    };
    const TempDir folder;
    for (const Still& still : {Still{"a.png", "png", "rgb24", 8, false, false},
                               {"a.png", "png", "rgba", 8, false, true},
                               {"a.png", "png", "gray", 8, true, false},
                               {"a.png", "png", "ya8", 8, true, true},
                               {"a.png", "png", "pal8", 8, false, true},
                               {"a.png", "png", "rgb48be", 16, false, false},
                               {"a.png", "png", "rgba64be", 16, false, true},
                               {"a.png", "png", "gray16be", 16, true, false},
                               {"a.png", "png", "ya16be", 16, true, true},
                               {"a.ppm", "ppm", "rgb24", 8, false, false},
                               {"a.pgm", "pgm", "gray16be", 16, true, false},
                               {"a.bmp", "bmp", "bgr24", 8, false, false},
                               {"a.tga", "targa", "bgra", 8, false, true},
                               {"a.tiff", "tiff", "rgb48le", 16, false, false}}) {
        CAPTURE(std::string(still.name) + " " + still.format);
        const media::Frame picture = ramp(still.bits, still.grey, still.alpha);
        const auto path = write_still(folder / still.name, still.encoder, still.format, picture);
        const auto source = media::open_file(path, {.keep_16_bits = true});
        const auto frames = read_all(*source);
        REQUIRE(frames.size() == 1);
        CHECK(source->info().kind == media::SourceKind::picture);
        CHECK(source->damage() == "");
        CHECK(frames[0].bits == still.bits);
        CHECK(frames[0].rgba == picture.rgba);
    }
}

TEST_CASE("16 bits round to the nearest 8-bit level") {
    const TempDir folder;
    const media::Frame deep = ramp(16, false, true);
    media::Frame expected{.width = deep.width, .height = deep.height};
    for (std::size_t i = 0; i < deep.rgba.size(); i += 2)
        expected.rgba.push_back(std::lround((deep.rgba[i] + 256 * deep.rgba[i + 1]) / 257.0));
    CHECK(media::read_picture(write_still(folder / "a.png", "png", "rgba64be", deep)).rgba == expected.rgba);
}

TEST_CASE("grey video of limited range is stretched to black and white") {
    const TempDir folder;
    const media::Frame picture = ramp(8, true, false);
    CHECK(frame_difference(media::read_picture(write_still(folder / "a.mkv", "ffv1", "gray", picture, false)),
                           picture) < 0.5);
}

TEST_CASE("times come from the file's clock and start at 0") {
    const TempDir folder;
    const auto tick = [](int index) { return 35 + index * index; };
    for (const char* name : {"a.mp4", "a.mkv", "a.ts"}) {
        const auto frames = read_all(*media::open_file(write_clip(folder / name, {.frames = 8, .tick = tick})));
        REQUIRE(frames.size() == 8);
        for (int i = 0; i < 8; ++i) CHECK(frames[i].time_ms == doctest::Approx(40.0 * i * i));
    }
}

TEST_CASE("joined recordings play through a change of size, format, range and clock") {
    const TempDir folder;
    const auto doubled = [](int index) {
        const media::Frame small = clip_frame(index);
        media::Frame large{.width = 2 * small.width, .height = 2 * small.height};
        for (int i = 0; i < large.width * large.height; ++i) {
            const auto* pixel = &small.rgba[4 * (i / large.width / 2 * small.width + i % large.width / 2)];
            large.rgba.insert(large.rgba.end(), pixel, pixel + 4);
        }
        return large;
    };
    const std::string joined =
        file_bytes(write_clip(folder / "a.ts", {.frames = 7})) +
        file_bytes(
            write_clip(folder / "b.ts", {.width = 320, .height = 240, .first = 7, .frames = 6, .picture = doubled})) +
        file_bytes(write_clip(
            folder / "c.ts",
            {.pixel_format = "yuv444p10le", .matrix = "bt709", .full_range = true, .first = 13, .frames = 7}));
    check_whole(write_file(folder / "joined.ts", joined));
}

TEST_CASE("a name is never taken for a protocol or a pattern") {
    const TempDir folder;
    check_whole(write_file(folder / "cam1:été 100% %d.mp4", file_bytes(write_clip(folder / "a.mp4"))));
    for (const auto& [name, encoder] : {std::pair{".png", "png"}, {".tga", "targa"}}) {
        const auto path = write_still(folder / ("a" + std::string(name)), encoder,
                                      encoder[0] == 'p' ? "rgb24" : "bgr24", clip_frame(0));
        CHECK(media::read_picture(write_file(folder / ("%03d*?{}" + std::string(name)), file_bytes(path))).rgba ==
              clip_frame(0).rgba);
    }
}

TEST_CASE("a seek lands on the frame that is shown at that time") {
    const TempDir folder;
    for (const char* name : {"a.mp4", "a.mkv", "a.ts", "a.h264"}) {
        const auto source = media::open_file(write_clip(folder / name, {.options = "crf=12:g=12", .frames = 48}));
        for (const int index : {30, 5, 47, 24, 0, 13}) {
            INFO(name, " frame ", index);
            source->seek(40.0 * index + (index % 2 == 0 ? 0 : 25));
            media::Frame frame;
            REQUIRE(source->read(frame));
            CHECK(frame.index == index);
            CHECK(frame.time_ms == doctest::Approx(40.0 * index));
            CHECK(frame_difference(frame, clip_frame(index)) < k_coding_error);
        }
        CHECK(read_all(*source).size() == 34);
        CHECK(source->damage() == "");
    }
}

TEST_CASE("a frame past the end is refused with the last one's number") {
    const TempDir folder;
    const auto path = write_clip(folder / "a.mp4");
    CHECK(frame_difference(media::read_picture(path, 19), clip_frame(19)) < k_coding_error);
    CHECK_CONTAINS(thrown_by([&] { media::read_picture(path, 20); }), "no frame 20; the last is frame 19");
}
