// Running a network and collecting its outputs. network_create.cpp builds it.
#include "gfx/nn/network.h"

#include "gfx/gpu_timer.h"
#include "gfx/nn/detail/network_state.h"
#include "gfx/nn/detail/tensor_state.h"

#include <algorithm>
#include <utility>

namespace fn::gfx {

using namespace detail;

namespace {

/// A step is timed over this many dispatches, since one is too short for the timer.
constexpr int k_profile_repeats = 8;

void take_inputs(Gpu& gpu, NetworkState& state, std::span<const Tensor> inputs) {
    const std::vector<TensorShape>& shapes = state.info.input_shapes;
    require(inputs.size() == shapes.size(), inputs.size(), " inputs were given; the network has ", shapes.size());
    for (std::size_t i = 0; i < inputs.size(); ++i)
        state.pages[i] = checked_buffer(gpu, inputs[i], shapes[i], "the input");
}

/// `after(index, bound)` is called when each step has been dispatched. With no `count`, every item is in use.
template <class After>
void run_steps(Gpu& gpu, const NetworkState& state, const After& after, const std::optional<Words>& count = {}) {
    if (state.parts->items) state.parts->items->write(gpu, count);
    CompiledStep::Bound bound{};
    int level = -1;
    for (std::size_t i = 0; i < state.parts->steps.size(); ++i) {
        if (std::exchange(level, state.info.steps[i].level) != state.info.steps[i].level) gpu.barrier();
        if (state.parts->items && i + 1 == state.parts->steps.size()) state.parts->items->bind_count(gpu);
        state.parts->steps[i].dispatch(gpu, state.pages, state.overflow, bound);
        after(i, bound);
    }
    gpu.publish();
}

void run(Gpu& gpu, NetworkState& state, std::span<const Tensor> inputs, const std::optional<Words>& count = {}) {
    take_inputs(gpu, state, inputs);
    run_steps(
        gpu, state, [](std::size_t, CompiledStep::Bound&) {}, count);
}

/// Axes of size 1 do not change the order of the values.
std::vector<int> axes_that_order(const TensorShape& shape) {
    std::vector<int> sizes = {shape.n, shape.c, shape.h, shape.w};
    std::erase(sizes, 1);
    return sizes;
}

NetworkResult split_outputs(const NetworkState& state, const Readback& readback) {
    NetworkResult result{readback.frame, readback.dropped, {}};
    for (const BufferView& output : state.info.outputs)
        result.outputs.push_back(readback.values<float>(output.offset, output.bytes / sizeof(float)));
    result.overflowed =
        state.info.overflow.bytes > 0 && readback.value<OverflowWords>(state.info.overflow.offset).last_run != 0;
    return result;
}

void copy_feature_maps(Gpu& gpu, const NetworkState& state, const Placement& from, const BufferView& tensor) {
    const BufferView& page = state.pages[from.page];
    if (!from.half) return gpu.copy(page.part(sizeof(glm::vec4) * from.offset, tensor.bytes), tensor);
    const auto slices = static_cast<int>(tensor.bytes / sizeof(glm::vec4));
    gpu.barrier();
    gpu.use(state.halves_to_tensor);
    gpu.bind(0, tensor);
    gpu.bind(1, page);
    gpu.uniform(0, glm::ivec2(from.offset, slices));
    gpu.dispatch_linear(ceil_div(slices, k_element_lanes));
}

} // namespace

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

Status network_run_items(Network& network, std::span<const Tensor> inputs, const BufferView& count) {
    return call("network_run_items", [&](Gpu& gpu) {
        auto& state = gpu.state<NetworkState>(network);
        require(state.parts->items.has_value(), "the network was created with max_items = 0");
        run(gpu, state, inputs, inspect_words(gpu, count, sizeof(std::uint32_t), "the count"));
    });
}

Status network_run_items(Network& network, const Tensor& input, const BufferView& count) {
    return network_run_items(network, std::span(&input, 1), count);
}

Status network_output_to_tensor(const Network& network, int output, Tensor& tensor) {
    return call("network_output_to_tensor", [&](Gpu& gpu) {
        const auto& state = gpu.state<NetworkState>(network);
        require_range(output, 0, std::ssize(state.info.outputs) - 1, "the output");
        const auto& target = gpu.state<TensorState>(tensor);
        const TensorShape& shape = state.info.output_shapes[output];
        if (axes_that_order(shape) != axes_that_order(target.shape))
            refuse(StatusCode::invalid_argument, "the tensor is ", describe(target.shape), ", but output ", output,
                   " is ", describe(shape));
        copy_floats_to_tensor(gpu, state.output_to_tensor, state.info.outputs[output], target.shape, target.buffer);
        gpu.publish();
    });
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
        require_range(step, 0, std::ssize(state.parts->steps) - 1, "the step");
        const std::optional<TensorShape>& shape = state.info.steps[step].feature_maps;
        if (!shape) refuse(StatusCode::invalid_argument, "step ", step, " writes no feature maps");
        const BufferView target = checked_buffer(gpu, maps, *shape, "the tensor for the maps");
        take_inputs(gpu, state, inputs);
        for (const Tensor& input : inputs) require(&input != &maps, "the tensor for the maps is also an input");
        run_steps(gpu, state, [&](std::size_t index, CompiledStep::Bound& bound) {
            if (std::cmp_not_equal(index, step)) return;
            copy_feature_maps(gpu, state, state.parts->steps[index].result(), target);
            bound = {};
        });
    });
}

Result<std::vector<double>> network_profile(Network& network, std::span<const Tensor> inputs) {
    return fetch<std::vector<double>>("network_profile", [&](Gpu& gpu) {
        auto& state = gpu.state<NetworkState>(network);
        take_inputs(gpu, state, inputs);
        GpuTimer timer =
            gpu_timer_create({.max_stages = static_cast<int>(state.parts->steps.size()), .frames_in_flight = 1});
        pass_on(timer.status);
        pass_on(gpu_timer_begin(timer));
        const int repeats = gpu.limits().software ? 1 : k_profile_repeats;
        run_steps(gpu, state, [&](std::size_t index, CompiledStep::Bound& bound) {
            for (int i = 1; i < repeats; ++i) {
                gpu.barrier();
                state.parts->steps[index].dispatch(gpu, state.pages, state.overflow, bound);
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
