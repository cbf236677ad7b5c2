// From colours to the edges of the object.
#include "reference/dcf.h"

#include <algorithm>
#include <cmath>

namespace reference::dcf {

namespace {

/// How far each sample is the object's.
std::vector<double> object_mask(const Grid& grid, const Colours& colours) {
    constexpr int side = Grid::k_side;
    const double level = setting("mask_level"), slope = setting("mask_slope"), softness = setting("mask_softness");
    std::vector<double> mask;
    for (int y = 0; y < side; ++y) {
        for (int x = 0; x < side; ++x) {
            double mean = 0;
            for (int i = 0; i < 9; ++i) {
                const auto colour = grid.colours[std::clamp(y + i / 3 - 1, 0, side - 1) * side +
                                                 std::clamp(x + i % 3 - 1, 0, side - 1)];
                mean += colour ? colours.object_chance(*colour) / 9 : 0;
            }
            const glm::dvec2 place = grid.place(x, y);
            const double out = std::min(std::max(std::abs(place.x), std::abs(place.y)), 1.5);
            mask.push_back(std::clamp(0.5 + (mean - level - slope * (out - 1)) / softness, 0.0, 1.0));
        }
    }
    return mask;
}

/// The object's share of the box's breadth in each line of one side, from the centre out.
std::vector<double> side_profile(const Grid& grid, const std::vector<double>& mask, int side) {
    constexpr int half = Grid::k_side / 2;
    const int axis = side % 2;
    const double pitch = grid.extent[1 - axis] / half;
    std::vector<double> profile(half);
    for (int i = 0; i < half; ++i) {
        const int line = side < 2 ? half - 1 - i : half + i;
        for (int j = 0; j < Grid::k_side; ++j) {
            const double in_box = std::min((j + 1 - half) * pitch, 1.0) - std::max((j - half) * pitch, -1.0);
            profile[i] +=
                std::max(in_box, 0.0) / 2 * mask[axis == 0 ? j * Grid::k_side + line : line * Grid::k_side + j];
        }
    }
    return profile;
}

double expected_edge(const std::vector<double>& profile, double pitch) {
    const int inside = static_cast<int>(std::ceil(1 / pitch - 0.5));
    double fill = 0, evidence = 0, weight = 0, moment = 0;
    for (int i = 0; i < inside; ++i) fill += profile[i] / inside;
    const double enough = setting("edge_fill") * std::max(fill, 0.1);
    for (int i = 0; i < std::ssize(profile); ++i) {
        const double edge = (i + 1) * pitch - 1;
        evidence += setting("edge_evidence") * pitch * (std::min(profile[i] / enough, 1.0) - 0.5);
        const double belief = std::exp(evidence - std::pow(edge / setting("edge_reach"), 2) / 2);
        weight += belief;
        moment += belief * edge;
    }
    return moment / weight;
}

} // namespace

glm::dvec4 outline(const Pyramid& frame, const fn::gfx::Box& box) {
    const Grid grid(frame, box);
    const std::vector<double> mask = object_mask(grid, Colours(frame, box));
    glm::dvec4 edges(0);
    for (int side = 0; side < 4; ++side)
        edges[side] = expected_edge(side_profile(grid, mask, side), grid.extent[side % 2] * 2 / Grid::k_side);
    return edges;
}

} // namespace reference::dcf
