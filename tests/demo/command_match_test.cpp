// fngfx match, as a user runs it.
#include "demo/clips.h"
#include "demo/support.h"

#include <algorithm>

using namespace test;

namespace {

constexpr int k_side = 16;

media::Frame noise_frame(int width, int height, int seed) {
    media::Frame frame{.width = width, .height = height, .rgba = Random(seed).bytes(std::size_t{4} * width * height)};
    for (std::size_t alpha = 3; alpha < frame.rgba.size(); alpha += 4) frame.rgba[alpha] = 255;
    return frame;
}

/// The first `columns` columns of `patch`.
void paste(const media::Frame& patch, int columns, media::Frame& frame, int x, int y) {
    for (int row = 0; row < patch.height; ++row) {
        std::copy_n(&patch.rgba[4 * row * patch.width], 4 * columns, &frame.rgba[4 * ((y + row) * frame.width + x)]);
    }
}

struct Pictures {
    TempDir folder;
    media::Frame frame = noise_frame(90, 70, 1), patch = noise_frame(k_side, k_side, 2);

    [[nodiscard]] Outcome match(std::vector<std::string> options = {}) const {
        options.insert(options.begin(), {"match", write_still(folder / "frame.png", "png", "rgb24", frame),
                                         write_still(folder / "patch.png", "png", "rgba", patch)});
        return fngfx(options);
    }
};

} // namespace

TEST_CASE("match prints each copy of a patch once, best first") {
    Pictures pictures;
    paste(pictures.patch, k_side, pictures.frame, 74, 54);
    paste(pictures.patch, k_side, pictures.frame, 5, 30);
    paste(pictures.patch, k_side - 4, pictures.frame, 40, 0);
    CHECK(pictures.match().out == "x,y,w,h,score\n5,30,16,16,1.000000\n");
    const auto rows = csv_rows(pictures.match({"--top", "4"}).out);
    REQUIRE(rows.size() == 5);
    CHECK(box_from(rows[2], 0) == gfx::Box{74, 54, k_side, k_side});
    CHECK(box_from(rows[3], 0) == gfx::Box{40, 0, k_side, k_side});
    CHECK(std::stod(rows[3][4]) > 0.6);
    CHECK(std::stod(rows[4][4]) < 0.4);
}

TEST_CASE("match leaves out a template's transparent pixels") {
    Pictures pictures;
    paste(pictures.patch, k_side / 2, pictures.frame, 33, 21);
    for (int i = 0; i < k_side * k_side; ++i) pictures.patch.rgba[4 * i + 3] = i % k_side < k_side / 2 ? 255 : 0;
    CHECK(pictures.match({"--difference", "--colour"}).out == "x,y,w,h,score\n33,21,16,16,0.000000\n");
    std::fill(pictures.patch.rgba.begin(), pictures.patch.rgba.end(), 0);
    check_refused(pictures.match(), 1, "wholly transparent");
}

TEST_CASE("match warns of a flat template, and refuses one that is too large or missing") {
    Pictures pictures;
    std::fill(pictures.patch.rgba.begin(), pictures.patch.rgba.end(), 255);
    const Outcome flat = pictures.match();
    CHECK(flat.status == 0);
    CHECK_CONTAINS(flat.out, ",0.000000\n");
    CHECK_CONTAINS(flat.err, "no texture");

    pictures.patch = noise_frame(91, 8, 3);
    check_refused(pictures.match(), 1, "91x8, is larger than the picture, 90x70");
    check_refused(pictures.match({"--top", "0"}), 2, "--top");
    check_refused(fngfx({"match", pictures.folder / "frame.png", pictures.folder / "none.png"}), 1, "none.png");
}

TEST_CASE("match finds a template from a screen of another density") {
    Pictures pictures;
    media::Frame doubled = noise_frame(2 * k_side, 2 * k_side, 3);
    for (int i = 0; i < 4 * k_side * k_side; ++i) {
        const int x = i % (2 * k_side) / 2, y = i / (2 * k_side) / 2;
        std::copy_n(&pictures.patch.rgba[4 * (y * k_side + x)], 4, &doubled.rgba[4 * i]);
    }
    paste(pictures.patch, k_side, pictures.frame, 61, 9);
    pictures.patch = doubled;
    CHECK(pictures.match({"--scales", "0.4:3"}).out == "x,y,w,h,score\n61,9,16,16,1.000000\n");
    check_refused(pictures.match({"--scales", "2.5:3"}), 1, "80x80 at its smallest, is larger than the picture");
    for (const char* scales : {"2", "2:1", "0:2", "1:9", "1,2", "1:2x", "nan:2"})
        check_refused(pictures.match({"--scales", scales}), 2, "--scales");
}

TEST_CASE("match weighs a template's pixels by their opacity, which may be all that it has") {
    enum Kind { coloured, black, black_with_hard_edges };
    for (const Kind kind : {coloured, black, black_with_hard_edges}) {
        CAPTURE(kind);
        Pictures pictures;
        const std::vector<std::uint8_t> opacities = Random(4).bytes(std::size_t{k_side} * k_side);
        media::Frame shown = pictures.patch;
        for (int i = 0; i < 4 * k_side * k_side; ++i) {
            const int alpha = kind == black_with_hard_edges ? opacities[i / 4] / 128 * 255 : opacities[i / 4];
            std::uint8_t& value = pictures.patch.rgba[i];
            value = i % 4 == 3 ? alpha : kind == coloured ? value : 0;
            if (i % 4 < 3) shown.rgba[i] = (value * alpha + 230 * (255 - alpha) + 127) / 255;
        }
        paste(shown, k_side, pictures.frame, 44, 37);
        const auto rows = csv_rows(pictures.match().out);
        CHECK(box_from(rows.at(1), 0) == gfx::Box{44, 37, k_side, k_side});
        CHECK(std::stod(rows[1][4]) > 0.9999);
    }
}
