// From a graph to a network that is ready to run: planning, memory and compiling.
#include "gfx/nn/detail/network_state.h"
#include "gfx/nn/detail/tensor_state.h"

#include <algorithm>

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
    NetworkMemory least;
    for (const Node& node : graph.nodes)
        if (const auto* conv = node.as<ConvOp>()) least.weights += sizeof(float) * conv->weights->size();
    check_memory(least, desc);
}

void allocate_pages(Gpu& gpu, NetworkState& state, const Plan& plan, const NetworkDesc& desc) {
    NetworkMemory& memory = state.info.memory;
    std::vector<std::int64_t> sizes = {plan.page_vectors[plan.output_page]};
    memory.outputs = 16 * sizes[0];
    memory.live_activations = 16 * plan.live_vectors * plan.items();
    for (const std::int64_t vectors : std::span(plan.page_vectors).subspan(plan.output_page + 1))
        memory.activations += 16 * sizes.emplace_back(vectors * plan.items());
    check_memory(memory, desc);

    state.pages.resize(plan.output_page);
    for (const std::int64_t vectors : sizes)
        state.pages.push_back(state.buffers.emplace_back(gpu.buffer(16 * vectors)));
    state.info.output_buffer = state.pages[plan.output_page];
    for (const auto [first, count] : plan.outputs)
        state.info.outputs.push_back(state.info.output_buffer.part(sizeof(float) * first, sizeof(float) * count));
}

NetworkStep describe_step(const Plan& plan, const PlanStep& step, const CompiledStep& compiled) {
    const Node& node = plan.nodes[step.job().value];
    const Part& part = step.parts[0];
    const bool is_complete =
        part.channels == 0 || part.first_channel + part.channels == plan.nodes[part.job.stages.back().kernel].shape[1];
    const bool is_image =
        is_complete && node.shape.size() == 4 && plan.placement(step.job().value).sliced == frame_of(node.shape);
    return {node.name, compiled.label(), step.level(),
            is_image ? std::optional(as_tensor_shape(node.shape)) : std::nullopt};
}

void compile_steps(Gpu& gpu, std::span<CompiledStep> steps) {
    std::vector<KernelSource> sources;
    for (const CompiledStep& step : steps) sources.push_back(step.source());
    gpu.compile_together(sources);
    for (CompiledStep& step : steps) step.compile(gpu);
}

TensorShape shape_for_items(const Shape& shape, int max_items) {
    TensorShape all = as_tensor_shape(shape);
    const std::int64_t length = std::int64_t{all.n} * std::max(max_items, 1);
    require_at_most(length, k_max_elements, "the length of a first axis over all items");
    all.n = static_cast<int>(length);
    return all;
}

/// Drivers finish compiling a program when it is first dispatched.
void warm_up(Gpu& gpu, Network& network) {
    const auto& state = gpu.state<NetworkState>(network);
    std::vector<Tensor> zeros;
    for (const TensorShape& shape : state.info.input_shapes) zeros.push_back(make_tensor(gpu, shape, {}, "the input"));
    pass_on(network_run(network, zeros));
    const Buffer one_slice = gpu.buffer(sizeof(glm::vec4));
    copy_floats_to_tensor(gpu, state.output_to_tensor, state.info.output_buffer, {1, 1, 1, 1}, one_slice);
    gpu.publish();
}

} // namespace

ResultStream& detail::requests_of(Gpu& gpu, NetworkState& state) {
    require(state.frames_in_flight > 0, "the network was created with frames_in_flight = 0");
    if (!state.requests) state.requests.emplace(gpu, state.info.memory.outputs, state.frames_in_flight);
    return *state.requests;
}

Network detail::make_network(Gpu& gpu, const Graph& graph, const NetworkDesc& desc) {
    if (!graph.data)
        refuse(StatusCode::empty_object, "the graph is empty", graph.status ? "" : ": ", graph.status.message);
    require_range(desc.frames_in_flight, 0, 64, "frames_in_flight");
    require_range(desc.max_items, 0, k_max_network_items, "max_items");
    check_weights(*graph.data, desc);
    Network network;
    auto& state = gpu.attach<NetworkState>(network);
    state.frames_in_flight = desc.frames_in_flight;
    for (const Shape& shape : graph.data->inputs) {
        state.info.input_shapes.push_back(shape_for_items(shape, desc.max_items));
        require_tensor_fits(gpu.limits(), state.info.input_shapes.back(), "the input");
    }
    for (const Shape& shape : graph.data->output_shapes)
        state.info.output_shapes.push_back(shape_for_items(shape, desc.max_items));
    const auto pairs = [&](const TensorShape& input, const ConvDesc& first, const ConvDesc& second) {
        return conv_pair_fuses(gpu, input, first, second, std::max(desc.max_items, 1));
    };
    const std::size_t page_bytes = std::min(gpu.limits().storage_block_bytes, k_max_page_bytes);
    const Plan plan = make_plan(*graph.data, {desc.fuse, page_bytes, pairs, desc.max_items});
    allocate_pages(gpu, state, plan, desc);
    for (const PlanStep& step : plan.steps) {
        const CompiledStep& compiled = state.steps.emplace_back(gpu, plan, step);
        state.info.steps.push_back(describe_step(plan, step, compiled));
        state.info.memory.weights += compiled.weight_bytes();
        check_memory(state.info.memory, desc);
    }
    compile_steps(gpu, state.steps);
    if (desc.max_items > 0) state.items.emplace(gpu, state.steps, desc.max_items);
    state.output_to_tensor = floats_to_tensor_kernel(gpu);
    warm_up(gpu, network);
    return network;
}

Network network_create(const Graph& graph, const NetworkDesc& desc) {
    return create<Network>("network_create", [&](Gpu& gpu, Network& network) {
        network = make_network(gpu, graph, desc);
        if (desc.frames_in_flight > 0) requests_of(gpu, gpu.state<NetworkState>(network));
    });
}

} // namespace fn::gfx
