#include "gfx/nn/detail/plan/plan.h"

#include "gfx/detail/gpu.h"
#include "gfx/nn/detail/kernels/gate_step.h"
#include "gfx/nn/detail/plan/grouping.h"
#include "gfx/nn/detail/plan/pages.h"
#include "gfx/nn/detail/plan/precision.h"
#include "gfx/nn/detail/plan/rewrite.h"
#include "gfx/nn/detail/plan/simplify.h"

#include <algorithm>
#include <set>

namespace fn::gfx::detail {
namespace {

/// The most nodes that one value's expression may expand to. It bounds compile time and recursion.
constexpr int k_max_expression = 384;
/// The most views that an index may pass through. Compilers take minutes over some hundred divisions in a row.
constexpr int k_max_view_depth = 16;
constexpr std::size_t k_max_epilogue = 32;
/// The same for what an epilogue reads beside its kernel's result. A kernel repeats that code for each output of a
/// tile, and a detector's whole decoding of boxes there takes compilers minutes.
constexpr int k_max_epilogue_operand = 48;
/// A value with several readers is stored if each would load more than this for it, as in a long residual sum.
constexpr int k_max_shared_loads = 4;

// Costs in additions, as ExpressionWriter counts them, for a card that does some 30 million in a microsecond.
constexpr double k_level_cost = 100e6;             ///< One more dependent dispatch.
constexpr double k_round_trip_cost = 400;          ///< Writing a vec4 to memory and reading it again.
constexpr int k_max_prologue_cost = 200;           ///< Of one load in a kernel's inner loop, which few threads wait on.
constexpr std::int64_t k_costly_repeats = 1 << 20; ///< Elements that a broadcast may compute again and again.

/// About how many slices of an operand a layer loads, counting each time that it loads one again.
double loads_of(std::span<const Node> nodes, const Node& kernel, std::size_t operand) {
    constexpr double k_outputs_per_load = 8; // Along either side of a tile.
    const Frame input = frame_of(nodes[kernel.operands[operand]].shape), output = frame_of(kernel.shape);
    const auto times = [&](std::int64_t outputs) {
        return static_cast<double>(input.vectors()) * std::max(1.0, static_cast<double>(outputs) / k_outputs_per_load);
    };
    if (kernel.as<ProductOp>()) return times(operand == 0 ? output.channels : output.pixels);
    if (kernel.as<AttentionOp>()) return times(operand == 1 || operand == 2 ? output.pixels : 1);
    if (kernel.as<NormaliseOp>()) return times(1);
    const auto windows = static_cast<double>(input.items * input.slices() * output.pixels);
    if (const auto* conv = kernel.as<ConvOp>()) {
        const double passes = std::max(1.0, static_cast<double>(output.slices()) / conv->desc.groups / 2);
        return windows * conv->desc.kernel.x * conv->desc.kernel.y * passes;
    }
    const PoolDesc& pool = kernel.as<PoolOp>()->desc;
    const bool global = pool.kind == PoolKind::global_average || pool.kind == PoolKind::global_max;
    return global ? static_cast<double>(input.vectors()) : windows * pool.kernel.x * pool.kernel.y;
}

double work_of(std::span<const Node> nodes, const Job& job) {
    auto loads = static_cast<double>(nodes[job.value].elements()) / 4;
    for (const Stage& stage : job.stages) {
        const Node& kernel = nodes[stage.kernel];
        if (kernel.is_layer()) loads += loads_of(nodes, kernel, 0);
    }
    return loads;
}

class Planner {
public:
    Planner(const GraphData& graph, const PlanDesc& desc)
        : m_desc(desc), m_output_shapes(graph.output_shapes), m_nodes(m_plan.nodes) {
        m_nodes = desc.half ? with_a_binding_freed(graph.nodes) : graph.nodes;
        if (desc.fuse) m_nodes = simplify(m_nodes);
        if (desc.half) mark_learned_convolutions(m_nodes);
        if (desc.fuse) fold_into_layers(m_nodes);
        m_halves = desc.half ? choose_halves(m_nodes) : std::vector<bool>(m_nodes.size());
        m_plan.half = desc.half;
        m_plan.placements.resize(m_nodes.size());
        m_plan.output_page = static_cast<int>(graph.inputs.size());
        m_plan.max_items = desc.max_items;
        for (const Shape& shape : graph.inputs) m_plan.page_vectors.push_back(frame_of(shape).vectors());
        place_outputs(graph.outputs);
        m_readers = find_readers(m_nodes);
        m_sizes.assign(m_nodes.size(), 1);
        m_view_depths.resize(m_nodes.size());
        m_loads.resize(m_nodes.size());
        m_in_epilogue.resize(m_nodes.size());
        for (const Node& node : m_nodes) {
            int depth = 0;
            for (const ValueId operand : node.operands) depth = std::max(depth, m_depths[operand]);
            m_depths.push_back(depth + (node.is_kernel() ? 1 : 0));
        }
    }

    Plan run() {
        const auto last = static_cast<ValueId>(m_nodes.size()) - 1;
        for (ValueId id = 0; id <= last; ++id)
            if (id == last || !m_readers[id].empty()) visit(id);
        m_plan.placements[last] = Placement{.sliced = {}, .page = m_plan.output_page};
        if (m_desc.fuse) join_gates();
        if (m_desc.fuse) pair_convolutions();
        if (m_desc.fuse && m_desc.max_items == 0 && m_output_shapes.size() == 1)
            write_output_directly(last, m_output_shapes[0]);
        const std::vector<Job> jobs = schedule();
        m_plan.steps = group_jobs(m_plan, jobs, m_desc);
        require_at_most(m_plan.steps.size(), k_max_steps, "the number of dispatches");
        return std::move(m_plan);
    }

private:
    bool is_stored(ValueId id) const { return m_plan.placements[id].has_value(); }
    bool is_lazy(ValueId id) const { return !is_stored(id) && !m_nodes[id].operands.empty(); }
    bool is_copy(ValueId id) const {
        const auto* elementwise = m_nodes[id].as<ElementwiseOp>();
        return elementwise && elementwise->function == Function::copy;
    }

    void place_outputs(const std::vector<OutputRange>& outputs) {
        m_plan.item_outputs = outputs;
        std::int64_t end = 0;
        for (const OutputRange& output : outputs) {
            m_plan.outputs.push_back({round_up(end, k_output_alignment), output.count * m_plan.items()});
            end = m_plan.outputs.back().first + m_plan.outputs.back().count;
        }
        m_plan.page_vectors.push_back(std::max<std::int64_t>(ceil_div(end, 4), 1));
    }

    void add_job(ValueId id, std::optional<Frame> sliced, std::vector<Stage> stages) {
        require_at_most(m_jobs.size() + 1, k_max_steps, "the number of dispatches");
        // One number for a whole plane is a statistic, and takes no room to speak of.
        const bool half = m_halves[id] && sliced && sliced->pixels > 1;
        m_plan.placements[id] = Placement{sliced, m_plan.output_page + (half ? 2 : 1), 0, half};
        m_jobs[id] = {id, std::move(stages)};
        m_sizes[id] = 1;
        m_view_depths[id] = 0;
    }

    /// Images are kept as convolutions read them.
    void store(ValueId id) {
        const Shape& shape = m_nodes[id].shape;
        add_job(id, shape.size() == 4 ? std::optional(frame_of(shape)) : std::nullopt, {});
    }

    void visit(ValueId id) {
        const Node& node = m_nodes[id];
        if (const auto* input = node.as<InputOp>())
            m_plan.placements[id] = Placement{frame_of(node.shape), input->index};
        if (node.is_kernel()) return visit_kernel(id);
        if (m_in_epilogue[id]) return visit_epilogue(node);
        if (!is_lazy(id)) return;

        const ValueId operand = node.operands[0];
        if (node.as<StridedOp>() && node.elements() >= std::max(k_costly_repeats, 8 * m_nodes[operand].elements()) &&
            m_sizes[operand] > 2)
            store(operand);
        for (measure(id); m_sizes[id] > k_max_expression; measure(id)) shorten(id, m_sizes, k_max_expression);
        for (; m_view_depths[id] > k_max_view_depth; measure(id)) shorten(id, m_view_depths, k_max_view_depth);
        const bool is_costly_twice =
            count_loads(id) > k_max_shared_loads && m_readers[id].size() > 1 && !node.is_view();
        if (is_copy(id) || is_costly_twice || (!m_desc.fuse && !node.name.empty() && !node.as<ReshapeOp>())) store(id);
    }

    void visit_epilogue(const Node& member) {
        for (const ValueId operand : member.operands)
            if (m_sizes[operand] > k_max_epilogue_operand) store(operand);
    }

    /// A view takes each element from one operand, and a function from all.
    int count_loads(ValueId id) {
        const Node& node = m_nodes[id];
        for (const ValueId operand : std::set(node.operands.begin(), node.operands.end())) {
            const int loads = is_stored(operand) ? 1 : m_loads[operand];
            m_loads[id] = node.is_view() ? std::max(m_loads[id], loads) : m_loads[id] + loads;
        }
        return m_loads[id];
    }

    void measure(ValueId id) {
        if (!is_lazy(id)) return;
        const Node& node = m_nodes[id];
        const int own_depth = node.as<StridedOp>() || node.as<LookupOp>() || node.as<GatherOp>() ? 1 : 0;
        m_sizes[id] = 1;
        m_view_depths[id] = 0;
        for (const ValueId operand : std::set(node.operands.begin(), node.operands.end())) {
            m_sizes[id] += m_sizes[operand];
            m_view_depths[id] = std::max(m_view_depths[id], m_view_depths[operand] + own_depth);
        }
    }

    /// Follows the longest expression by `lengths` down from a value, and stores the smallest value that carries much
    /// of it.
    void shorten(ValueId id, const std::vector<int>& lengths, int limit) {
        std::vector<ValueId> chain;
        for (ValueId at = id; is_lazy(at);) {
            const std::vector<ValueId>& operands = m_nodes[at].operands;
            at = *std::max_element(operands.begin(), operands.end(),
                                   [&](ValueId a, ValueId b) { return lengths[a] < lengths[b]; });
            if (lengths[at] <= limit / 4) break;
            chain.push_back(at);
        }
        store(*std::min_element(chain.begin(), chain.end(),
                                [&](ValueId a, ValueId b) { return m_nodes[a].elements() < m_nodes[b].elements(); }));
        std::for_each(chain.rbegin(), chain.rend(), [&](ValueId link) { measure(link); });
    }

    void visit_kernel(ValueId id) {
        const Node& node = m_nodes[id];
        if (!node.is_layer()) return add_job(id, std::nullopt, {{id, id}});
        // Attention's bias is left as it is: to store it would be to store a matrix of scores.
        for (std::size_t k = 0; k < std::min<std::size_t>(node.operands.size(), 3); ++k)
            if (is_lazy(node.operands[k]) && !computes_as_it_loads(node, k)) store(node.operands[k]);
        const ValueId result = m_desc.fuse ? grow_epilogue(id) : id;
        add_job(result, frame_of(node.shape), {{id, result}});
    }

    /// Whether computing an operand at every load costs a kernel less than a step of its own that stores it.
    bool computes_as_it_loads(const Node& kernel, std::size_t operand) const {
        const Frame input = frame_of(m_nodes[kernel.operands[operand]].shape);
        ExpressionWriter writer(m_nodes, m_plan.placements, false);
        writer.slice(kernel.operands[operand], input);
        const double extra = (writer.cost() - k_load_cost - 1) * loads_of(m_nodes, kernel, operand);
        return writer.cost() <= k_max_prologue_cost &&
               extra <= k_level_cost + k_round_trip_cost * static_cast<double>(input.vectors());
    }

    /// The last value that follows from a kernel's result element by element, with nothing in between read from
    /// elsewhere. Its other operands must be ready before the kernel starts.
    ValueId grow_epilogue(ValueId kernel) {
        std::vector<ValueId> members = {kernel};
        std::set<ValueId> pending(m_readers[kernel].begin(), m_readers[kernel].end());
        std::size_t closed = 1;
        const auto is_available = [&](ValueId operand) {
            return m_depths[operand] < m_depths[kernel] || std::count(members.begin(), members.end(), operand) > 0;
        };
        while (!pending.empty() && members.size() < k_max_epilogue) {
            const ValueId next = pending.extract(pending.begin()).value();
            const Node& node = m_nodes[next];
            if ((!node.as<ElementwiseOp>() && !node.as<ReshapeOp>()) || is_copy(next) ||
                !std::all_of(node.operands.begin(), node.operands.end(), is_available))
                break;
            members.push_back(next);
            if (pending.empty()) closed = members.size();
            pending.insert(m_readers[next].begin(), m_readers[next].end());
        }
        for (std::size_t i = 1; i < closed; ++i) m_in_epilogue[members[i]] = true;
        return members[closed - 1];
    }

    /// Whether a kernel can be a stage of a pair or a gate.
    bool can_join(const Stage& stage) const {
        const auto* conv = m_nodes[stage.kernel].as<ConvOp>();
        return conv ? !conv->epsilon : m_nodes[stage.kernel].as<PoolOp>() != nullptr;
    }

    /// The job of one stage that stores the input of `job`'s first kernel as it computed it, and for no other reader.
    Job* sole_source(const Job& job) {
        const ValueId middle = m_nodes[job.stages[0].kernel].operands[0];
        const auto before = m_jobs.find(middle);
        if (before == m_jobs.end() || before->second.stages.size() != 1 || m_readers[middle].size() != 1 ||
            !can_join(job.stages[0]) || !can_join(before->second.stages[0]))
            return nullptr;
        return m_nodes[before->second.stages[0].kernel].shape == m_nodes[middle].shape ? &before->second : nullptr;
    }

    void absorb(Job& job, const Job& source) {
        const ValueId middle = source.value;
        job.stages.insert(job.stages.begin(), source.stages[0]);
        m_plan.placements[middle].reset();
        m_jobs.erase(middle);
    }

    /// From the last backwards, so that a gate grows from its last layer.
    void join_gates() {
        for (auto id = static_cast<ValueId>(m_nodes.size()); id-- > 0;) {
            const auto found = m_jobs.find(id);
            if (found == m_jobs.end() || found->second.stages.empty()) continue;
            Job& job = found->second;
            const auto* last = m_nodes[job.stages[0].kernel].as<ConvOp>();
            if (!last) continue;
            std::vector<ConvDesc> layers{last->layer()};
            while (const Job* source = m_nodes[job.stages[0].kernel].as<ConvOp>() ? sole_source(job) : nullptr) {
                if (!extends_gate(source->stages[0], layers)) break;
                absorb(job, *source);
                job.is_gate = true;
            }
        }
    }

    /// Whether a stage can go before a gate's `layers`. If it is a convolution, it joins them.
    bool extends_gate(const Stage& stage, std::vector<ConvDesc>& layers) const {
        const Node& kernel = m_nodes[stage.kernel];
        const TensorShape input = as_tensor_shape(m_nodes[kernel.operands[0]].shape);
        if (const auto* pool = kernel.as<PoolOp>()) {
            if (stage.result != stage.kernel || !is_plane_mean(input, pool->desc)) return false;
        } else {
            if (layers.size() == 2 || input.h * input.w != 1) return false;
            layers.insert(layers.begin(), kernel.as<ConvOp>()->layer());
        }
        return gate_fuses(input, layers, m_plan.items());
    }

    void pair_convolutions() {
        for (auto& [value, job] : m_jobs) {
            const auto* second = job.stages.size() != 1 ? nullptr : m_nodes[job.stages[0].kernel].as<ConvOp>();
            const Job* before = second ? sole_source(job) : nullptr;
            if (!before) continue;
            const Node& first = m_nodes[before->stages[0].kernel];
            if (first.as<ConvOp>() &&
                m_desc.pairs(as_tensor_shape(m_nodes[first.operands[0]].shape), *first.as<ConvOp>(), *second))
                absorb(job, *before);
        }
    }

    /// Whether the gathering step is much cheaper by the slice, as where channels share the indices of a resize.
    bool is_cheaper_in_slices(ValueId last, const Frame& frame) const {
        ExpressionWriter writer(m_nodes, m_plan.placements, false);
        writer.element(last, last);
        const int element_cost = writer.cost();
        writer.slice(last, frame, last);
        return frame.channels >= 4 && writer.cost() < 2 * element_cost;
    }

    /// A network's only output is written by the step that computes it, if that leaves it in its order. Otherwise the
    /// gathering step stays, and works by the slice where that is cheaper.
    void write_output_directly(ValueId last, const Shape& shape) {
        // It takes the gathering step or a stored half to forget the last run's overflow: see nn/generated.glsl.
        const auto is_half = [](const std::optional<Placement>& placement) { return placement && placement->half; };
        if (m_plan.half && std::ranges::none_of(m_plan.placements, is_half)) return;
        ValueId source = m_nodes[last].operands[0];
        while (!is_stored(source) && m_nodes[source].as<ReshapeOp>()) source = m_nodes[source].operands[0];
        if (m_jobs.contains(source) && m_plan.placement(source).sliced) {
            m_plan.placements[source] = Placement{m_plan.placement(source).sliced, m_plan.output_page};
            m_jobs.erase(last);
        } else if (shape.size() == 4 && product(shape) > 0 && is_cheaper_in_slices(last, frame_of(shape))) {
            m_plan.placements[last] = Placement{frame_of(shape), m_plan.output_page};
        }
    }

    /// The stored values that a job loads.
    std::vector<ValueId> sources_of(ValueId value) const {
        std::vector<ValueId> sources;
        std::set<ValueId> seen;
        for (std::vector<ValueId> open = m_nodes[value].operands; !open.empty();) {
            const ValueId id = open.back();
            open.pop_back();
            if (!seen.insert(id).second) continue;
            if (m_jobs.contains(id))
                sources.push_back(id);
            else
                open.insert(open.end(), m_nodes[id].operands.begin(), m_nodes[id].operands.end());
        }
        return sources;
    }

    /// Each job runs at the first level that it can, and its memory is free after the last that reads it.
    std::vector<Job> schedule() {
        std::vector<Job> jobs;
        std::map<ValueId, int> last_read;
        for (auto& [value, job] : m_jobs) {
            const std::vector<ValueId> sources = sources_of(value);
            for (const ValueId source : sources) job.level = std::max(job.level, m_jobs[source].level + 1);
            for (const ValueId source : sources) last_read[source] = std::max(last_read[source], job.level);
            jobs.push_back(job);
            if (m_plan.placement(value).page == m_plan.output_page) continue; // Its channels are not padded.
            require_at_most(m_plan.vectors(value) * 16 * m_plan.items(), m_desc.block_bytes,
                            text("the size in bytes of a tensor of ", describe(m_nodes[value].shape),
                                 m_plan.items() > 1 ? text(" for each of ", m_plan.items(), " items") : ""));
        }
        require_at_most(m_plan.page_vectors.back() * 16, m_desc.block_bytes, "the size in bytes of the outputs");
        // The longest of a level starts first, and the others start while it runs.
        const auto order = [&](const Job& job) { return std::pair(job.level, -work_of(m_nodes, job)); };
        std::stable_sort(jobs.begin(), jobs.end(), [&](const Job& a, const Job& b) { return order(a) < order(b); });

        std::map<ValueId, Lifetime> lifetimes;
        for (const auto& [value, level] : last_read)
            lifetimes[value] = {m_plan.vectors(value), m_jobs[value].level, level};
        place_activations(m_plan, lifetimes, m_desc.block_bytes);
        return jobs;
    }

    const PlanDesc& m_desc;
    const std::vector<Shape>& m_output_shapes;
    Plan m_plan;
    std::vector<Node>& m_nodes;
    std::vector<std::vector<ValueId>> m_readers;
    std::vector<int> m_depths;      ///< Kernels on the longest path to each value.
    std::vector<int> m_sizes;       ///< An upper bound on the nodes in each value's expression.
    std::vector<int> m_view_depths; ///< Views that compute an index, on the longest path through it.
    std::vector<int> m_loads;       ///< An upper bound on the stored values behind one element of each.
    std::vector<bool> m_in_epilogue, m_halves;
    std::map<ValueId, Job> m_jobs; ///< By the value stored, which is an order that they can run in.
};

} // namespace

const Placement& Plan::placement(ValueId value) const {
    const std::optional<Placement>& found = placements[value];
    if (!found) refuse(StatusCode::internal_error, "value ", value, " is not stored");
    return *found;
}

std::int64_t Plan::vectors(ValueId value) const {
    const std::optional<Frame>& sliced = placement(value).sliced;
    return sliced ? ceil_div(sliced->vectors(), placement(value).half ? 2 : 1) : (nodes[value].elements() + 3) / 4;
}

Plan make_plan(const GraphData& graph, const PlanDesc& desc) {
    return Planner(graph, desc).run();
}

} // namespace fn::gfx::detail
