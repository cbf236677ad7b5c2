#include "gfx/nn/detail/plan/arena.h"

#include <algorithm>
#include <map>
#include <numeric>

namespace fn::gfx::detail {

Arena allocate_arena(std::span<const Lifetime> lifetimes, std::int64_t page_size) {
    std::vector<std::size_t> order(lifetimes.size());
    std::iota(order.begin(), order.end(), 0);
    const auto precedence = [&](std::size_t index) { return std::pair(lifetimes[index].leads, lifetimes[index].size); };
    std::stable_sort(order.begin(), order.end(), [&](auto a, auto b) { return precedence(a) > precedence(b); });

    Arena arena;
    arena.places.resize(lifetimes.size());
    std::multimap<std::int64_t, Lifetime> placed; // By address, with the pages end to end.
    std::map<int, std::int64_t> changes;
    for (const std::size_t index : order) {
        const Lifetime& tensor = lifetimes[index];
        std::int64_t at = 0;
        for (const auto& [start, other] : placed) {
            if (other.last < tensor.first || other.first > tensor.last) continue;
            if (at + tensor.size <= start) break;
            at = std::max(at, (start + other.size + k_arena_alignment - 1) / k_arena_alignment * k_arena_alignment);
            if (at % page_size + tensor.size > page_size) at += page_size - at % page_size;
        }
        placed.emplace(at, tensor);
        const auto page = static_cast<std::size_t>(at / page_size);
        arena.places[index] = {static_cast<int>(page), at % page_size};
        arena.pages.resize(std::max(arena.pages.size(), page + 1));
        arena.pages[page] = std::max(arena.pages[page], at % page_size + tensor.size);
        changes[tensor.first] += tensor.size;
        changes[tensor.last + 1] -= tensor.size;
    }
    std::int64_t live = 0;
    for (const auto& [level, change] : changes) arena.live = std::max(arena.live, live += change);
    return arena;
}

} // namespace fn::gfx::detail
