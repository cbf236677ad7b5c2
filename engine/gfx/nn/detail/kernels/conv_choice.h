// Which kernel and tile run a convolution: a rule on the shape and the device's limits. No GL call.
#pragma once

#include "gfx/nn/detail/kernels/conv_prices.h"
#include "gfx/nn/detail/kernels/conv_tiles.h"

#include <vector>

namespace fn::gfx::detail {

/// Every tile worth a look on a GPU that runs the problem within the limits. None for a pair that cannot fuse.
std::vector<ConvTile> candidate_tiles(const Limits& limits, const ConvProblem& problem);

/// A model of a GPU's time for the dispatch and the barrier after it, in microseconds.
double estimate_time(const Limits& limits, const ConvProblem& problem, const ConvTile& tile,
                     const Prices& prices = k_prices);

/// On a GPU, the candidate with the least estimate. On a software renderer, one of a few register tiles.
ConvTile choose_tile(const Limits& limits, const ConvProblem& problem);

bool fusing_wins(const Limits& limits, const ConvProblem& pair);

} // namespace fn::gfx::detail
