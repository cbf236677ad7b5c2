#include "reference/pictures.h"

#include <glm/common.hpp>
#include <glm/exponential.hpp>
#include <glm/mat3x3.hpp>
#include <glm/matrix.hpp>

#include <algorithm>
#include <cmath>

namespace reference {

using namespace fn::gfx;

namespace {

bool one_plane(YuvLayout layout) {
    return layout == YuvLayout::yuyv || layout == YuvLayout::uyvy;
}

/// The share of chroma sample `sample` in a pixel along one axis, where only those from `first` to `last` count.
double chroma_share(int pixel, int sample, int step, bool centred, int first, int last) {
    const double position = (pixel - (centred ? (step - 1) / 2.0 : 0)) / step;
    const int lowest = first / step, highest = last / step;
    return std::max(0.0, 1 - std::abs(std::clamp<double>(position, lowest, highest) - sample));
}

/// From linear RGB to XYZ, for primaries with a white of D65.
glm::dmat3 to_xyz(glm::dvec2 red, glm::dvec2 green, glm::dvec2 blue) {
    const auto xyz = [](glm::dvec2 c) { return glm::dvec3(c.x, c.y, 1 - c.x - c.y) / c.y; };
    const glm::dmat3 primaries(xyz(red), xyz(green), xyz(blue));
    const glm::dvec3 gains = glm::inverse(primaries) * xyz({0.3127, 0.3290});
    return {primaries[0] * gains.x, primaries[1] * gains.y, primaries[2] * gains.z};
}

const glm::dmat3 k_bt2020_to_bt709 = glm::inverse(to_xyz({0.64, 0.33}, {0.30, 0.60}, {0.15, 0.06})) *
                                     to_xyz({0.708, 0.292}, {0.170, 0.797}, {0.131, 0.046});
const glm::dvec3 k_bt2020_luminance(0.2627, 0.6780, 0.0593);

constexpr double k_hlg_a = 0.17883277, k_hlg_b = 1 - 4 * k_hlg_a, k_hlg_c = 0.55991073;
constexpr double k_pq_m1 = 2610.0 / 16384, k_pq_m2 = 2523.0 / 4096 * 128;
constexpr double k_pq_c1 = 3424.0 / 4096, k_pq_c2 = 2413.0 / 4096 * 32, k_pq_c3 = 2392.0 / 4096 * 32;

} // namespace

YuvSamples::YuvSamples(glm::ivec2 size, const YuvFormat& yuv) : format(yuv) {
    const glm::ivec2 chroma = (size + step() - 1) / step();
    planes = {Grid<int>{size}, Grid<int>{chroma}, Grid<int>{chroma}};
}

glm::ivec2 YuvSamples::step() const {
    if (one_plane(format.layout) || format.chroma == Chroma::c422) return {2, 1};
    return glm::ivec2(format.chroma == Chroma::c420 ? 2 : 1);
}

Grid<Colour> YuvSamples::rgb(const Rect& part, bool as_defined) const {
    const int matrix = static_cast<int>(format.matrix);
    const double kr = std::array{0.299, 0.2126, 0.2627}[matrix], kb = std::array{0.114, 0.0722, 0.0593}[matrix];
    const double unit = std::ldexp(1, format.bits - 8), top = std::ldexp(1, format.bits) - 1, kg = 1 - kr - kb;
    const double luma = white() / (format.full_range ? top : 219 * unit);
    const double chroma = white() / (format.full_range ? top : 224 * unit);
    const auto gain = [&](double exact) {
        return as_defined ? std::ldexp(std::round(std::ldexp(exact, 18)), -18) : exact;
    };

    const auto chroma_at = [&](const Grid<int>& plane, int x, int y) {
        double sum = 0;
        const glm::ivec2 own = glm::ivec2(x, y) / step(), last = glm::min(own + 1, plane.size - 1);
        for (int row = std::max(own.y - 1, 0); row <= last.y; ++row) {
            for (int column = std::max(own.x - 1, 0); column <= last.x; ++column) {
                sum += plane.at(column, row) *
                       chroma_share(x, column, step().x, format.siting == ChromaSiting::centre, part.x,
                                    part.x + part.w - 1) *
                       chroma_share(y, row, step().y, format.siting != ChromaSiting::top_left, part.y,
                                    part.y + part.h - 1);
            }
        }
        return sum - 128 * unit;
    };

    Grid<Colour> out{{part.w, part.h}};
    for (int i = 0; i < part.w * part.h; ++i) {
        const int x = part.x + i % part.w, y = part.y + i / part.w;
        const double grey = gain(luma) * (planes[0].at(x, y) - (format.full_range ? 0 : 16 * unit));
        const double u = chroma_at(planes[1], x, y), v = chroma_at(planes[2], x, y);
        out.values[i] = {grey + gain(2 * (1 - kr) * chroma) * v,
                         grey - gain(2 * kb * (1 - kb) / kg * chroma) * u - gain(2 * kr * (1 - kr) / kg * chroma) * v,
                         grey + gain(2 * (1 - kb) * chroma) * u};
        for (double& level : out.values[i]) level = std::clamp<double>(level, 0, white());
    }
    return out;
}

std::vector<Grid<std::byte>> YuvSamples::laid_out() const {
    // For each plane of each layout, the samples of a texel. 3 is the second of two Ys.
    const std::vector<std::vector<std::vector<int>>> layouts{
        {{0}, {1, 2}}, {{0}, {2, 1}}, {{0}, {1}, {2}}, {{0, 1, 3, 2}}, {{1, 0, 2, 3}}};
    const int shift = format.bits > 8 && format.layout != YuvLayout::y_u_v ? 16 - format.bits : 0;
    const int bytes = format.bits > 8 ? 2 : 1;
    std::vector<Grid<std::byte>> out;
    for (const std::vector<int>& samples : layouts[static_cast<int>(format.layout)]) {
        const glm::ivec2 texels = planes[samples == std::vector{0} ? 0 : 1].size;
        Grid<std::byte> plane{{texels.x * samples.size() * bytes, texels.y}, {}};
        for (int i = 0; i < texels.x * texels.y; ++i) {
            for (const int sample : samples) {
                const Grid<int>& from = planes[sample % 3];
                const int x =
                    one_plane(format.layout) && sample % 3 == 0 ? 2 * (i % texels.x) + sample / 3 : i % texels.x;
                const int word = x < from.size.x ? from.at(x, i / texels.x) << shift : 0;
                for (int byte = 0; byte < bytes; ++byte)
                    plane.values.push_back(static_cast<std::byte>(word >> 8 * byte));
            }
        }
        out.push_back(std::move(plane));
    }
    return out;
}

Grid<Colour> upright(Grid<Colour> stored, const ImageView& view) {
    const auto mirror = [&] {
        for (int y = 0; y < stored.size.y; ++y) std::reverse(&stored.at(0, y), &stored.at(0, y) + stored.size.x);
    };
    if (view.origin == Origin::bottom_left) {
        std::reverse(stored.values.begin(), stored.values.end());
        mirror();
    }
    for (int turn = 0; turn < static_cast<int>(view.turn); ++turn) {
        Grid<Colour> turned{{stored.size.y, stored.size.x}};
        for (int y = 0; y < stored.size.y; ++y)
            for (int x = 0; x < stored.size.x; ++x) turned.at(stored.size.y - 1 - y, x) = stored.at(x, y);
        stored = std::move(turned);
    }
    if (view.mirrored) mirror();
    return stored;
}

Colour ordinary_range(const Colour& signal, Transfer transfer) {
    glm::dvec3 nits;
    for (int c = 0; c < 3; ++c) {
        const double e = signal[c], root = std::pow(e, 1 / k_pq_m2);
        const double hlg = e <= 0.5 ? e * e / 3 : (std::exp((e - k_hlg_c) / k_hlg_a) + k_hlg_b) / 12;
        const double pq = std::pow(std::max(root - k_pq_c1, 0.0) / (k_pq_c2 - k_pq_c3 * root), 1 / k_pq_m1);
        nits[c] = transfer == Transfer::hlg ? hlg : 10000 * pq;
    }
    if (transfer == Transfer::hlg) nits *= 1000 * std::pow(glm::dot(nits, k_bt2020_luminance), 0.2);

    glm::dvec3 light = glm::max(k_bt2020_to_bt709 * nits / 203.0, 0.0);
    if (const double brightest = std::max({light.r, light.g, light.b}); brightest > 0.7) {
        const double end = (1000 / 203.0 - 0.7) / 0.3, x = std::min((brightest - 0.7) / 0.3, end);
        light *= (0.7 + 0.3 * x * (1 + x / end / end) / (1 + x)) / brightest;
    }
    light = glm::pow(light, glm::dvec3(1 / 2.4));
    return {light.r, light.g, light.b};
}

Colour hdr_signal(const Colour& ordinary, Transfer transfer) {
    const glm::dvec3 light = glm::pow(glm::dvec3(ordinary[0], ordinary[1], ordinary[2]), glm::dvec3(2.4));
    const glm::dvec3 nits = glm::inverse(k_bt2020_to_bt709) * light * 203.0;
    Colour signal{};
    for (int c = 0; c < 3; ++c) {
        const double scene = nits[c] / 1000 * std::pow(glm::dot(nits, k_bt2020_luminance) / 1000, -0.2 / 1.2);
        const double y = std::pow(nits[c] / 10000, k_pq_m1);
        signal[c] = transfer == Transfer::pq ? std::pow((k_pq_c1 + k_pq_c2 * y) / (1 + k_pq_c3 * y), k_pq_m2)
                    : scene <= 1.0 / 12      ? std::sqrt(3 * scene)
                                             : k_hlg_a * std::log(12 * scene - k_hlg_b) + k_hlg_c;
    }
    return signal;
}

} // namespace reference
