// Shares memory among tensors that are never needed at the same time.
#pragma once

#include <cstdint>
#include <span>
#include <vector>

namespace fn::gfx::detail {

/// In vec4: a cache line.
constexpr std::int64_t k_arena_alignment = 8;

/// A tensor that is needed from level `first` to level `last`, both included. Sizes here are in vec4.
struct Lifetime {
    std::int64_t size;
    int first;
    int last;
    bool leads = false; ///< It must lie at the start of the first page. At most one does.
};

struct Arena {
    struct Place {
        int page;
        std::int64_t offset;
    };

    std::vector<Place> places; ///< In the order of the lifetimes.
    std::vector<std::int64_t> pages;
    std::int64_t live = 0; ///< The largest sum of sizes at one level: no arena could be smaller.
};

/// Largest first, each at the lowest place that is free for its whole life. No size is above `page_size`.
Arena allocate_arena(std::span<const Lifetime> lifetimes, std::int64_t page_size);

} // namespace fn::gfx::detail
