#include "gfx/nn/gpu_picture_model.h"

#include "gfx/detail/target.h"
#include "gfx/nn/detail/network_state.h"
#include "gfx/nn/detail/picture/picture_graph.h"
#include "gfx/nn/detail/tensor_state.h"

#include <glm/common.hpp>

namespace fn::gfx {

using namespace detail;

namespace {

struct PictureRunner : State {
    PictureModelInfo info;
    TensorFromImageDesc preparation;
    int classes = 0;
    std::optional<int> chosen_class;
    std::vector<Tensor> inputs; ///< The picture, then each state.
    Network network;
    Kernel draw;
    std::optional<ReadbackRing> overflow; ///< With fp16.
    bool overflowed = false;
};

void draw_planes(Gpu& gpu, const PictureRunner& runner, const Rect& filled, const Picture& target) {
    const PictureModelInfo& info = runner.info;
    const NetworkInfo& network = network_info(runner.network);
    const glm::dvec2 ratio = glm::dvec2(info.output_size) / glm::dvec2(info.input_size);
    const glm::dvec2 corner = ratio * glm::dvec2(filled.x, filled.y), extent = ratio * glm::dvec2(filled.w, filled.h);
    const glm::ivec2 first = glm::ivec2(filled.x, filled.y) * info.output_size / info.input_size;
    const glm::ivec2 end = glm::ivec2(filled.x + filled.w, filled.y + filled.h) * info.output_size;
    gpu.use(runner.draw);
    gpu.bind(0, network.outputs[0]);
    gpu.uniform(0, target.info());
    gpu.uniform(1, glm::ivec4(info.output_size, runner.classes, runner.chosen_class.value_or(-1)));
    gpu.uniform(2, glm::vec4(corner, extent / glm::dvec2(target.size)));
    gpu.uniform(3, glm::ivec4(first, (end - 1) / info.input_size));
    gpu.uniform(4, glm::vec2(info.range.x, 1 / (info.range.y - info.range.x)));
    if (runner.classes > 0) gpu.bind(1, network.outputs.back());
    gpu.with_image(0, target, [&] { dispatch_each_pixel(gpu, target.size); });
}

/// These copies and the drawing only read the outputs, so no barrier lies between them.
void feed_states_back(Gpu& gpu, const PictureRunner& runner) {
    const auto& network = gpu.state<NetworkState>(runner.network);
    for (std::size_t i = 1; i < runner.inputs.size(); ++i) {
        copy_floats_to_tensor(gpu, network.output_to_tensor, network.info.outputs[i], tensor_shape(runner.inputs[i]),
                              tensor_buffer(runner.inputs[i]));
    }
}

void run_on_picture(Gpu& gpu, PictureRunner& runner, const ImageView& picture, const ImageView& target_view) {
    const Picture target = inspect_target(gpu, target_view);
    const Rect filled = *pass_on(tensor_from_image(runner.inputs[0], picture, runner.preparation));
    pass_on(network_run(runner.network, runner.inputs));
    draw_planes(gpu, runner, filled, target);
    feed_states_back(gpu, runner);
    gpu.publish();
}

void clear_states(Gpu& gpu, const PictureRunner& runner) {
    for (const Tensor& state : std::span(runner.inputs).subspan(1)) gpu.fill(tensor_buffer(state));
}

} // namespace

GpuPictureModel gpu_picture_model_create(const Graph& graph, const PictureModelDesc& desc) {
    return create<GpuPictureModel>("gpu_picture_model_create", [&](Gpu& gpu, GpuPictureModel& model) {
        const PictureGraph wrapped = wrap_picture_model(graph, desc);
        const glm::ivec2 sides = glm::max(wrapped.info.input_size, wrapped.info.output_size);
        require_at_most(std::max(sides.x, sides.y), k_max_image_side, "the longest side of its pictures");
        auto& runner = gpu.attach<PictureRunner>(model);
        runner.info = wrapped.info;
        runner.preparation = wrapped.preparation;
        runner.classes = wrapped.classes;
        if (wrapped.info.has_classes) runner.chosen_class = desc.channel;

        Defines defines = pixel_group_defines();
        defines.insert(defines.end(), {{"SCALING", wrapped.scaling},
                                       {"CHANNELS", wrapped.info.channels},
                                       {"BGR", desc.input.order == ChannelOrder::bgr},
                                       {"PALETTE", desc.palette}});
        runner.draw = gpu.kernel("nn/picture_draw.comp", defines);
        runner.network = make_network(gpu, wrapped.graph, desc.network);
        for (const TensorShape& shape : network_info(runner.network).input_shapes)
            runner.inputs.push_back(make_tensor(gpu, shape, {}, "the input"));

        if (desc.network.precision == Precision::fp16) runner.overflow.emplace(gpu, sizeof(OverflowWords), 1);

        // The network has had its first run already.
        const WarmUpPictures pictures;
        const Rect filled = *pass_on(tensor_from_image(runner.inputs[0], pictures.blank, runner.preparation));
        draw_planes(gpu, runner, filled, gpu.inspect(pictures.target));
        gpu.publish();
    });
}

void gpu_picture_model_destroy(GpuPictureModel& model) {
    model = {};
}

PictureModelInfo gpu_picture_model_info(const GpuPictureModel& model) {
    const auto* runner = peek<PictureRunner>(model);
    return runner != nullptr ? runner->info : PictureModelInfo{};
}

Status gpu_picture_model_run(GpuPictureModel& model, const ImageView& picture, const ImageView& target) {
    return call("gpu_picture_model_run",
                [&](Gpu& gpu) { run_on_picture(gpu, gpu.state<PictureRunner>(model), picture, target); });
}

Result<bool> gpu_picture_model_overflowed(GpuPictureModel& model, bool wait) {
    return fetch<bool>("gpu_picture_model_overflowed", [&](Gpu& gpu) {
        auto& runner = gpu.state<PictureRunner>(model);
        if (!runner.overflow) return std::optional(false);
        if (wait || runner.overflow->empty()) runner.overflow->submit(gpu, 0, {network_info(runner.network).overflow});
        if (const auto words = wait ? runner.overflow->read(gpu) : runner.overflow->poll(gpu))
            runner.overflowed = words->value<OverflowWords>().ever != 0;
        return std::optional(runner.overflowed);
    });
}

Status gpu_picture_model_reset(GpuPictureModel& model) {
    return call("gpu_picture_model_reset", [&](Gpu& gpu) { clear_states(gpu, gpu.state<PictureRunner>(model)); });
}

Network* gpu_picture_model_network(GpuPictureModel& model) {
    auto* runner = peek<PictureRunner>(model);
    return runner != nullptr ? &runner->network : nullptr;
}

} // namespace fn::gfx
