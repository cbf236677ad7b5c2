// What each ElementType can hold.
#pragma once

#include "gfx/nn/graph.h"

#include <optional>

namespace fn::gfx::detail {

constexpr bool is_float(ElementType type) {
    return type == ElementType::float32 || type == ElementType::float16;
}

struct IntegerRange {
    double low, high;
};

/// Of the types of 8 and 16 bits, whose every value a float holds.
constexpr std::optional<IntegerRange> narrow_range(ElementType type) {
    switch (type) {
    case ElementType::uint8: return IntegerRange{0, 255};
    case ElementType::int8: return IntegerRange{-128, 127};
    case ElementType::uint16: return IntegerRange{0, 65535};
    case ElementType::int16: return IntegerRange{-32768, 32767};
    default: return {};
    }
}

/// The nearest half float, with ties to even.
FNGFX_EXPORT double round_to_half(double value);

} // namespace fn::gfx::detail
