// Timings of convolutions with many tiles each, and the fit of the cost model's prices to them.
#pragma once

#include "gfx/nn/detail/kernels/conv_choice.h"

#include <iosfwd>

namespace reference {

/// A convolution of a square picture, or a pair of a depthwise and a 1x1 one.
struct TrialLayer {
    enum Kind : std::uint8_t { single, depthwise_first, depthwise_last, after_norm };

    int kind = single;
    int inputs = 1, outputs = 1, side = 1;
    int kernel = 1, stride = 1; ///< In a pair, the depthwise one's.
    bool half = false;

    /// One or two, with no weights.
    [[nodiscard]] std::vector<fn::gfx::ConvDesc> convolutions() const;
    [[nodiscard]] fn::gfx::detail::ConvProblem problem() const;
    friend bool operator==(const TrialLayer&, const TrialLayer&) = default;
};

/// With the sizes of real-time networks, and from no one model.
TrialLayer seeded_layer(int seed);

/// The model's own favourites, as their order matters most, and then its best of each other kind: of each
/// kernel, register tile and size of group.
std::vector<fn::gfx::detail::ConvTile> tiles_to_try(const fn::gfx::Limits& limits, const TrialLayer& layer);

struct TileTrial {
    fn::gfx::Limits limits; ///< Only `processors`, `shared_bytes` and `half_arithmetic` are kept in text.
    TrialLayer layer;
    fn::gfx::detail::ConvTile tile;
    double microseconds = 0;
};

/// All but the time, as whole numbers with spaces between them.
std::string trial_name(const TileTrial& trial);
/// Reads what `fngfx-bench tiles` printed. Throws on a row of another kind.
std::vector<TileTrial> read_trials(std::istream& csv);

/// Those that make the estimates nearest to the times, found from `start`. The trials of a layer are consecutive.
fn::gfx::detail::Prices fit_prices(std::span<const TileTrial> trials, const fn::gfx::detail::Prices& start);
/// The time of the tile that the prices choose over that of the best: the geometric mean over the layers.
double mean_regret(std::span<const TileTrial> trials, const fn::gfx::detail::Prices& prices);

} // namespace reference
