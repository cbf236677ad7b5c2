#include "reference/siamese.h"

#include "reference/dcf.h"

#include <glm/common.hpp>
#include <glm/exponential.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace reference::siamese {

using fn::gfx::detail::SiameseLayout;

namespace {

double k(const char* name) {
    return dcf::setting(name, "learned/siamese/settings.glsl");
}

double overlap(const Place& a, const Place& b) {
    const glm::dvec2 both = glm::max(glm::min(a.centre + a.sides / 2.0, b.centre + b.sides / 2.0) -
                                         glm::max(a.centre - a.sides / 2.0, b.centre - b.sides / 2.0),
                                     0.0);
    return both.x * both.y / (a.sides.x * a.sides.y + b.sides.x * b.sides.y - both.x * both.y);
}

double padded_side(const SiameseLayout& layout, glm::dvec2 sides) {
    const double pad = layout.margin * (sides.x + sides.y);
    return std::sqrt((sides.x + pad) * (sides.y + pad));
}

double trust_in(const Moved& track, double lost_below) {
    return track.filter_score < lost_below ? 0 : glm::smoothstep(0.0, k("full_trust"), track.filter_score);
}

struct Cell {
    Place box;
    double logit = 0, chance = 0, penalty = 0, merit = 0;
};

std::vector<Cell> read_cells(const SiameseLayout& layout, const Place& expected, double trust,
                             std::span<const double> logits, std::span<const float> distances) {
    const int count = static_cast<int>(logits.size()), side = static_cast<int>(std::lround(std::sqrt(count))),
              middle = side / 2;
    const glm::dvec2 pixel =
        template_window(layout, expected.sides) * double{layout.search_scale} / static_cast<double>(layout.search_side);
    const auto change = [](double ratio) { return std::max(ratio, 1 / ratio); };
    const auto hann = [&](int steps) { return std::pow(std::cos(std::numbers::pi / 2 * steps / middle), 2); };
    std::vector<Cell> cells(count);
    for (int i = 0; i < count; ++i) {
        const glm::ivec2 steps = glm::ivec2(i % side, i / side) - middle;
        const glm::dvec2 before(distances[i], distances[count + i]),
            after(distances[2 * count + i], distances[3 * count + i]);
        Cell& cell = cells[i];
        cell.box = {expected.centre + (glm::dvec2(steps) * double{layout.stride} + (after - before) / 2.0) * pixel,
                    (before + after) * pixel};
        cell.logit = logits[i];
        cell.chance = 1 / (1 + std::exp(-cell.logit / k("temperature")));
        const glm::dvec2 growth = cell.box.sides / expected.sides;
        const double changes = change(padded_side(layout, cell.box.sides) / padded_side(layout, expected.sides)) *
                               change(growth.x / growth.y);
        cell.penalty = std::exp(-k("change_penalty") * (changes - 1));
        const double near = std::lerp(hann(steps.x) * hann(steps.y), overlap(cell.box, expected), k("overlap_prior"));
        cell.merit =
            std::lerp(cell.chance * cell.penalty, near, std::lerp(k("prior_alone"), k("prior_trusted"), trust));
    }
    std::ranges::stable_sort(cells, std::greater(), &Cell::merit);
    return cells;
}

Place voted(const std::vector<Cell>& cells) {
    Place sum;
    double total = 0;
    for (const Cell& cell : cells) {
        const double weight = cell.chance * std::max(overlap(cell.box, cells[0].box) - 0.7, 0.0);
        sum = {sum.centre + weight * cell.box.centre, sum.sides + weight * cell.box.sides};
        total += weight;
    }
    return {sum.centre / total, sum.sides / total};
}

Place without_bias(const Place& seen, const Place& expected, const Moved& track, double trust) {
    glm::dvec4 bias = track.bias * (1 - k("bias_fade"));
    if (track.first_step && overlap(seen, expected) > 0.4)
        bias = k("bias_share") * trust *
               glm::dvec4(glm::clamp((expected.centre - seen.centre) / seen.sides, -0.25, 0.25),
                          glm::clamp(glm::log(expected.sides / seen.sides), -0.5, 0.5));
    return {seen.centre + glm::dvec2(bias) * seen.sides, seen.sides * glm::exp(glm::dvec2(bias.z, bias.w))};
}

} // namespace

glm::dvec2 template_window(const SiameseLayout& layout, glm::dvec2 sides) {
    return layout.square ? glm::dvec2(padded_side(layout, sides)) : sides + 2.0 * layout.margin * sides;
}

Place expected_place(const Moved& track, double lost_below) {
    const double share = track.lost ? 1 : std::lerp(k("doubted_shift"), 1.0, trust_in(track, lost_below));
    return {track.last.centre + share * (track.searched - track.lent.centre),
            track.last.sides * glm::pow(track.filter.sides / track.lent.sides, glm::dvec2(share * k("filter_growth")))};
}

Decision decide(const SiameseLayout& layout, const Moved& track, std::span<const double> logits,
                std::span<const float> distances, double lost_below) {
    const double trust = trust_in(track, lost_below);
    const Place expected = expected_place(track, lost_below);
    const std::vector<Cell> cells = read_cells(layout, expected, trust, logits, distances);
    const Cell& best = cells[0];
    const Place seen = without_bias(voted(cells), expected, track, trust);

    const double sure = std::clamp(best.logit / k("sure_logit"), 0.0, 1.0);
    const double leap = std::pow(std::max(sure, 1e-6), k("leap_power")) * (1 - k("veto") * trust);
    const double heard = std::lerp(leap, 1.0, glm::smoothstep(0.0, k("agreement"), overlap(seen, expected)));
    double score = std::lerp(track.filter_score, heard * sure, k("network_say")) / (track.lost ? 1.5 : 1);
    const double lead = best.merit - cells[1].merit;
    if (score < lost_below) return {track.last, score, false, lead};

    if (overlap(seen, expected) < 0.4 && best.logit < 10) score = std::min(score, 0.5);
    const double say = heard * best.chance;
    const double place_rate = say * std::lerp(k("place_alone"), k("place_trusted"), trust);
    const double size_rate = say * best.penalty * std::lerp(k("size_alone"), k("size_trusted"), trust);
    return {{glm::mix(expected.centre, seen.centre, place_rate),
             expected.sides * glm::pow(seen.sides / expected.sides, glm::dvec2(size_rate))},
            score,
            true,
            lead};
}

} // namespace reference::siamese
