// Pictures with pages, compression or an orientation that FFmpeg passes over, and folders of pictures.
#include "demo/clips.h"
#include "demo/support.h"

extern "C" {
#include <libavutil/crc.h>
}
#include <tiffio.h>

#include <filesystem>

using namespace test;

namespace {

struct TiffPage {
    media::Frame picture;
    int compression = COMPRESSION_NONE;
    int orientation = ORIENTATION_TOPLEFT;
    int kind = 0;
    int colours = PHOTOMETRIC_RGB;
    int numbers = SAMPLEFORMAT_UINT;
};

/// `mode` is libtiff's: "w8" is BigTIFF, and "wb" big-endian.
std::string write_tiff(const std::string& path, const std::vector<TiffPage>& pages, const char* mode = "w") {
    const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(path.c_str(), mode), TIFFClose);
    for (const TiffPage& page : pages) {
        const media::Frame& picture = page.picture;
        for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, picture.width},
                                         {TIFFTAG_IMAGELENGTH, picture.height},
                                         {TIFFTAG_BITSPERSAMPLE, 8},
                                         {TIFFTAG_SAMPLESPERPIXEL, 3},
                                         {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
                                         {TIFFTAG_ROWSPERSTRIP, 16},
                                         {TIFFTAG_PHOTOMETRIC, page.colours},
                                         {TIFFTAG_SAMPLEFORMAT, page.numbers},
                                         {TIFFTAG_COMPRESSION, page.compression},
                                         {TIFFTAG_ORIENTATION, page.orientation},
                                         {TIFFTAG_SUBFILETYPE, page.kind}})
            REQUIRE(TIFFSetField(tiff.get(), tag, value) == 1);
        for (int y = 0; y < picture.height; ++y) {
            std::vector<std::uint8_t> row;
            for (int i = 0; i < 4 * picture.width; ++i)
                if (i % 4 != 3) row.push_back(picture.rgba[4 * y * picture.width + i]);
            REQUIRE(TIFFWriteScanline(tiff.get(), row.data(), y, 0) == 1);
        }
        TIFFWriteDirectory(tiff.get());
    }
    return path;
}

std::string png_exif_chunk(int orientation) {
    std::string chunk("eXIfMM\0*\0\0\0\x08\0\x01\x01\x12\0\x03\0\0\0\x01\0?\0\0\0\0\0\0", 30);
    chunk[chunk.find('?')] = static_cast<char>(orientation);
    const std::uint32_t sum = ~av_crc(av_crc_get_table(AV_CRC_32_IEEE_LE), UINT32_MAX,
                                      reinterpret_cast<const std::uint8_t*>(chunk.data()), chunk.size());
    for (const int shift : {24, 16, 8, 0}) chunk += static_cast<char>(sum >> shift);
    return std::string("\0\0\0\x1A", 4) + chunk;
}

std::string refusal_of(const std::string& path) {
    return thrown_by([&] { media::open_file(path); });
}

} // namespace

TEST_CASE("a PNG and a TIFF follow their orientation") {
    const TempDir folder;
    for (int tag = 1; tag <= 8; ++tag) {
        CAPTURE(tag);
        const media::Frame stored = stored_under(clip_frame(0), k_orientations[tag - 1]);
        const std::string png = file_bytes(write_still(folder / "a.png", "png", "rgb24", stored));
        for (const std::size_t place : {png.find("IDAT") - 4, png.rfind("IEND") - 4}) {
            const auto path = write_file(folder / "b.png", std::string(png).insert(place, png_exif_chunk(tag)));
            CHECK(frame_difference(media::read_picture(path), clip_frame(0)) == 0);
        }
        const auto tiff = write_tiff(folder / "a.tif", {{.picture = stored, .orientation = tag}});
        CHECK(frame_difference(media::read_picture(tiff), clip_frame(0)) == 0);
    }
}

TEST_CASE("a TIFF is read in any compression, byte order and name") {
    const TempDir folder;
    for (const int compression : {COMPRESSION_JPEG, COMPRESSION_LZW, COMPRESSION_ADOBE_DEFLATE, COMPRESSION_ZSTD}) {
        for (const char* mode : {"w", "wb", "w8"}) {
            INFO(compression, " ", std::string(mode));
            const auto path = write_tiff(folder / "png:a %d.tif[2]", {{clip_frame(0), compression}}, mode);
            CHECK(media::open_file(path)->info().kind == media::SourceKind::picture);
            CHECK(frame_difference(media::read_picture(path), clip_frame(0)) <=
                  (compression == COMPRESSION_JPEG ? k_coding_error : 0));
        }
    }
}

TEST_CASE("a TIFF's pages are a video, without its thumbnails") {
    const TempDir folder;
    std::vector<TiffPage> pages{{.picture = clip_frame(0, 16, 16), .kind = FILETYPE_REDUCEDIMAGE}};
    for (int i = 0; i < 5; ++i) pages.push_back({clip_frame(i)});
    const auto path = write_tiff(folder / "stack.tif", pages);
    check_whole(path, 5);
    CHECK(media::read_picture(path, 3).rgba == clip_frame(3).rgba);
    CHECK_CONTAINS(thrown_by([&] { media::read_picture(path, 5); }), "the last is frame 4");

    const std::string bytes = file_bytes(path);
    const auto cut = media::open_file(write_file(folder / "cut.tif", bytes.substr(0, bytes.size() * 7 / 10)));
    CHECK(read_all(*cut).size() == 3);
    CHECK_CONTAINS(cut->damage(), "frame 3 is left out");
}

TEST_CASE("a TIFF that would be misread is refused, with the cause") {
    const TempDir folder;
    const auto refusal = [&](const TiffPage& page) { return refusal_of(write_tiff(folder / "a.tif", {page})); };
    CHECK_CONTAINS(refusal({.picture = clip_frame(0), .numbers = SAMPLEFORMAT_INT}), "signed");
    CHECK_CONTAINS(refusal({.picture = clip_frame(0), .colours = PHOTOMETRIC_CIELAB}), "colour space");
    CHECK_CONTAINS(refusal({.picture = clip_frame(0), .kind = FILETYPE_REDUCEDIMAGE}), "thumbnails");
    CHECK_CONTAINS(refusal({clip_frame(0, 16385, 1)}), "the limit is 16384");
    CHECK_CONTAINS(refusal_of(write_file(folder / "a.tif", file_bytes(folder / "a.tif").substr(0, 99))), "truncated");
}

TEST_CASE("an animated WebP or PNG is a video") {
    const TempDir folder;
    const auto webp = write_clip(
        folder / "a.webp",
        {.encoder = "libwebp_anim", .options = "lossless=1", .pixel_format = "bgra", .full_range = true, .frames = 5});
    check_whole(webp, 5);
    const auto source = media::open_file(webp);
    for (const int index : {3, 1}) {
        media::Frame frame;
        source->seek(40.0 * index + 10);
        CHECK((source->read(frame) && frame.rgba == clip_frame(index).rgba));
    }
    CHECK_CONTAINS(refusal_of(write_file(folder / "cut.webp", file_bytes(webp).substr(0, 500))), "animation");

    write_clip(folder / "a.apng", {.encoder = "apng", .pixel_format = "rgb24", .full_range = true, .frames = 5});
    check_whole(write_file(folder / "a.png", file_bytes(folder / "a.apng")), 5);
}

TEST_CASE("an AVIF picture has its colours") {
    const TempDir folder;
    const ClipDesc av1{.encoder = "libaom-av1",
                       .options = "crf=4:cpu-used=8",
                       .pixel_format = "yuv444p",
                       .matrix = "bt709",
                       .frames = 1};
    CHECK(frame_difference(media::read_picture(write_clip(folder / "a.avif", av1)), clip_frame(0)) < k_coding_error);
}

TEST_CASE("a folder's pictures come in the order of their numbers, whatever else is there") {
    for (const std::string padding : {"", "000"}) {
        const TempDir folder;
        for (int i = 0; i < 12; ++i) {
            const std::string name = "cam2 100% " + padding + std::to_string(5 * i) + (i == 4 ? ".BMP" : ".png");
            write_file(folder / name,
                       file_bytes(i == 4 ? write_still(folder / "a.bmp", "bmp", "bgr24", clip_frame(i))
                                         : write_still(folder / "a.png", "png", "rgb24", clip_frame(i))));
        }
        for (const char* other : {"groundtruth_1.txt", "._cam2 100% 5.png"}) write_file(folder / other, "no picture");
        check_whole(folder.path, 12);
        CHECK(media::read_picture(folder.path, 10).rgba == clip_frame(10).rgba);

        const auto source = media::open_file(folder.path);
        for (const int index : {7, 2, 11, 0}) {
            media::Frame frame;
            source->seek(40.0 * index);
            CHECK((source->read(frame) && frame.index == index && frame.rgba == clip_frame(index).rgba));
        }
    }
}

TEST_CASE("in a folder, a bad picture is a lost frame, one of another size is scaled, and two series are refused") {
    const TempDir folder;
    for (int i = 0; i < 5; ++i)
        write_still(folder / (std::to_string(i) + ".jpg"), "mjpeg", "yuvj444p", clip_frame(i, i == 3 ? 80 : 160));
    std::filesystem::resize_file(folder / "1.jpg", 900);
    const auto source = media::open_file(folder.path, {.keep_planes = true});
    const auto frames = read_all(*source);
    REQUIRE(frames.size() == 4);
    CHECK(frames[1].index == 2);
    CHECK_CONTAINS(frames[1].damage, "1.jpg: ");
    CHECK((frames[2].width == 160 && frames[2].rgba.size() == clip_frame(0).rgba.size()));

    for (const char* name : {"3.png", "mask3.jpg"}) {
        write_file(folder / name, "");
        CHECK_CONTAINS(refusal_of(folder.path), "not of one series");
        std::filesystem::remove(folder / name);
    }
}
