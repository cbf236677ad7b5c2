// From a graph to a network that is ready to run: planning, memory and compiling.
#include "gfx/detail/loading.h"
#include "gfx/nn/detail/network_state.h"
#include "gfx/nn/detail/plan/grouping.h"
#include "gfx/nn/detail/tensor_state.h"

#include <algorithm>
#include <future>

namespace fn::gfx {

using namespace detail;

namespace {

/// Generated code counts a page's floats in 32 bits.
constexpr std::size_t k_max_page_bytes = std::size_t{1} << 31;

void check_memory(const NetworkMemory& memory, const NetworkDesc& desc) {
    require_at_most(memory.weights + memory.activations + memory.outputs, desc.max_bytes,
                    "the network's GPU memory in bytes");
}

/// Before planning copies any: many convolutions of a small file may share one large tensor.
void check_weights(const GraphData& graph, const NetworkDesc& desc) {
    const std::size_t weight_bytes = desc.precision == Precision::fp16 ? 2 : 4;
    NetworkMemory least;
    for (const Node& node : graph.nodes)
        if (const auto* conv = node.as<ConvOp>()) least.weights += weight_bytes * conv->weights->size();
    check_memory(least, desc);
}

void allocate_pages(Gpu& gpu, NetworkState& state, const Plan& plan, const NetworkDesc& desc) {
    NetworkMemory& memory = state.info.memory;
    std::vector<std::int64_t> sizes = {plan.page_vectors[plan.output_page]};
    const std::size_t overflow_at = round_up<std::size_t>(16 * sizes[0], k_max_alignment);
    if (plan.half) sizes[0] = static_cast<std::int64_t>(ceil_div(overflow_at + sizeof(OverflowWords), 16));
    memory.outputs = 16 * sizes[0];
    memory.live_activations = 16 * plan.live_vectors * plan.items();
    const auto activations = std::span(plan.page_vectors).subspan(plan.output_page + 1);
    for (const std::int64_t vectors : plan.shares_buffer ? activations.first(1) : activations)
        memory.activations += 16 * sizes.emplace_back(vectors * plan.items());
    check_memory(memory, desc);

    state.pages.resize(plan.output_page);
    for (const std::int64_t vectors : sizes)
        state.pages.push_back(state.parts->buffers.emplace_back(gpu.buffer(16 * vectors)));
    if (plan.shares_buffer) state.pages.push_back(state.pages.back());
    state.info.output_buffer = state.pages[plan.output_page];
    if (plan.half)
        state.overflow = state.info.overflow = state.info.output_buffer.part(overflow_at, sizeof(OverflowWords));
    for (const auto [first, count] : plan.outputs)
        state.info.outputs.push_back(state.info.output_buffer.part(sizeof(float) * first, sizeof(float) * count));
}

NetworkStep describe_step(const Plan& plan, const PlanStep& step, const CompiledStep& compiled) {
    const Node& node = plan.nodes[step.job().value];
    const Part& part = step.parts[0];
    const bool is_complete =
        part.channels == 0 || part.first_channel + part.channels == plan.nodes[part.job.stages.back().kernel].shape[1];
    const Placement& result = compiled.result();
    const bool is_image = is_complete && node.shape.size() == 4 && result.sliced == frame_of(node.shape) &&
                          result.page != plan.output_page;
    return {node.name, compiled.label(), step.level(),
            is_image ? std::optional(as_tensor_shape(node.shape)) : std::nullopt};
}

TensorShape shape_for_items(const Shape& shape, int max_items) {
    TensorShape all = as_tensor_shape(shape);
    const std::int64_t length = std::int64_t{all.n} * std::max(max_items, 1);
    require_at_most(length, k_max_elements, "the length of a first axis over all items");
    all.n = static_cast<int>(length);
    return all;
}

/// Each stage may be paused between two steps, or inside one that has then left nothing behind.
class NetworkBuild : public LongTask {
public:
    NetworkBuild(std::shared_ptr<const GraphData> graph, const NetworkDesc& desc)
        : m_graph(std::move(graph)), m_desc(desc) {
        m_state.parts = std::make_shared<NetworkParts>();
    }

    void resume(Gpu& gpu) override {
        using Stage = void (NetworkBuild::*)(Gpu&);
        constexpr std::array<Stage, 7> k_stages{&NetworkBuild::start_plan,    &NetworkBuild::allocate,
                                                &NetworkBuild::prepare_steps, &NetworkBuild::gather_sources,
                                                &NetworkBuild::compile_steps, &NetworkBuild::take_kernels,
                                                &NetworkBuild::warm_up};
        for (; m_stage < k_stages.size(); ++m_stage, m_step = 0) (this->*k_stages[m_stage])(gpu);
    }

    /// As far as is quick to tell.
    [[nodiscard]] bool is_of(const GraphData& graph, const NetworkDesc& desc) const {
        return graph.nodes.size() == m_graph->nodes.size() && graph.inputs == m_graph->inputs &&
               graph.output_shapes == m_graph->output_shapes && desc.fuse == m_desc.fuse &&
               desc.max_items == m_desc.max_items && desc.precision == m_desc.precision;
    }

    void give_to(NetworkState& state) const {
        state.info = m_state.info;
        state.parts = m_state.parts;
        state.pages = m_state.pages;
        state.overflow = m_state.overflow;
        state.output_to_tensor = m_state.output_to_tensor;
        state.halves_to_tensor = m_state.halves_to_tensor;
    }

private:
    void each_step(Gpu& gpu, Callback<std::size_t> work) {
        for (Loading* loading = Loading::of(gpu); m_step < m_plan.steps.size(); ++m_step)
            loading != nullptr ? loading->piece([&] { work(m_step); }) : work(m_step);
    }

    /// Planning cannot be cut into pieces, but it makes no GL call, so during a load another thread does it.
    void start_plan(Gpu& gpu) {
        check_weights(*m_graph, m_desc);
        for (const Shape& shape : m_graph->inputs) {
            m_state.info.input_shapes.push_back(shape_for_items(shape, m_desc.max_items));
            require_tensor_fits(gpu.limits(), m_state.info.input_shapes.back(), "the input");
        }
        for (const Shape& shape : m_graph->output_shapes)
            m_state.info.output_shapes.push_back(shape_for_items(shape, m_desc.max_items));
        const auto pairs = [limits = gpu.limits(), items = std::max(m_desc.max_items, 1)](
                               const TensorShape& input, const ConvOp& first, const ConvOp& second) {
            return conv_pair_fuses(limits, input, first.layer(), second.layer(),
                                   {{}, items, is_half_pair(first, second)});
        };
        const std::size_t page_bytes = std::min(gpu.limits().storage_block_bytes, k_max_page_bytes);
        const PlanDesc desc{m_desc.fuse, page_bytes, pairs, m_desc.max_items, m_desc.precision == Precision::fp16};
        m_planning = std::async(Loading::of(gpu) != nullptr ? std::launch::async : std::launch::deferred,
                                [graph = m_graph, desc] { return make_plan(*graph, desc); });
    }

    void allocate(Gpu& gpu) {
        Loading* loading = Loading::of(gpu);
        if (loading != nullptr && m_planning.wait_for(std::chrono::seconds(0)) != std::future_status::ready)
            loading->pause();
        m_plan = m_planning.get();
        allocate_pages(gpu, m_state, m_plan, m_desc);
        if (loading != nullptr) loading->expect(k_passes_over_steps * m_plan.steps.size());
    }

    void prepare_steps(Gpu& gpu) {
        NetworkInfo& info = m_state.info;
        each_step(gpu, [&](std::size_t i) {
            const CompiledStep& compiled = m_state.parts->steps.emplace_back(gpu, m_plan, m_plan.steps[i]);
            info.steps.push_back(describe_step(m_plan, m_plan.steps[i], compiled));
            info.memory.weights += compiled.weight_bytes();
            check_memory(info.memory, m_desc);
        });
    }

    void gather_sources(Gpu& gpu) {
        each_step(gpu, [&](std::size_t i) { m_sources.push_back(m_state.parts->steps[i].source()); });
    }

    void compile_steps(Gpu& gpu) {
        gpu.compile_together(m_sources);
        m_state.output_to_tensor = floats_to_tensor_kernel(gpu);
        if (m_plan.half)
            m_state.halves_to_tensor = gpu.kernel("nn/tensor_from_halves.comp", {{"LANES", k_element_lanes}});
    }

    void take_kernels(Gpu& gpu) {
        NetworkParts& parts = *m_state.parts;
        each_step(gpu, [&](std::size_t i) { parts.steps[i].compile(gpu); });
        if (m_desc.max_items > 0) parts.items.emplace(gpu, parts.steps, m_desc.max_items);
    }

    /// A run on zeros, since drivers finish compiling a program when it is first dispatched.
    void warm_up(Gpu& gpu) {
        const NetworkParts& parts = *m_state.parts;
        for (std::size_t i = m_zeros.size(); i < m_state.info.input_shapes.size(); ++i)
            m_state.pages[i] =
                tensor_buffer(m_zeros.emplace_back(make_tensor(gpu, m_state.info.input_shapes[i], {}, "the input")));
        if (parts.items) parts.items->write(gpu, {});
        CompiledStep::Bound bound{};
        each_step(gpu, [&](std::size_t i) {
            gpu.barrier();
            if (parts.items && i + 1 == parts.steps.size()) parts.items->bind_count(gpu);
            parts.steps[i].dispatch(gpu, m_state.pages, m_state.overflow, bound);
        });
        gpu.barrier();
        const Buffer one_slice = gpu.buffer(sizeof(glm::vec4));
        copy_floats_to_tensor(gpu, m_state.output_to_tensor, m_state.info.output_buffer, {1, 1, 1, 1}, one_slice);
        gpu.fill(m_state.overflow);
        gpu.publish();
    }

    /// The stages that call `each_step`.
    static constexpr std::size_t k_passes_over_steps = 4;

    std::shared_ptr<const GraphData> m_graph;
    NetworkDesc m_desc;
    std::size_t m_stage = 0, m_step = 0;
    std::future<Plan> m_planning;
    Plan m_plan;
    std::vector<KernelSource> m_sources;
    std::vector<Tensor> m_zeros;
    NetworkState m_state;
};

} // namespace

ResultStream& detail::requests_of(Gpu& gpu, NetworkState& state) {
    require(state.frames_in_flight > 0, "the network was created with frames_in_flight = 0");
    if (!state.requests) state.requests.emplace(gpu, state.info.memory.outputs, state.frames_in_flight);
    return *state.requests;
}

void detail::share_overflow_words(Network& network, const BufferView& words) {
    peek<NetworkState>(network)->overflow = words;
}

Network detail::make_network(Gpu& gpu, const Graph& graph, const NetworkDesc& desc) {
    if (!graph.data)
        refuse(StatusCode::empty_object, "the graph is empty", graph.status ? "" : ": ", graph.status.message);
    require_range(desc.frames_in_flight, 0, 64, "frames_in_flight");
    require_range(desc.max_items, 0, k_max_network_items, "max_items");
    require(desc.precision <= Precision::fp16, static_cast<int>(desc.precision), " is not a Precision");
    auto build = std::make_shared<NetworkBuild>(graph.data, desc);
    if (Loading* loading = Loading::of(gpu)) {
        build = std::static_pointer_cast<NetworkBuild>(loading->finish(gpu, build));
        require(build->is_of(*graph.data, desc), "the load began with another graph or other settings");
    } else {
        build->resume(gpu);
    }
    Network network;
    auto& state = gpu.attach<NetworkState>(network);
    build->give_to(state);
    state.frames_in_flight = desc.frames_in_flight;
    return network;
}

Network network_create(const Graph& graph, const NetworkDesc& desc) {
    return create<Network>("network_create", [&](Gpu& gpu, Network& network) {
        network = make_network(gpu, graph, desc);
        if (desc.frames_in_flight > 0) requests_of(gpu, gpu.state<NetworkState>(network));
    });
}

} // namespace fn::gfx
