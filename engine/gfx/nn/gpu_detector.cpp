#include "gfx/nn/gpu_detector.h"

#include "gfx/detail/result_stream.h"
#include "gfx/nn/detail/detect/detector_head.h"
#include "gfx/nn/detail/network_state.h"

namespace fn::gfx {

using namespace detail;

namespace {

struct DetectorState : State {
    DetectorInfo info;
    SuppressionRule rule;
    TensorFromImageDesc preparation;
    Tensor input;
    Network network;
    DetectorHead head;
    ResultStream results;
};

void set_thresholds(DetectorState& state, float min_score, float nms_iou) {
    state.rule.set_thresholds(min_score, nms_iou);
    state.info.min_score = min_score;
    state.info.nms_iou = nms_iou;
}

void detect(Gpu& gpu, DetectorState& state, const ImageView& image) {
    const Picture picture = gpu.inspect(image);
    const Rect filled = *pass_on(tensor_from_image(state.input, image, state.preparation));
    pass_on(network_run(state.network, state.input));
    state.head.run(gpu, state.rule, filled, picture.size);
    const BufferView overflow = network_info(state.network).overflow, flag = state.head.suppression().flag();
    if (overflow.bytes > 0) gpu.copy(overflow.part(0, flag.bytes), flag);
}

/// Drivers finish compiling on first use, and that must not fall in a frame.
void warm_up(Gpu& gpu, DetectorState& state) {
    const GpuImage blank = pass_on(gpu_image_create({.size = {1, 1}}));
    pass_on(gpu_image_upload(blank, std::array<std::byte, 4>{}));
    detect(gpu, state, blank);
    if (state.info.masks) state.head.draw_masks(gpu, gpu.inspect(ImageView(blank)), {});
    gpu.fill(state.head.suppression().results());
}

std::optional<DetectorResult> parse(const DetectorState& state, const std::optional<Readback>& readback) {
    if (!readback) return {};
    auto result = unpack_detections<DetectorResult>(*readback);
    result.points = readback->values<glm::vec4>(state.head.suppression().attached().offset,
                                                result.detections.size() * state.info.points);
    result.overflowed = readback->value<std::uint32_t>(state.head.suppression().flag().offset) != 0;
    return result;
}

} // namespace

GpuDetector gpu_detector_create(const Graph& graph, const DetectorDesc& desc) {
    return create<GpuDetector>("gpu_detector_create", [&](Gpu& gpu, GpuDetector& detector) {
        pass_on(graph.status);
        const DetectorHeadDesc head = desc.head != nullptr ? *desc.head : recognise_head(graph);
        // What is wrong with the head is said before the network takes its time to compile.
        const HeadLayout layout = lay_out_head(head, graph, std::vector<std::size_t>(graph.outputs.size()));
        auto& state = gpu.attach<DetectorState>(detector);
        state.info = {.family = head.family,
                      .input_size = layout.input_size,
                      .classes = head.classes,
                      .labels = head.labels,
                      .points = layout.points,
                      .masks = layout.maps > 0};
        const float usual_iou = head.unique && !desc.across_classes ? 1 : head.nms_iou;
        set_thresholds(state, desc.min_score.value_or(head.min_score), desc.nms_iou.value_or(usual_iou));
        state.rule.across_classes = desc.across_classes;
        require(desc.network.max_items == 0, "network.max_items is ", desc.network.max_items,
                "; a detector takes one picture");
        state.preparation = head.input;
        state.network = make_network(gpu, graph, desc.network);
        const NetworkInfo& network = network_info(state.network);
        state.input = pass_on(tensor_create(network.input_shapes[0]));
        state.head = DetectorHead(gpu, head, graph, network.output_buffer, network.outputs, desc.max_detections);
        state.results = ResultStream(gpu, state.head.suppression().results().bytes, desc.frames_in_flight);
        warm_up(gpu, state);
    });
}

DetectorInfo gpu_detector_info(const GpuDetector& detector) {
    const auto* state = peek<DetectorState>(detector);
    return state != nullptr ? state->info : DetectorInfo{};
}

Status gpu_detector_set_thresholds(GpuDetector& detector, float min_score, float nms_iou) {
    return call("gpu_detector_set_thresholds",
                [&](Gpu& gpu) { set_thresholds(gpu.state<DetectorState>(detector), min_score, nms_iou); });
}

Status gpu_detector_set_classes(GpuDetector& detector, std::span<const int> classes) {
    return call("gpu_detector_set_classes",
                [&](Gpu& gpu) { gpu.state<DetectorState>(detector).head.set_classes(gpu, classes); });
}

Status gpu_detector_run(GpuDetector& detector, const ImageView& image, std::uint64_t frame) {
    return call("gpu_detector_run", [&](Gpu& gpu) {
        auto& state = gpu.state<DetectorState>(detector);
        detect(gpu, state, image);
        state.results.submit(gpu, state.head.suppression().results(), frame);
    });
}

Result<DetectorResult> gpu_detector_poll(GpuDetector& detector) {
    return fetch<DetectorResult>("gpu_detector_poll", [&](Gpu& gpu) {
        auto& state = gpu.state<DetectorState>(detector);
        return parse(state, state.results.poll(gpu));
    });
}

Result<DetectorResult> gpu_detector_read(GpuDetector& detector) {
    return fetch<DetectorResult>("gpu_detector_read", [&](Gpu& gpu) {
        auto& state = gpu.state<DetectorState>(detector);
        ResultStream& results = state.results;
        // Unlike the other modules' reads, as released: a host may read until it is told `not_ready`.
        return !results.has_update() || results.is_drained() ? std::nullopt : parse(state, results.read(gpu));
    });
}

BufferView gpu_detector_buffer(const GpuDetector& detector) {
    return gpu_detector_boxes(detector).buffer;
}

BoxBuffer gpu_detector_boxes(const GpuDetector& detector) {
    const auto* state = peek<DetectorState>(detector);
    return state != nullptr ? state->head.suppression().boxes() : BoxBuffer{};
}

BufferView gpu_detector_points(const GpuDetector& detector) {
    const auto* state = peek<DetectorState>(detector);
    return state != nullptr ? state->head.suppression().attached() : BufferView{};
}

Status gpu_detector_draw_masks(const GpuDetector& detector, const ImageView& target, const DetectorMasksDesc& desc) {
    return call("gpu_detector_draw_masks", [&](Gpu& gpu) {
        const auto& state = gpu.state<DetectorState>(detector);
        state.head.draw_masks(gpu, gpu.inspect(target), desc);
    });
}

Network* gpu_detector_network(GpuDetector& detector) {
    auto* state = peek<DetectorState>(detector);
    return state != nullptr ? &state->network : nullptr;
}

const Tensor* gpu_detector_input(const GpuDetector& detector) {
    const auto* state = peek<DetectorState>(detector);
    return state != nullptr ? &state->input : nullptr;
}

void gpu_detector_destroy(GpuDetector& detector) {
    detector = {};
}

} // namespace fn::gfx
