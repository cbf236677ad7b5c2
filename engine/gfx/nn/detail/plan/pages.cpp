#include "gfx/nn/detail/plan/pages.h"

#include "gfx/detail/gpu.h"

#include <algorithm>

namespace fn::gfx::detail {
namespace {

struct Activations {
    std::vector<ValueId> values;
    std::vector<Lifetime> lifetimes;

    void add(ValueId value, const Lifetime& lifetime) {
        values.push_back(value);
        lifetimes.push_back(lifetime);
    }
};

/// Adds an arena's pages as those of floats or of halves, with the values of that kind in them.
void add_pages(Plan& plan, std::span<const ValueId> values, const Arena& arena, std::int64_t page_size, bool half) {
    const auto first_page = static_cast<int>(plan.page_vectors.size());
    if (half) plan.first_half_page = first_page;
    for (std::size_t i = 0; i < values.size(); ++i) {
        const Placement placement = plan.placement(values[i]);
        const auto [page, offset] = arena.places[i];
        if (placement.half == half)
            plan.placements[values[i]] = {placement.sliced, first_page + page, offset * (half ? 2 : 1), half};
    }
    // Each item starts on a cache line too, where there is room.
    for (const std::int64_t vectors : arena.pages)
        plan.page_vectors.push_back(plan.items() > 1 ? std::min(round_up(vectors, k_arena_alignment), page_size)
                                                     : vectors);
}

} // namespace

void place_activations(Plan& plan, const std::map<ValueId, Lifetime>& lifetimes, std::size_t block_bytes) {
    const auto page_size = static_cast<std::int64_t>(block_bytes / 16) / plan.items();
    Activations floats, halves;
    for (const auto& [value, lifetime] : lifetimes) (plan.placement(value).half ? halves : floats).add(value, lifetime);

    // A detector's halves are largest in its first layers and its floats in its head, so they do well to share memory.
    if (!floats.values.empty() && !halves.values.empty()) {
        Activations all = halves;
        // The step that stores the first slice of a page of halves forgets the last run's overflow: nn/generated.glsl.
        std::ranges::max_element(all.lifetimes, {}, &Lifetime::size)->leads = true;
        for (const ValueId value : floats.values) all.add(value, lifetimes.at(value));
        // Over several buffers, a step might read both kinds from each, and run out of bindings.
        if (const Arena arena = allocate_arena(all.lifetimes, page_size); arena.pages.size() == 1) {
            for (const bool half : {false, true}) add_pages(plan, all.values, arena, page_size, half);
            plan.shares_buffer = true;
            plan.live_vectors = arena.live;
            return;
        }
    }
    for (const Activations* kind : {&floats, &halves}) {
        const Arena arena = allocate_arena(kind->lifetimes, page_size);
        add_pages(plan, kind->values, arena, page_size, kind == &halves);
        plan.live_vectors += arena.live;
    }
}

} // namespace fn::gfx::detail
