// Lays a plan's activations out in pages.
#pragma once

#include "gfx/nn/detail/plan/arena.h"
#include "gfx/nn/detail/plan/plan.h"

#include <map>

namespace fn::gfx::detail {

/// Adds the pages, and gives each of these values its page and offset. Its placement must say whether it is of halves.
void place_activations(Plan& plan, const std::map<ValueId, Lifetime>& lifetimes, std::size_t block_bytes);

} // namespace fn::gfx::detail
