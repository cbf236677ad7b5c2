#include "reference/tile_trials.h"

#include "reference/layer_cases.h"

#include <algorithm>
#include <cmath>
#include <iomanip>
#include <set>
#include <sstream>
#include <stdexcept>
#include <tuple>

namespace reference {

using namespace fn::gfx;
using detail::ConvTile;
using detail::Prices;

namespace {

/// Gives `visit` each number of a trial's name, in order.
template <class Trial, class Kernel, class Visit>
void visit_name(Trial& t, Kernel& kernel, const Visit& visit) {
    const auto each = [&](auto&... numbers) { (visit(numbers), ...); };
    each(t.limits.processors, t.limits.shared_bytes, t.limits.half_arithmetic);
    each(t.layer.kind, t.layer.inputs, t.layer.outputs, t.layer.side, t.layer.kernel, t.layer.stride, t.layer.half);
    each(kernel, t.tile.lanes, t.tile.rows, t.tile.slice_lanes, t.tile.slices, t.tile.split, t.tile.chunk, t.tile.stage,
         t.tile.patch.x, t.tile.patch.y);
}

/// Calls `visit` with the trials of each layer, and its problem.
template <class Visit>
void for_each_layer(std::span<const TileTrial> trials, const Visit& visit) {
    for (auto first = trials.begin(); first != trials.end();) {
        const auto end = std::find_if(first, trials.end(), [&](const TileTrial& t) { return t.layer != first->layer; });
        visit(std::span(first, end), first->layer.problem());
        first = end;
    }
}

double misfit(std::span<const TileTrial> trials, const Prices& prices, const Prices& start) {
    // A price that few trials bear on stays near where it was: doubling it costs as much as one trial that is 15% off.
    constexpr double k_stiffness = 0.04;
    double sum = 0;
    for (std::size_t i = 0; i < prices.values.size(); ++i)
        sum += k_stiffness * std::pow(std::log(prices.values[i] / start.values[i]), 2);
    for_each_layer(trials, [&](std::span<const TileTrial> layer, const detail::ConvProblem& problem) {
        const double best = std::ranges::min(layer, {}, &TileTrial::microseconds).microseconds;
        for (const TileTrial& t : layer) {
            const double error = std::log(detail::estimate_time(t.limits, problem, t.tile, prices) / t.microseconds);
            // Of a slow tile it is enough to know that it is slow.
            sum += error * error * (error > 0 ? best / t.microseconds : 1);
        }
    });
    return sum;
}

} // namespace

std::vector<ConvDesc> TrialLayer::convolutions() const {
    if (kind == depthwise_first) return {square_conv(inputs, kernel, stride, inputs), square_conv(outputs, 1)};
    if (kind == depthwise_last) return {square_conv(outputs, 1), square_conv(outputs, kernel, stride, outputs)};
    return {square_conv(outputs, kernel, stride)};
}

detail::ConvProblem TrialLayer::problem() const {
    const std::vector<ConvDesc> descs = convolutions();
    const detail::ConvGeometry first = detail::conv_geometry({1, inputs, side, side}, descs[0]);
    if (descs.size() == 2) return {detail::conv_geometry(first.output, descs[1]), first, 1, half};
    return {first, {}, 1, half, kind == after_norm ? std::optional(1e-6f) : std::nullopt};
}

TrialLayer seeded_layer(int seed) {
    Random random(seed);
    const auto any = [&](std::initializer_list<int> of) {
        return of.begin()[random.integer(0, static_cast<int>(of.size()) - 1)];
    };
    const auto channels = [&] { return any({16, 24, 32, 48, 64, 80, 96, 128, 192, 256, 384, 512, 768, 1024, 1536}); };
    for (;;) {
        TrialLayer layer{any({0, 0, 0, 0, 0, 1, 2, 3}), channels(), channels(),
                         any({7, 10, 14, 20, 28, 40, 56, 80, 112, 160})};
        layer.half = seed % 2 == 1;
        if (layer.kind != TrialLayer::after_norm)
            layer.kernel = layer.kind == TrialLayer::single ? any({1, 3}) : any({3, 3, 5});
        if (layer.kernel > 1) layer.stride = any({1, 1, 2});
        const double taps = layer.kind == TrialLayer::single ? layer.kernel * layer.kernel : 1;
        const double products = taps * layer.inputs * layer.outputs * std::pow(layer.side / layer.stride, 2);
        const bool is_usual = std::max(layer.inputs, layer.outputs) <= 6 * std::min(layer.inputs, layer.outputs);
        if (is_usual && products >= 2e6 && products <= 1e9) return layer;
    }
}

std::vector<ConvTile> tiles_to_try(const Limits& limits, const TrialLayer& layer) {
    constexpr std::size_t k_favourites = 6, k_most = 20;
    const detail::ConvProblem problem = layer.problem();
    std::vector<ConvTile> all = detail::candidate_tiles(limits, problem), tiles;
    std::ranges::stable_sort(all, {},
                             [&](const ConvTile& tile) { return detail::estimate_time(limits, problem, tile); });
    std::set<std::tuple<detail::ConvKernel, int, int, int, bool>> kinds;
    for (const ConvTile& tile : all) {
        const bool is_new = kinds
                                .emplace(tile.kernel, tile.rows, tile.slices, (tile.threads() - 1) / 128,
                                         detail::tile_shared_bytes(problem, tile) > limits.shared_bytes / 2)
                                .second;
        if (tiles.size() < (is_new ? k_most : k_favourites)) tiles.push_back(tile);
    }
    return tiles;
}

std::string trial_name(const TileTrial& trial) {
    std::string name = "tile";
    const auto kernel = static_cast<int>(trial.tile.kernel);
    visit_name(trial, kernel, [&](std::int64_t number) { name += " " + std::to_string(number); });
    return name;
}

std::vector<TileTrial> read_trials(std::istream& csv) {
    std::vector<TileTrial> trials;
    for (std::string line; std::getline(csv, line);) {
        if (line.starts_with("row,")) continue;
        std::istringstream fields(line);
        std::string name, who, word;
        char comma = 0;
        TileTrial& trial = trials.emplace_back();
        fields >> std::quoted(name) >> comma >> std::quoted(who) >> comma >> trial.microseconds;
        std::istringstream numbers(name);
        numbers >> word;
        int kernel = 0;
        visit_name(trial, kernel, [&](auto& number) { numbers >> number; });
        trial.tile.kernel = static_cast<detail::ConvKernel>(kernel);
        trial.tile.half = trial.layer.half;
        if (!fields || trial.microseconds <= 0 || trial_name(trial) != name)
            throw std::runtime_error("this is not the time of a tile: " + line);
    }
    return trials;
}

// The model has minima and roundings, so no gradient: each price in turn moves by a factor that shrinks.
Prices fit_prices(std::span<const TileTrial> trials, const Prices& start) {
    constexpr int k_scales = 6, k_most_sweeps = 8;
    Prices best = start;
    double least = misfit(trials, best, start);
    for (int scale = 0; scale < k_scales; ++scale) {
        const double factor = std::exp(0.4 / (1 << scale));
        for (int sweep = 0; sweep < k_most_sweeps; ++sweep) {
            const double before = least;
            for (std::size_t move = 0; move < 2 * best.values.size(); ++move) {
                Prices tried = best;
                tried.values[move / 2] *= move % 2 == 0 ? factor : 1 / factor;
                if (const double loss = misfit(trials, tried, start); loss < least) least = loss, best = tried;
            }
            if (least == before) break;
        }
    }
    return best;
}

double mean_regret(std::span<const TileTrial> trials, const Prices& prices) {
    double sum = 0;
    int layers = 0;
    for_each_layer(trials, [&](std::span<const TileTrial> layer, const detail::ConvProblem& problem) {
        const auto estimate = [&](const TileTrial& t) {
            return detail::estimate_time(t.limits, problem, t.tile, prices);
        };
        sum += std::log(std::ranges::min(layer, {}, estimate).microseconds /
                        std::ranges::min(layer, {}, &TileTrial::microseconds).microseconds);
        ++layers;
    });
    return std::exp(sum / layers);
}

} // namespace reference
