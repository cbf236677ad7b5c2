// Decides which values of a graph are stored, which dispatch computes each, and where they lie. It makes no GL call.
//
// A small network's time goes into the wait between dependent dispatches, so as little is stored as pays: a step is
// one kernel, with the views and element-wise work before it computed as it loads, and those after it as it stores.
#pragma once

#include "gfx/nn/detail/plan/expression.h"

namespace fn::gfx::detail {

constexpr std::size_t k_max_steps = 1 << 13;

struct PlanDesc {
    bool fuse = true;
    std::size_t block_bytes = 0; ///< The most that a page may hold.
    /// Whether two convolutions, the first on this input, are better run as one kernel.
    std::function<bool(const TensorShape&, const ConvOp&, const ConvOp&)> pairs;
    int max_items = 0; ///< NetworkDesc's.
    bool half = false; ///< Precision::fp16.
};

/// A node with a kernel of its own, and the value that follows from it element by element.
struct Stage {
    ValueId kernel;
    ValueId result;
};

/// The work that gives one stored value.
struct Job {
    ValueId value;
    std::vector<Stage> stages; ///< None for views and element-wise work alone; two for a pair of convolutions.
    int level = 0;             ///< It reads only what jobs of lower levels store.
    bool is_gate = false;      ///< Its two or three stages are those of kernels/gate_step.h.
};

/// The share of a job that one dispatch does. The channels are set only where grouping.h may join or split jobs.
struct Part {
    Job job;
    int first_channel = 0;
    int channels = 0;

    [[nodiscard]] int slices() const { return (channels + 3) / 4; }
};

/// One dispatch.
struct PlanStep {
    std::vector<Part> parts;

    [[nodiscard]] const Job& job() const { return parts[0].job; }
    [[nodiscard]] int level() const { return job().level; }
};

/// Pages are buffers: first one for each input, then the outputs', then the activations': those of floats, and from
/// `first_half_page` those of halves.
///
/// A plan is for one item. With `max_items`, each page but the outputs' holds its contents that many times over, and
/// each dispatch runs for the items in use along y. So no graph needs to know about items.
struct Plan {
    std::vector<Node> nodes;
    Placements placements;
    std::vector<PlanStep> steps; ///< By level.
    int output_page = 0;
    int first_half_page = 0;
    bool shares_buffer = false; ///< There is one page of floats and one of halves, and they are the same buffer.
    int max_items = 0;
    bool half = false; ///< PlanDesc's.
    /// Of each page, the vec4 of one item. The outputs' page has each output for all items in turn, and counts as one.
    std::vector<std::int64_t> page_vectors;
    std::vector<OutputRange> item_outputs; ///< Within the last node.
    std::vector<OutputRange> outputs;      ///< Within their page.
    std::int64_t live_vectors = 0;         ///< The most activations that are needed at one level.

    int items() const { return max_items > 0 ? max_items : 1; }
    const Placement& placement(ValueId value) const;
    /// The room that a stored value takes, in vec4.
    std::int64_t vectors(ValueId value) const;
    /// How many slices of a page lie in the room of a vec4.
    int slices_per_vector(int page) const { return page >= first_half_page ? 2 : 1; }
};

Plan make_plan(const GraphData& graph, const PlanDesc& desc);

} // namespace fn::gfx::detail
