#include "reference/crops.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>
#include <glm/vec3.hpp>

#include <cmath>

namespace reference {

using namespace fn::gfx;

namespace {

using Colours = std::function<glm::dvec4(int, int)>;

constexpr double k_most_cells = 32;

glm::dvec4 bilinear_colour(const Colours& colour, glm::ivec2 size, glm::dvec2 position) {
    const glm::dvec2 place = glm::clamp(position - 0.5, glm::dvec2(0), glm::dvec2(size - 1)), t = glm::fract(place);
    const glm::ivec2 a(place), b = glm::min(a + 1, size - 1);
    return glm::mix(glm::mix(colour(a.x, a.y), colour(b.x, a.y), t.x),
                    glm::mix(colour(a.x, b.y), colour(b.x, b.y), t.x), t.y);
}

/// The share of the interval of this centre and length that lies in [0, end].
double share_within(double centre, double length, double end) {
    return std::max(std::min(centre + length / 2, end) - std::max(centre - length / 2, 0.0), 0.0) / length;
}

double channel_of(glm::dvec4 colour, int channel, int channels, ChannelOrder order) {
    if (channels == 1) return glm::dot(glm::dvec3(colour), glm::dvec3(0.299, 0.587, 0.114));
    return colour[order == ChannelOrder::bgr && channel < 3 ? 2 - channel : channel];
}

} // namespace

CropFrame crop_frame(const Box& box, double angle, const TensorShape& batch, const CropsDesc& desc) {
    glm::dvec2 spacing = glm::dvec2(box.w, box.h) * (1 + 2.0 * desc.margin) / glm::dvec2(batch.w, batch.h);
    if (desc.fit == CropFit::square) spacing = glm::dvec2(std::max(spacing.x, spacing.y));
    const glm::dvec2 right = spacing.x * glm::dvec2(std::cos(angle), std::sin(angle));
    const glm::dvec2 down = spacing.y * glm::dvec2(-std::sin(angle), std::cos(angle));
    const glm::dvec2 centre(box.x + box.w / 2.0, box.y + box.h / 2.0);
    return {centre - batch.w / 2.0 * right - batch.h / 2.0 * down, right, down};
}

std::vector<double> crop_values(const Colours& colour, glm::ivec2 size, const CropFrame& frame,
                                const TensorShape& batch, const CropsDesc& desc) {
    const glm::dvec2 cells = glm::clamp(glm::dvec2(glm::length(frame.right), glm::length(frame.down)), 1.0,
                                        desc.filter == ImageFilter::area ? k_most_cells : 1.0);
    const int pixels = batch.w * batch.h;
    std::vector<double> values(static_cast<std::size_t>(batch.c) * pixels);
    for (int pixel = 0; pixel < pixels; ++pixel) {
        const glm::ivec2 corner(pixel % batch.w, pixel / batch.w);
        for (int v = 0; v < cells.y; ++v) {
            for (int u = 0; u < cells.x; ++u) {
                const glm::dvec2 from = glm::dvec2(u, v) / cells, to = glm::min(glm::dvec2(u + 1, v + 1) / cells, 1.0);
                const glm::dvec2 middle = glm::dvec2(corner) + (from + to) / 2.0;
                const glm::dvec2 at = frame.origin + middle.x * frame.right + middle.y * frame.down;
                const glm::dvec2 extent =
                    glm::min(glm::abs(frame.right) * (to.x - from.x) + glm::abs(frame.down) * (to.y - from.y), 1.0);
                const double inside = share_within(at.x, extent.x, size.x) * share_within(at.y, extent.y, size.y);
                const glm::dvec4 seen = bilinear_colour(colour, size, at);
                for (int c = 0; c < batch.c; ++c) {
                    const double value =
                        inside * channel_of(seen, c, batch.c, desc.order) + (1 - inside) * desc.fill[c];
                    values[c * pixels + pixel] +=
                        (to.x - from.x) * (to.y - from.y) * (value - desc.mean[c]) * desc.scale[c];
                }
            }
        }
    }
    return values;
}

} // namespace reference
