#include "gfx/nn/gpu_detector.h"

#include "gfx/detail/result_stream.h"
#include "gfx/nn/detail/detect/detector_head.h"
#include "gfx/nn/detail/network_state.h"

namespace fn::gfx {

using namespace detail;

namespace {

struct DetectorState : State {
    DetectorInfo info;
    TensorFromImageDesc preparation;
    Tensor input;
    Network network;
    DetectorHead head;
    ResultStream results;
};

void set_thresholds(DetectorInfo& info, float min_score, float nms_iou) {
    require(min_score >= 0 && min_score <= 1, "min_score is ", min_score, "; it must be from 0 to 1");
    require(nms_iou >= 0 && nms_iou <= 1, "nms_iou is ", nms_iou, "; it must be from 0 to 1");
    info.min_score = min_score;
    info.nms_iou = nms_iou;
}

void detect(Gpu& gpu, DetectorState& state, const ImageView& image) {
    const Picture picture = gpu.inspect(image);
    const Rect filled = *pass_on(tensor_from_image(state.input, image, state.preparation));
    pass_on(network_run(state.network, state.input));
    state.head.run(gpu, state.info.min_score, state.info.nms_iou, filled, picture.size);
}

std::optional<DetectorResult> parse(const std::optional<Readback>& readback) {
    if (!readback) return {};
    const auto header = readback->value<DetectionsHeader>();
    return DetectorResult{readback->frame, readback->dropped, header.truncated != 0,
                          readback->values<Detection>(sizeof header, header.count)};
}

} // namespace

GpuDetector gpu_detector_create(const Graph& graph, const DetectorDesc& desc) {
    return create<GpuDetector>("gpu_detector_create", [&](Gpu& gpu, GpuDetector& detector) {
        pass_on(graph.status);
        const DetectorLayout layout = recognise_detector(graph.inputs, graph.outputs);
        const DetectorFamily& family = *layout.family;
        auto& state = gpu.attach<DetectorState>(detector);
        state.info = {.family = family.name, .input_size = layout.input_size, .classes = layout.classes};
        set_thresholds(state.info, desc.min_score.value_or(family.min_score), desc.nms_iou.value_or(family.nms_iou));
        require(desc.network.max_items == 0, "network.max_items is ", desc.network.max_items,
                "; a detector takes one picture");
        state.preparation = family.input;
        state.network = make_network(gpu, graph, desc.network);
        const NetworkInfo& network = network_info(state.network);
        state.input = pass_on(tensor_create(network.input_shapes[0]));
        state.head = DetectorHead(gpu, layout, network.output_buffer, network.outputs, desc.max_detections);
        state.results = ResultStream(gpu, state.head.detections().bytes, desc.frames_in_flight);

        // Drivers finish compiling on first use, and that must not fall in a frame.
        const GpuImage blank = pass_on(gpu_image_create({.size = {1, 1}}));
        pass_on(gpu_image_upload(blank, std::array<std::byte, 4>{}));
        detect(gpu, state, blank);
        gpu.fill(state.head.detections());
    });
}

DetectorInfo gpu_detector_info(const GpuDetector& detector) {
    const auto* state = peek<DetectorState>(detector);
    return state != nullptr ? state->info : DetectorInfo{};
}

Status gpu_detector_set_thresholds(GpuDetector& detector, float min_score, float nms_iou) {
    return call("gpu_detector_set_thresholds",
                [&](Gpu& gpu) { set_thresholds(gpu.state<DetectorState>(detector).info, min_score, nms_iou); });
}

Status gpu_detector_run(GpuDetector& detector, const ImageView& image, std::uint64_t frame) {
    return call("gpu_detector_run", [&](Gpu& gpu) {
        auto& state = gpu.state<DetectorState>(detector);
        detect(gpu, state, image);
        state.results.submit(gpu, state.head.detections(), frame);
    });
}

Result<DetectorResult> gpu_detector_poll(GpuDetector& detector) {
    return fetch<DetectorResult>("gpu_detector_poll",
                                 [&](Gpu& gpu) { return parse(gpu.state<DetectorState>(detector).results.poll(gpu)); });
}

Result<DetectorResult> gpu_detector_read(GpuDetector& detector) {
    return fetch<DetectorResult>("gpu_detector_read", [&](Gpu& gpu) {
        ResultStream& results = gpu.state<DetectorState>(detector).results;
        // Unlike the other modules' reads, as released: a host may read until it is told `not_ready`.
        return !results.has_update() || results.is_drained() ? std::nullopt : parse(results.read(gpu));
    });
}

BufferView gpu_detector_buffer(const GpuDetector& detector) {
    const auto* state = peek<DetectorState>(detector);
    return state != nullptr ? state->head.detections() : BufferView{};
}

BoxBuffer gpu_detector_boxes(const GpuDetector& detector) {
    const BufferView buffer = gpu_detector_buffer(detector);
    if (buffer.id == 0) return {};
    constexpr int k_first = sizeof(DetectionsHeader);
    return {.buffer = buffer,
            .count = static_cast<int>((buffer.bytes - k_first) / sizeof(Detection)),
            .stride = sizeof(Detection),
            .offset = k_first,
            .count_offset = offsetof(DetectionsHeader, count),
            .score_offset = k_first + offsetof(Detection, score),
            .class_offset = k_first + offsetof(Detection, class_id)};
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
