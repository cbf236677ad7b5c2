#include "reference/siamese.h"

#include "reference/dcf.h"

#include <glm/common.hpp>
#include <glm/exponential.hpp>

#include <algorithm>
#include <cmath>
#include <numbers>

namespace reference::siamese {

using fn::gfx::detail::SiameseLayout;

double k(const char* name) {
    return dcf::setting(name, "learned/siamese/settings.glsl");
}

namespace {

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

Place towards(const Place& from, const Place& to, double place_rate, double size_rate) {
    return {glm::mix(from.centre, to.centre, place_rate),
            from.sides * glm::pow(to.sides / from.sides, glm::dvec2(size_rate))};
}

double rigidity(const Moved& track, const Place& seen, const Place& box) {
    const double accord =
        std::lerp(track.accord, overlap(seen, track.filter), std::max(0.02, 1.0 / (track.sights + 1)));
    const double change = (std::abs(track.grown.x) + std::abs(track.grown.y)) / k("rigid_change");
    return std::exp(-change * change) * glm::smoothstep(-0.15, 0.15, accord - k("accord")) *
           glm::smoothstep(0.25, 0.55, overlap(box, track.filter));
}

} // namespace

glm::dvec2 template_window(const SiameseLayout& layout, glm::dvec2 sides) {
    return layout.square ? glm::dvec2(padded_side(layout, sides)) : sides + 2.0 * layout.margin * sides;
}

Place expected_place(const Moved& track, double lost_below) {
    const double share = track.lost ? 1 : std::lerp(k("doubted_shift"), 1.0, trust_in(track, lost_below));
    return {track.last.centre + share * (track.searched - track.lent.centre) + track.wander * track.last.sides,
            track.last.sides * glm::pow(track.filter.sides / track.lent.sides, glm::dvec2(share * k("filter_growth")))};
}

Decision decide(const SiameseLayout& layout, const Moved& track, std::span<const double> logits,
                std::span<const float> distances, double lost_below) {
    const double trust = trust_in(track, lost_below);
    const Place expected = expected_place(track, lost_below);
    const std::vector<Cell> cells = read_cells(layout, expected, trust, logits, distances);
    const Cell& best = cells[0];
    const Place seen = voted(cells);
    const bool filter_found = track.filter_score >= lost_below, on_object = overlap(seen, expected) > 0.4;

    const double sure = std::clamp(best.logit / k("sure_logit"), 0.0, 1.0);
    const double witness = filter_found ? glm::smoothstep(0.0, k("witness"), track.filter_score) : 0;
    const double leap = glm::smoothstep(-3.0, 3.0, best.logit - k("leap_logit") - k("veto") * witness);
    const double heard = std::lerp(leap, 1.0, glm::smoothstep(0.0, k("agreement"), overlap(seen, expected)));
    const double say = heard * best.chance;
    const glm::dvec2 cell =
        template_window(layout, expected.sides) * (1.0 * layout.search_scale * layout.stride / layout.search_side);

    Decision decision{
        .box = track.last, .found_cells = (seen.centre - expected.centre) / cell, .lead = best.merit - cells[1].merit};
    decision.score = std::lerp(track.filter_score, heard * sure, k("network_say")) / (track.lost ? 1.5 : 1);
    decision.found = decision.score >= lost_below;
    if (!decision.found) {
        decision.wander = track.wander + k("wander_rate") * say * (seen.centre - expected.centre) / track.last.sides;
        return decision;
    }
    if (!on_object && best.logit < 10) decision.score = std::min(decision.score, 0.5);
    decision.learns = on_object && best.logit > k("learn_logit");
    const Place box = towards(expected, seen, say * k("place_rate"),
                              say * best.penalty * std::lerp(k("size_alone"), k("size_trusted"), trust));
    const double rigid = filter_found ? rigidity(track, seen, box) : 0;
    decision.box = towards(box, track.filter, rigid * k("rigid_place"), rigid * k("rigid_size"));
    return decision;
}

std::vector<double> features_at(std::span<const double> search, int side, glm::dvec2 cells) {
    const int wide = static_cast<int>(std::lround(std::sqrt(search.size())));
    const glm::dvec2 corner = glm::clamp(0.5 * (wide - side) + cells, 0.0, 1.0 * (wide - side));
    std::vector<double> features(static_cast<std::size_t>(side) * side);
    for (int to = 0; to < side * side; ++to) {
        for (int from = 0; from < wide * wide; ++from) {
            const glm::dvec2 away =
                corner + glm::dvec2(glm::ivec2(to % side, to / side) - glm::ivec2(from % wide, from / wide));
            const glm::dvec2 weights = glm::max(1.0 - glm::abs(away), 0.0);
            features[to] += weights.x * weights.y * search[from];
        }
    }
    return features;
}

} // namespace reference::siamese
