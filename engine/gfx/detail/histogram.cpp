#include "gfx/detail/histogram.h"

#include <cmath>

namespace fn::gfx::detail {

void require_histogram_range(float min, float max) {
    require(std::isfinite(min) && std::isfinite(max) && min < max, "the range ", min, " to ", max,
            " must be finite, with min below max");
}

bool slots_fit(const Gpu& gpu, int slots) {
    constexpr std::size_t k_other_shared_bytes = 16;
    return sizeof(std::uint32_t) * slots + k_other_shared_bytes <= gpu.limits().shared_bytes;
}

} // namespace fn::gfx::detail
