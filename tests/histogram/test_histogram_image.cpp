#include "gfx/gpu_histogram_image.h"
#include "reference/histogram.h"
#include "support/hostile_host.h"
#include "support/test_picture.h"

#include <functional>

using namespace fn::gfx;
using test::TestPicture;

namespace {

/// For each histogram: the bins, then below, above and NaN.
using Counts = std::vector<std::vector<std::uint32_t>>;
using Selection = std::function<bool(int, int)>;

Counts counts_of(const Result<ImageHistogramResult>& result) {
    REQUIRE_OK(result);
    Counts counts;
    for (const auto& [bins, outliers] : result->histograms) {
        counts.push_back(bins);
        counts.back().insert(counts.back().end(), {outliers.below, outliers.above, outliers.nan});
    }
    return counts;
}

Counts count_on_gpu(const ImageView& image, const ImageHistogramDesc& desc = {}, const HistogramRegion& region = {}) {
    GpuImageHistogram histogram = gpu_image_histogram_create(desc);
    REQUIRE_OK(gpu_image_histogram_update(histogram, image, region));
    return counts_of(gpu_image_histogram_read(histogram));
}

int reference_bin(const reference::Axis& axis, Channel channel, const reference::Rgb& rgb, int levels) {
    const double white = std::max(levels, 1);
    switch (channel) {
    case Channel::luma: return axis.bin(reference::luma(rgb, levels > 0), white);
    case Channel::log_luminance:
        return axis.bin(reference::log_luminance({rgb[0] / white, rgb[1] / white, rgb[2] / white}));
    case Channel::hue: return axis.bin(reference::hue(rgb).numerator, reference::hue(rgb).denominator);
    case Channel::saturation:
        return axis.bin(reference::saturation(rgb).numerator, reference::saturation(rgb).denominator);
    default: return axis.bin(rgb[static_cast<int>(channel)], white);
    }
}

int joint_bin(int column, int row, int columns) {
    using reference::Axis;
    for (const int outlier : {Axis::k_nan, Axis::k_below, Axis::k_above}) {
        if (column == outlier || row == outlier) return outlier;
    }
    return row * columns + column;
}

Counts count_on_cpu(const TestPicture& picture, const ImageHistogramDesc& desc = {}, const Selection& selected = {}) {
    Counts all;
    const auto& rows = desc.rows;
    for (const Channel channel : desc.channels) {
        reference::Counts counts(desc.bins * (rows ? rows->bins : 1));
        for (int y = 0; y < picture.size.y; ++y) {
            for (int x = 0; x < picture.size.x; ++x) {
                if (selected && !selected(x, y)) continue;
                const reference::Rgb rgb = picture.rgb(x, y);
                const int column = reference_bin({desc.bins, desc.min, desc.max}, channel, rgb, picture.levels());
                const int row =
                    rows ? reference_bin({rows->bins, rows->min, rows->max}, rows->channel, rgb, picture.levels()) : 0;
                counts.add(joint_bin(column, row, desc.bins));
            }
        }
        all.push_back(counts.values);
    }
    return all;
}

Selection inside(Box box) {
    return [=](int x, int y) {
        return x + 0.5 >= box.x && x + 0.5 < box.x + box.w && y + 0.5 >= box.y && y + 0.5 < box.y + box.h;
    };
}

/// How many samples are in another bin than expected.
int moved_samples(const std::vector<std::uint32_t>& counts, const std::vector<std::uint32_t>& expected) {
    int difference = 0;
    for (std::size_t i = 0; i < counts.size(); ++i) difference += std::abs(static_cast<int>(counts[i] - expected[i]));
    return (difference + 1) / 2;
}

TestPicture ramp(PixelFormat format) {
    const int levels = TestPicture({1, 1}, format).levels() + 1;
    TestPicture picture({256, levels / 256}, format);
    for (int level = 0; level < levels; ++level) picture.pixels[level].fill(level);
    return picture;
}

} // namespace

TEST_CASE("RGB and luma histograms of integer textures are exact at awkward sizes") {
    const test::HostileHost host;
    test::Random random(1);
    using enum PixelFormat;
    for (const PixelFormat format : {rgba8, rgb8, r8, srgb8_alpha8, rgba16, r16}) {
        for (const glm::ivec2 size : {glm::ivec2(1, 1), {321, 67}, {3, 301}}) {
            INFO("format ", static_cast<int>(format), ", ", size.x, "x", size.y);
            const TestPicture picture = TestPicture::noise(size, format, random);
            CHECK(count_on_gpu(picture.upload()) == count_on_cpu(picture));
        }
    }
}

TEST_CASE("any number of bins over any range is exact") {
    test::Random random(2);
    for (const PixelFormat format :
         {PixelFormat::rgba8, PixelFormat::rgba16, PixelFormat::rgba16f, PixelFormat::r32f}) {
        const TestPicture picture = TestPicture::noise({150, 70}, format, random);
        for (int i = 0; i < 2 * test::scale(); ++i) {
            ImageHistogramDesc desc{.channels = {Channel::blue, Channel::red},
                                    .bins = random.integer(1, i % 2 == 0 ? 300 : k_max_histogram_bins),
                                    .min = random.uniform(-0.2f, 0.4f),
                                    .max = random.uniform(0.5f, 1.2f)};
            INFO("format ", static_cast<int>(format), ", ", desc.bins, " bins, ", desc.min, " to ", desc.max);
            CHECK(count_on_gpu(picture.upload(), desc) == count_on_cpu(picture, desc));
        }
    }
}

TEST_CASE("a ramp puts one pixel in each bin, with no spike or hole") {
    for (const PixelFormat format : {PixelFormat::rgba8, PixelFormat::srgb8_alpha8, PixelFormat::r16}) {
        const TestPicture picture = ramp(format);
        std::vector<std::uint32_t> ones(picture.pixels.size(), 1);
        ones.resize(ones.size() + 3);
        CHECK(count_on_gpu(picture.upload(), {.bins = picture.levels() + 1}) == Counts(4, ones));
    }
}

TEST_CASE("a range given as levels over 255 includes both of those levels") {
    std::vector<std::uint32_t> expected(220, 1);
    expected.insert(expected.end(), {16, 20, 0});
    CHECK(count_on_gpu(ramp(PixelFormat::r8).upload(), {.bins = 220, .min = 16 / 255.0f, .max = 235 / 255.0f}) ==
          Counts(4, expected));
}

TEST_CASE("white lands in the last bin") {
    for (const PixelFormat format : {PixelFormat::rgba8, PixelFormat::rgba16, PixelFormat::rgba32f}) {
        const TestPicture white({9, 5}, format, std::max(TestPicture({1, 1}, format).levels(), 1));
        for (const auto& counts : count_on_gpu(white.upload())) CHECK(counts[255] == 45);
    }
}

TEST_CASE("a flat picture of more pixels than a float can count is counted exactly") {
    const GpuImage black = test::make_image({4097, 4097}, PixelFormat::r8, std::vector<std::uint8_t>(4097 * 4097));
    std::vector<std::uint32_t> expected(256 + 3);
    expected[0] = 16'785'409;
    CHECK(count_on_gpu(black, {.channels = {Channel::luma}}) == Counts{expected});
}

TEST_CASE("a black frame and a frame of noise are both counted exactly") {
    test::Random random(9);
    const glm::ivec2 size(641, 361);
    for (const TestPicture& frame :
         {TestPicture(size, PixelFormat::rgba8), TestPicture::noise(size, PixelFormat::rgba8, random)}) {
        CHECK(count_on_gpu(frame.upload()) == count_on_cpu(frame));
    }
}

TEST_CASE("pixels that are NaN or infinite are counted apart") {
    const GpuImage image = test::make_image<float>({4, 1}, PixelFormat::r32f, {NAN, INFINITY, -INFINITY, 0.5f});
    const ImageHistogramDesc desc{.channels = {Channel::red, Channel::luma, Channel::hue, Channel::log_luminance},
                                  .bins = 2,
                                  .min = -1,
                                  .max = 1};
    CHECK(count_on_gpu(image, desc) == Counts{{0, 1, 1, 1, 1}, {0, 1, 1, 1, 1}, {0, 1, 0, 0, 3}, {1, 0, 1, 1, 1}});
}

TEST_CASE("an sRGB texture is counted as encoded unless linear light is asked for") {
    const GpuImage image = TestPicture({3, 3}, PixelFormat::srgb8_alpha8, 128).upload();
    for (const auto& counts : count_on_gpu(image)) CHECK(counts[128] == 9);
    const auto linear_bin = static_cast<int>(256 * reference::srgb_to_linear(128 / 255.0));
    for (const auto& counts : count_on_gpu({.texture = gpu_image_texture(image), .light = Light::linear})) {
        CHECK(counts[linear_bin] == 9);
    }
}

TEST_CASE("luma and log luminance of HDR pixels differ from doubles only at an edge") {
    test::Random random(3);
    TestPicture picture({201, 99}, PixelFormat::rgba32f);
    for (auto& pixel : picture.pixels) {
        const float brightness = std::exp2(random.uniform(-12, 12));
        for (float& value : pixel) value = brightness * random.uniform();
    }
    picture.at(0, 0).fill(0);
    const ImageHistogramDesc desc{
        .channels = {Channel::log_luminance, Channel::luma}, .bins = 80, .min = -10, .max = 10};
    const Counts counts = count_on_gpu(picture.upload(), desc), expected = count_on_cpu(picture, desc);
    for (int i = 0; i < 2; ++i) CHECK(moved_samples(counts[i], expected[i]) <= 1);

    TestPicture powers({20, 1}, PixelFormat::rgba32f);
    for (int stop = 0; stop < 20; ++stop) powers.at(stop, 0).fill(std::ldexp(1.0f, stop - 10));
    CHECK(count_on_gpu(powers.upload(), desc) == count_on_cpu(powers, desc));
}

TEST_CASE("2-D histograms are exact, hue by saturation too") {
    test::Random random(4);
    TestPicture picture = TestPicture::noise({200, 131}, PixelFormat::rgba8, random);
    picture.paste(TestPicture({50, 50}, PixelFormat::rgba8, 0), {10, 10});
    const ImageHistogramDesc descs[] = {
        {.channels = {Channel::hue}, .bins = 30, .rows = HistogramRows{Channel::saturation, 32}},
        {.channels = {Channel::hue}, .bins = 180, .rows = HistogramRows{Channel::saturation, 256}},
        {.channels = {Channel::red, Channel::luma},
         .bins = 5,
         .min = 0.25f,
         .max = 0.75f,
         .rows = HistogramRows{Channel::green, 3, 0.125f, 0.5f}}};
    for (const ImageHistogramDesc& desc : descs) {
        CAPTURE(desc.bins);
        CHECK(count_on_gpu(picture.upload(), desc) == count_on_cpu(picture, desc));
    }
}

TEST_CASE("hue and saturation of integer pixels are exact over any range, however narrow its bins") {
    test::Random random(7);
    for (const PixelFormat format : {PixelFormat::rgba8, PixelFormat::rgba16}) {
        TestPicture picture = TestPicture::noise({200, 131}, format, random);
        picture.paste(TestPicture::noise({200, 30}, PixelFormat::rgba8, random), {0, 0}); // Small ratios hit edges.
        const GpuImage image = picture.upload();
        for (const int bins : {360, 65536}) {
            const std::pair<float, float> ranges[] = {
                {0, 1}, {-1, 0}, {0.5f, 0.5001f}, {random.uniform(-0.2f, 0.4f), random.uniform(0.5f, 1.2f)}};
            for (const auto& range : ranges) {
                const auto min = range.first, max = range.second; // Clang 14 cannot capture a structured binding.
                INFO("format ", static_cast<int>(format), ", ", bins, " bins, ", min, " to ", max);
                const ImageHistogramDesc desc{{Channel::hue, Channel::saturation, Channel::green}, bins, min, max};
                CHECK(count_on_gpu(image, desc) == count_on_cpu(picture, desc));
            }
        }
    }
}

TEST_CASE("a float pixel whose hue or saturation is exactly on an edge is in the bin above, at any brightness") {
    TestPicture picture({200, 4}, PixelFormat::rgba32f);
    for (int x = 0; x < picture.size.x; ++x) {
        const float value = std::ldexp(x + 1.0f, x == 199 ? 120 : x % 40 - 20);
        picture.at(x, 0) = {value, 0, 0};
        picture.at(x, 1) = {0, value, 0};
        picture.at(x, 2) = {value / 2, value / 2, value};
        picture.at(x, 3) = {value, value, value};
    }
    const ImageHistogramDesc desc{.channels = {Channel::hue, Channel::saturation}, .bins = 30};
    CHECK(count_on_gpu(picture.upload(), desc) == count_on_cpu(picture, desc));
}

TEST_CASE("one histogram counts pictures of different depths in turn") {
    test::Random random(8);
    const ImageHistogramDesc desc{.channels = {Channel::red}, .bins = 51, .min = 0.25f};
    GpuImageHistogram histogram = gpu_image_histogram_create(desc);
    for (const PixelFormat format : {PixelFormat::r8, PixelFormat::r16, PixelFormat::r32f, PixelFormat::r8}) {
        const TestPicture picture = TestPicture::noise({90, 70}, format, random);
        REQUIRE_OK(gpu_image_histogram_update(histogram, picture.upload()));
        CHECK(counts_of(gpu_image_histogram_read(histogram)) == count_on_cpu(picture, desc));
    }
}

TEST_CASE("a rectangle and a mask select the same pixels whatever the origin") {
    const test::HostileHost host;
    test::Random random(5);
    const TestPicture picture = TestPicture::noise({211, 97}, PixelFormat::rgba8, random);
    TestPicture mask(picture.size, PixelFormat::r8);
    for (auto& pixel : mask.pixels) pixel.fill(random.integer(0, 2));
    const GpuImage mask_texture = mask.upload();
    for (const Origin origin : {Origin::top_left, Origin::bottom_left}) {
        const GpuImage texture = picture.upload(origin);
        const ImageView view{gpu_image_texture(texture), origin};
        for (const Rect rect :
             {Rect{13, 7, 150, 66}, {-20, 90, 40, 40}, {5, 5, 0, 9}, {300, 0, 9, 9}, {9, 9, INT32_MAX, 1}}) {
            const Selection in_rect = inside({1.0f * rect.x, 1.0f * rect.y, 1.0f * rect.w, 1.0f * rect.h});
            CHECK(count_on_gpu(view, {}, {rect}) == count_on_cpu(picture, {}, in_rect));
            CHECK(count_on_gpu(view, {}, {rect, mask_texture}) ==
                  count_on_cpu(picture, {}, [&](int x, int y) { return in_rect(x, y) && mask.at(x, y)[0] != 0; }));
        }
    }
}

TEST_CASE("each box of a buffer gets its own histograms, in one dispatch") {
    const test::HostileHost host;
    test::Random random(6);
    const TestPicture picture = TestPicture::noise({301, 150}, PixelFormat::rgba8, random);
    const GpuImage image = picture.upload();
    std::vector<Box> boxes{{10.5f, 20.5f, 1, 1}, {-1e30f, -9, 2e30f, 999}, {},
                           {50, 50, -9, 9},      {NAN, 0, 9, 9},           {400, 0, 9, 9}};
    while (boxes.size() < 20) {
        boxes.push_back(
            {random.uniform(-30, 290), random.uniform(-30, 140), random.uniform(0, 150), random.uniform(0, 90)});
    }
    std::vector<float> records(3, NAN);
    Counts expected;
    for (const Box& box : boxes) {
        records.insert(records.end(), {box.x, box.y, box.w, box.h, NAN});
        for (const auto& counts : count_on_cpu(picture, {}, inside(box))) expected.push_back(counts);
    }
    const Ssbo buffer = test::make_ssbo(records);

    GpuImageHistogram histogram = gpu_image_histogram_create({.max_boxes = 24});
    for (const int count : {20, 2, 0}) {
        const auto dispatches = test::stats().dispatches;
        const BoxBuffer view{BufferView(buffer).part(4, buffer.bytes - 4), count, 20, 8};
        REQUIRE_OK(gpu_image_histogram_update_boxes(histogram, image, view));
        CHECK(test::stats().dispatches == dispatches + 1);
        expected.resize(4 * count);
        CHECK(counts_of(gpu_image_histogram_read(histogram)) == expected);

        std::vector<std::uint32_t> words;
        for (const auto& counts : expected) {
            words.insert(words.end(), counts.begin(), counts.end());
            words.push_back(0);
        }
        words.resize(24 * 4 * 260);
        CHECK(test::download<std::uint32_t>(gpu_image_histogram_view(histogram).counts) == words);
    }
}

TEST_CASE("polled histograms carry their frame, and a frame neither waits, compiles nor allocates") {
    const test::HostileHost host;
    const GpuImage image = TestPicture({16, 16}, PixelFormat::rgba8).upload();
    GpuImageHistogram histogram = gpu_image_histogram_create({.frames_in_flight = 3});
    CHECK(gpu_image_histogram_poll(histogram).status.code == StatusCode::not_ready);
    REQUIRE_OK(gpu_image_histogram_update(histogram, image));
    const ContextStats before = test::stats();
    for (int frame = 1; frame < 5; ++frame)
        REQUIRE_OK(gpu_image_histogram_update(histogram, image, {Rect{0, 0, frame, 1}}));
    CHECK(test::stats().waits == before.waits);
    CHECK(test::stats().allocations == before.allocations);
    CHECK(test::stats().programs_built == before.programs_built);

    test::download<std::uint32_t>(gpu_image_histogram_view(histogram).counts); // Lets the GPU finish.
    for (unsigned frame = 2; frame < 5; ++frame) {
        const auto result = gpu_image_histogram_poll(histogram);
        CHECK(counts_of(result)[3][0] == frame);
        CHECK(result->frame == frame);
        CHECK(result->dropped == 2);
    }
    CHECK(gpu_image_histogram_poll(histogram).status.code == StatusCode::not_ready);
    CHECK(gpu_image_histogram_read(histogram)->frame == 4);
    gpu_image_histogram_destroy(histogram);
    CHECK(gpu_image_histogram_view(histogram).counts.id == 0);
}

TEST_CASE("an image histogram refuses bad arguments and keeps its counts") {
    CHECK_REFUSED(gpu_image_histogram_create({.channels = {}}), invalid_argument, "channels");
    CHECK_REFUSED(gpu_image_histogram_create({.channels = {Channel(9)}}), invalid_argument, "9 is not a Channel");
    CHECK_REFUSED(gpu_image_histogram_create({.bins = 65537}), limit_exceeded, "65536");
    CHECK_REFUSED(gpu_image_histogram_create({.min = 2}), invalid_argument, "2 to 1");
    CHECK_REFUSED(gpu_image_histogram_create({.rows = HistogramRows{.bins = 257}}), limit_exceeded, "65792");
    CHECK_REFUSED(gpu_image_histogram_create({.bins = 65536, .max_boxes = 16384}), limit_exceeded, "bytes");

    const GpuImage image = TestPicture({4, 4}, PixelFormat::rgba8).upload();
    const GpuImage small = TestPicture({4, 3}, PixelFormat::r8).upload();
    const Ssbo box = test::make_ssbo<Box>({{}});
    GpuImageHistogram histogram = gpu_image_histogram_create({.max_boxes = 2, .frames_in_flight = 0});
    CHECK_REFUSED(gpu_image_histogram_read(histogram), invalid_argument, "no update");
    REQUIRE_OK(gpu_image_histogram_update(histogram, image));
    CHECK_REFUSED(gpu_image_histogram_poll(histogram), invalid_argument, "frames_in_flight");
    CHECK_REFUSED(gpu_image_histogram_update(histogram, {}), invalid_argument, "texture");
    CHECK_REFUSED(gpu_image_histogram_update(histogram, image, {.mask = small}), invalid_argument, "4x3");
    CHECK_REFUSED(gpu_image_histogram_update(histogram, image, {Rect{0, 0, -1, 2}}), invalid_argument, "negative");
    CHECK_REFUSED(gpu_image_histogram_update_boxes(histogram, image, {box, 3}), limit_exceeded, "boxes");
    CHECK_REFUSED(gpu_image_histogram_update_boxes(histogram, image, {box, 2}), invalid_argument, "32 bytes");
    CHECK_REFUSED(gpu_image_histogram_update_boxes(histogram, image, {box, 1, 18}), invalid_argument, "stride");
    const auto result = gpu_image_histogram_read(histogram);
    CHECK(counts_of(result)[0][0] == 16);
    CHECK(result->frame == 0);
}
