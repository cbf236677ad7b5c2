#include "gfx/nn/gpu_suppressor.h"

#include "gfx/detail/boxes.h"
#include "gfx/detail/result_stream.h"
#include "gfx/nn/detail/detect/suppression.h"

namespace fn::gfx {

using namespace detail;

namespace {

struct SuppressorState : State {
    int max_boxes = 0;
    SuppressionRule rule;
    Kernel gather;
    Suppression suppression;
    ResultStream results;

    void suppress(Gpu& gpu, const BoxSource& boxes) const {
        gpu.use(gather);
        boxes.bind(gpu, 0, 1);
        suppression.append(gpu, rule, std::max(boxes.count(), 1));
        suppression.run(gpu, rule);
        gpu.publish();
    }

    [[nodiscard]] SuppressorResult unpack(const Readback& readback) const {
        auto result = unpack_detections<SuppressorResult>(readback);
        result.sources = readback.values<std::uint32_t>(suppression.sources().offset, result.detections.size());
        return result;
    }
};

} // namespace

GpuSuppressor gpu_suppressor_create(const SuppressorDesc& desc) {
    return create<GpuSuppressor>("gpu_suppressor_create", [&](Gpu& gpu, GpuSuppressor& suppressor) {
        require_range(desc.max_boxes, 1, Suppression::k_max_candidates, "max_boxes");
        auto& state = gpu.attach<SuppressorState>(suppressor);
        state.max_boxes = desc.max_boxes;
        state.rule.set_thresholds(desc.min_score, desc.nms_iou);
        state.rule.across_classes = desc.across_classes;
        state.suppression = Suppression(gpu, desc.max_boxes, desc.max_detections);
        state.results = ResultStream(gpu, state.suppression.results().bytes, desc.frames_in_flight);
        state.gather = gpu.kernel("nn/detectors/gather.comp", {{"GROUP", Suppression::k_append_group}});
        // Drivers finish compiling on first use, and that must not fall in a frame. With no records nothing is read.
        state.suppress(gpu, {.block = state.suppression.sources()});
    });
}

Status gpu_suppressor_set_thresholds(GpuSuppressor& suppressor, float min_score, float nms_iou) {
    return call("gpu_suppressor_set_thresholds",
                [&](Gpu& gpu) { gpu.state<SuppressorState>(suppressor).rule.set_thresholds(min_score, nms_iou); });
}

Status gpu_suppressor_update(GpuSuppressor& suppressor, const BoxBuffer& boxes) {
    return call("gpu_suppressor_update", [&](Gpu& gpu) {
        auto& state = gpu.state<SuppressorState>(suppressor);
        state.suppress(gpu, inspect_boxes(gpu, boxes, state.max_boxes));
        state.results.submit(gpu, state.suppression.results());
    });
}

BoxBuffer gpu_suppressor_boxes(const GpuSuppressor& suppressor) {
    const auto* state = peek<SuppressorState>(suppressor);
    return state != nullptr ? state->suppression.boxes() : BoxBuffer{};
}

BufferView gpu_suppressor_sources(const GpuSuppressor& suppressor) {
    const auto* state = peek<SuppressorState>(suppressor);
    return state != nullptr ? state->suppression.sources() : BufferView{};
}

Result<SuppressorResult> gpu_suppressor_poll(GpuSuppressor& suppressor) {
    return fetch<SuppressorResult>("gpu_suppressor_poll", [&](Gpu& gpu) {
        auto& state = gpu.state<SuppressorState>(suppressor);
        const std::optional<Readback> readback = state.results.poll(gpu);
        return readback ? std::optional(state.unpack(*readback)) : std::nullopt;
    });
}

Result<SuppressorResult> gpu_suppressor_read(GpuSuppressor& suppressor) {
    return fetch<SuppressorResult>("gpu_suppressor_read", [&](Gpu& gpu) {
        auto& state = gpu.state<SuppressorState>(suppressor);
        return state.unpack(state.results.read(gpu));
    });
}

void gpu_suppressor_destroy(GpuSuppressor& suppressor) {
    suppressor = {};
}

} // namespace fn::gfx
