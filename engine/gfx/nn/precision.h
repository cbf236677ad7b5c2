// How a network keeps its numbers. docs/precision.md says what each costs in time, memory and error.
#pragma once

#include <cstdint>

namespace fn::gfx {

enum class Precision : std::uint8_t {
    fp32,
    /// Weights and activations are halves, on any device. Inputs and outputs are still floats, and so is whatever needs
    /// their range. A half holds up to 65,504: a result says if one overflowed.
    fp16,
};

} // namespace fn::gfx
