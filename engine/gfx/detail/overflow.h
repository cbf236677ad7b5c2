// How a network in half precision tells its owner that a half has overflowed. Trackers own networks without knowing
// `nn`.
#pragma once

#include <cstdint>

namespace fn::gfx::detail {

/// The Overflow block of shaders/nn/generated.glsl. Each word is 1 or 0.
struct OverflowWords {
    std::uint32_t last_run, ever, this_run;
};

} // namespace fn::gfx::detail
