// FROZEN: a user's program, written against release 0.1.0. Never edit it to make a change pass: mend the change.
// Calls with braces for arguments, which a new overload would make ambiguous. They are compiled and linked, never run.
#include "released.h"

namespace released {

void core_braces(const Ssbo& buffer, const GpuImage& image, GpuTimer& timer, void* out) {
    box_iou({}, {});
    context_create(headless_get_proc, {});
    context_make_current({});
    context_stats({});
    headless_create({});
    headless_make_current({});
    compile_compute({}, {}, {});
    delete_compute_program({});
    dispatch_1d({}, {});
    ssbo_create({}, {}, {});
    ssbo_upload(buffer, {}, {}, {});
    ssbo_readback(buffer, {}, {}, {});
    buffer_readback({}, out);
    buffer_readback({buffer.id, 0, 4}, out);
    gpu_image_create({});
    gpu_image_upload(image, {});
    gpu_image_upload(image, {}, {});
    gpu_image_readback(image, {});
    gpu_timer_create({});
    gpu_timer_mark(timer, {});
}

void histogram_braces(const GpuHistogram1D& counts, GpuImageHistogram& histogram, GpuHistogramStats& stats,
                      const GpuImage& image, const Ssbo& buffer) {
    gpu_histogram_1d_create({});
    gpu_histogram_1d_accumulate(counts, {}, {}, {}, {}, {});
    gpu_histogram_1d_readback(counts, {}, {});
    gpu_image_histogram_create({});
    gpu_image_histogram_update(histogram, {});
    gpu_image_histogram_update(histogram, {1}, {});
    gpu_image_histogram_update_boxes(histogram, image, {});
    gpu_image_histogram_update_boxes(histogram, {}, {}, {});
    gpu_image_histogram_update_boxes(histogram, image, {buffer, 1});
    gpu_image_histogram_update_boxes(histogram, image, {buffer, 1, 48, 16});
    gpu_image_histogram_update_boxes(histogram, image, {.buffer = buffer, .count = 1});
    gpu_histogram_stats_create({});
    gpu_histogram_stats_create({}, {});
    gpu_histogram_stats_update(stats, {});
}

void vision_braces(GpuCorrelator& correlator, GpuMatcher& matcher, GpuTracker& tracker, const GpuImage& image,
                   const Detection* detections) {
    gpu_correlator_create({});
    gpu_correlator_update(correlator, {}, {});
    gpu_matcher_create({});
    gpu_matcher_set_template(matcher, {});
    gpu_matcher_set_template(matcher, {image});
    gpu_matcher_update(matcher, {});
    gpu_tracker_create({});
    gpu_tracker_add(tracker, {}, {1, 2, 30, 40});
    gpu_tracker_add(tracker, {1}, {.x = 1, .w = 30});
    gpu_tracker_refresh(tracker, {}, {}, {});
    gpu_tracker_remove(tracker, {});
    gpu_tracker_update(tracker, {});
    gpu_tracker_update(tracker, {1});
    gpu_tracker_update(tracker, {1, Origin::bottom_left});
    gpu_tracker_associate(tracker, {}, {});
    gpu_tracker_associate(tracker, 0, {detections, 2});
    gpu_tracker_inspect(tracker, {});
}

void nn_braces(Tensor& tensor, Layer& layer, Network& network, GpuDetector& detector, const std::string& path) {
    tensor_create({});
    tensor_create({}, {});
    tensor_upload(tensor, {});
    tensor_from_image(tensor, {});
    tensor_from_image(tensor, {1}, {});
    tensor_to_image(tensor, {});
    tensor_to_image({}, {1}, {});
    layer_create_conv({}, {});
    layer_create_dense({}, {});
    layer_create_pool({}, {});
    layer_create_activation({}, {});
    layer_create_softmax({});
    layer_forward(layer, {}, tensor, {});
    layer_backward(layer, {}, {}, {});
    layer_tensor(layer, {});
    network_create({});
    network_create({}, {});
    network_run(network, {&tensor, 1});
    network_request(network, {});
    network_capture(network, {}, {}, tensor);
    network_profile(network, {});
    gpu_detector_create({});
    gpu_detector_create({}, {});
    gpu_detector_set_thresholds(detector, {}, {});
    gpu_detector_run(detector, {});
    gpu_detector_run(detector, {1}, {});
    onnx_load(path, {});
    onnx_load("model.onnx");
    onnx_load(std::vector<std::byte>(), {});
    onnx_signature("model.onnx");
    onnx_tensor_load({});
    onnx_tensor_save({}, {});
    onnx_load_detector({});
    onnx_load_detector({}, {});
}

} // namespace released
