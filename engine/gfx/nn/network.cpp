#include "gfx/nn/network.h"

#include "gfx/detail/result_stream.h"
#include "gfx/gpu_timer.h"
#include "gfx/nn/detail/inner_network.h"
#include "gfx/nn/detail/plan/compiled_step.h"
#include "gfx/nn/detail/tensor_state.h"

#include <algorithm>

namespace fn::gfx {

using namespace detail;

namespace {

/// Generated code counts a page's floats in 32 bits.
constexpr std::size_t k_max_page_bytes = std::size_t{1} << 31;
/// A step is timed over this many dispatches, since one is too short for the timer.
constexpr int k_profile_repeats = 8;

struct NetworkState : State {
    NetworkInfo info;
    std::vector<CompiledStep> steps;
    std::vector<Buffer> buffers;
    std::vector<BufferView> pages; ///< As Plan counts them. The inputs' are those of the latest run.
    int frames_in_flight = 0;
    std::optional<ResultStream> requests; ///< Empty with no frames in flight.
};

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

void allocate_pages(Gpu& gpu, NetworkState& state, const GraphData& graph, const Plan& plan, const NetworkDesc& desc) {
    NetworkMemory& memory = state.info.memory;
    std::vector<std::int64_t> sizes = {plan.vectors(plan.steps.back().job().value)};
    sizes.insert(sizes.end(), plan.activation_pages.begin(), plan.activation_pages.end());
    memory.outputs = 16 * sizes[0];
    memory.live_activations = 16 * plan.live_vectors;
    for (const std::int64_t vectors : plan.activation_pages) memory.activations += 16 * vectors;
    check_memory(memory, desc);

    state.pages.resize(graph.inputs.size());
    for (const std::int64_t vectors : sizes)
        state.pages.push_back(state.buffers.emplace_back(gpu.buffer(16 * vectors)));
    state.info.output_buffer = state.pages[plan.output_page];
    for (const auto [first, count] : graph.outputs)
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

void take_inputs(Gpu& gpu, NetworkState& state, std::span<const Tensor> inputs) {
    const std::vector<TensorShape>& shapes = state.info.input_shapes;
    require(inputs.size() == shapes.size(), inputs.size(), " inputs were given; the network has ", shapes.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
        state.pages[i] = checked_buffer(gpu, inputs[i], shapes[i], "the input");
}

/// `after(index, bound)` is called when each step has been dispatched.
template <class After>
void run_steps(Gpu& gpu, const NetworkState& state, const After& after) {
    CompiledStep::Bound bound{};
    int level = -1;
    for (std::size_t i = 0; i < state.steps.size(); ++i) {
        if (std::exchange(level, state.info.steps[i].level) != state.info.steps[i].level) gpu.barrier();
        state.steps[i].dispatch(gpu, state.pages, bound);
        after(i, bound);
    }
    gpu.publish();
}

void run(Gpu& gpu, NetworkState& state, std::span<const Tensor> inputs) {
    take_inputs(gpu, state, inputs);
    run_steps(gpu, state, [](std::size_t, CompiledStep::Bound&) {});
}

/// Drivers finish compiling a program when it is first dispatched.
void warm_up(Gpu& gpu, NetworkState& state) {
    std::vector<Tensor> zeros;
    for (const TensorShape& shape : state.info.input_shapes) zeros.push_back(make_tensor(gpu, shape, {}, "the input"));
    run(gpu, state, zeros);
}

ResultStream& requests_of(Gpu& gpu, NetworkState& state) {
    require(state.frames_in_flight > 0, "the network was created with frames_in_flight = 0");
    if (!state.requests) state.requests.emplace(gpu, state.info.memory.outputs, state.frames_in_flight);
    return *state.requests;
}

NetworkResult split_outputs(const NetworkState& state, const Readback& readback) {
    NetworkResult result{readback.frame, readback.dropped, {}};
    for (const BufferView& output : state.info.outputs)
        result.outputs.push_back(readback.values<float>(output.offset, output.bytes / sizeof(float)));
    return result;
}

} // namespace

Network detail::make_inner_network(Gpu& gpu, const Graph& graph, const NetworkDesc& desc) {
    if (!graph.data)
        refuse(StatusCode::empty_object, "the graph is empty", graph.status ? "" : ": ", graph.status.message);
    require_range(desc.frames_in_flight, 0, 64, "frames_in_flight");
    check_weights(*graph.data, desc);
    Network network;
    auto& state = gpu.attach<NetworkState>(network);
    state.frames_in_flight = desc.frames_in_flight;
    for (const Shape& shape : graph.data->inputs) {
        state.info.input_shapes.push_back(as_tensor_shape(shape));
        require_tensor_fits(gpu.limits(), as_tensor_shape(shape), "the input");
    }
    const auto pairs = [&](const TensorShape& input, const ConvDesc& first, const ConvDesc& second) {
        return conv_pair_fuses(gpu, input, first, second);
    };
    const std::size_t page_bytes = std::min(gpu.limits().storage_block_bytes, k_max_page_bytes);
    const Plan plan = make_plan(*graph.data, {desc.fuse, page_bytes, pairs});
    allocate_pages(gpu, state, *graph.data, plan, desc);
    for (const PlanStep& step : plan.steps) {
        const CompiledStep& compiled = state.steps.emplace_back(gpu, plan, step);
        state.info.steps.push_back(describe_step(plan, step, compiled));
        state.info.memory.weights += compiled.weight_bytes();
        check_memory(state.info.memory, desc);
    }
    compile_steps(gpu, state.steps);
    warm_up(gpu, state);
    return network;
}

Network network_create(const Graph& graph, const NetworkDesc& desc) {
    return create<Network>("network_create", [&](Gpu& gpu, Network& network) {
        network = make_inner_network(gpu, graph, desc);
        if (desc.frames_in_flight > 0) requests_of(gpu, gpu.state<NetworkState>(network));
    });
}

void network_destroy(Network& network) {
    network = {};
}

const NetworkInfo& network_info(const Network& network) {
    static const NetworkInfo empty;
    const auto* state = peek<NetworkState>(network);
    return state ? state->info : empty;
}

Status network_run(Network& network, std::span<const Tensor> inputs) {
    return call("network_run", [&](Gpu& gpu) { run(gpu, gpu.state<NetworkState>(network), inputs); });
}

Status network_run(Network& network, const Tensor& input) {
    return network_run(network, std::span(&input, 1));
}

Status network_request(Network& network, std::uint64_t frame) {
    return call("network_request", [&](Gpu& gpu) {
        auto& state = gpu.state<NetworkState>(network);
        requests_of(gpu, state).submit(gpu, state.info.output_buffer, frame);
    });
}

Result<NetworkResult> network_poll(Network& network) {
    return fetch<NetworkResult>("network_poll", [&](Gpu& gpu) {
        auto& state = gpu.state<NetworkState>(network);
        const std::optional<Readback> readback = state.requests ? state.requests->poll(gpu) : std::nullopt;
        return readback ? std::optional(split_outputs(state, *readback)) : std::nullopt;
    });
}

Result<NetworkResult> network_read(Network& network) {
    return fetch<NetworkResult>("network_read", [&](Gpu& gpu) {
        const auto& state = gpu.state<NetworkState>(network);
        std::vector<std::byte> bytes(state.info.output_buffer.bytes);
        gpu.download(state.info.output_buffer, bytes.data());
        return split_outputs(state, {.bytes = bytes});
    });
}

Status network_capture(Network& network, std::span<const Tensor> inputs, int step, Tensor& maps) {
    return call("network_capture", [&](Gpu& gpu) {
        auto& state = gpu.state<NetworkState>(network);
        require_range(step, 0, std::ssize(state.steps) - 1, "the step");
        const std::optional<TensorShape>& shape = state.info.steps[step].feature_maps;
        if (!shape) refuse(StatusCode::invalid_argument, "step ", step, " writes no feature maps");
        const BufferView target = checked_buffer(gpu, maps, *shape, "the tensor for the maps");
        take_inputs(gpu, state, inputs);
        for (const Tensor& input : inputs) require(&input != &maps, "the tensor for the maps is also an input");
        run_steps(gpu, state, [&](std::size_t index, CompiledStep::Bound&) {
            if (std::cmp_equal(index, step)) gpu.copy(state.steps[index].result(state.pages), target);
        });
    });
}

Result<std::vector<double>> network_profile(Network& network, std::span<const Tensor> inputs) {
    return fetch<std::vector<double>>("network_profile", [&](Gpu& gpu) {
        auto& state = gpu.state<NetworkState>(network);
        take_inputs(gpu, state, inputs);
        GpuTimer timer = gpu_timer_create({.max_stages = static_cast<int>(state.steps.size()), .frames_in_flight = 1});
        pass_on(timer.status);
        pass_on(gpu_timer_begin(timer));
        const int repeats = gpu.limits().software ? 1 : k_profile_repeats;
        run_steps(gpu, state, [&](std::size_t index, CompiledStep::Bound& bound) {
            for (int i = 1; i < repeats; ++i) {
                gpu.barrier();
                state.steps[index].dispatch(gpu, state.pages, bound);
            }
            gpu.barrier();
            pass_on(gpu_timer_mark(timer, {}));
        });
        pass_on(gpu_timer_end(timer));
        const Result<FrameTimes> times = gpu_timer_read(timer);
        pass_on(times.status);
        std::vector<double> microseconds;
        for (const StageTime& stage : times->stages) microseconds.push_back(stage.microseconds / repeats);
        return microseconds;
    });
}

} // namespace fn::gfx
