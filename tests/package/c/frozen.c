// What binaries that were built against version 1 of fngfx.h rely on, on 64-bit systems: each field's place, each
// constant's value and each function's type. If this does not compile or link, a change breaks them: mend the change.
#include <fngfx.h>

#define HOLD(condition) extern char holds[(condition) ? 1 : -1]
#define AT(field, offset) (offsetof(T, field) == (offset))
// The structs with an exact size are parts of others or have no size beside them, so they cannot grow.
#define EXACTLY(bytes) (sizeof(T) == (bytes))
#define AT_LEAST(bytes) (sizeof(T) >= (bytes))

// clang-format off
#define T fngfx_context_options
HOLD(AT(size, 0) && AT(baseline, 4) && AT(memory_budget, 8) && AT(program_cache_dir, 16) &&
     AT(use_compile_context, 24) && AT(user, 32) && AT_LEAST(40));
#undef T
#define T fngfx_box
HOLD(AT(x, 0) && AT(y, 4) && AT(w, 8) && AT(h, 12) && EXACTLY(16));
#undef T
#define T fngfx_rect
HOLD(AT(x, 0) && AT(y, 4) && AT(w, 8) && AT(h, 12) && EXACTLY(16));
#undef T
#define T fngfx_yuv
HOLD(AT(layout, 0) && AT(chroma, 4) && AT(bits, 8) && AT(matrix, 12) && AT(full_range, 16) && AT(siting, 20) &&
     EXACTLY(24));
#undef T
#define T fngfx_picture
HOLD(AT(size, 0) && AT(texture, 4) && AT(origin, 8) && AT(light, 12) && AT(part, 16) && AT(turn, 32) &&
     AT(mirrored, 36) && AT(target, 40) && AT(layer, 44) && AT(chroma_textures, 48) && AT(yuv, 56) &&
     AT(transfer, 80) && AT(unused, 84) && AT(image, 88) && AT_LEAST(96));
#undef T
#define T fngfx_image_format
HOLD(AT(size, 0) && AT(width, 4) && AT(height, 8) && AT(pixels, 12) && AT(yuv, 16) && AT(transfer, 40) &&
     AT_LEAST(44));
#undef T
#define T fngfx_plane
HOLD(AT(pixels, 0) && AT(bytes, 8) && AT(row_bytes, 16) && EXACTLY(24));
#undef T
#define T fngfx_buffer
HOLD(AT(offset, 0) && AT(bytes, 8) && AT(name, 16) && AT(unused, 20) && EXACTLY(24));
#undef T
#define T fngfx_boxes
HOLD(AT(size, 0) && AT(count, 4) && AT(buffer, 8) && AT(stride, 32) && AT(offset, 36) && AT(has, 40) &&
     AT(count_offset, 44) && AT(score_offset, 48) && AT(class_offset, 52) && AT(id_offset, 56) &&
     AT(state_offset, 60) && AT_LEAST(64));
#undef T
#define T fngfx_result
HOLD(AT(size, 0) && AT(count, 4) && AT(frame, 8) && AT(dropped, 16) && AT(left_out, 24) && AT(overflowed, 28) &&
     AT_LEAST(32));
#undef T
#define T fngfx_histogram_desc
HOLD(AT(size, 0) && AT(channel_count, 4) && AT(channels, 8) && AT(bins, 24) && AT(min, 28) && AT(max, 32) &&
     AT(max_boxes, 36) && AT(frames_in_flight, 40) && AT(row_bins, 44) && AT(row_channel, 48) && AT(row_min, 52) &&
     AT(row_max, 56) && AT_LEAST(60));
#undef T
#define T fngfx_stats_desc
HOLD(AT(size, 0) && AT(percentiles, 4) && AT(trim_low, 20) && AT(trim_high, 24) && AT(include_outliers, 28) &&
     AT_LEAST(32));
#undef T
#define T fngfx_matcher_desc
HOLD(AT(size, 0) && AT(score, 4) && AT(colour, 8) && AT(max_peaks, 12) && AT(min_distance, 16) && AT(threshold, 24) &&
     AT(min_scale, 28) && AT(max_scale, 32) && AT(frames_in_flight, 36) && AT_LEAST(40));
#undef T
#define T fngfx_peak
HOLD(AT(box, 0) && AT(offset, 16) && AT(score, 24) && AT_LEAST(28));
#undef T
#define T fngfx_onnx_shapes
HOLD(AT(size, 0) && AT(count, 4) && AT(ranks, 8) && AT(sizes, 16) && AT_LEAST(24));
#undef T
#define T fngfx_onnx_sizes
HOLD(AT(size, 0) && AT(picture_size, 4) && AT(input_size, 12) && AT_LEAST(20));
#undef T
#define T fngfx_tracker_desc
HOLD(AT(size, 0) && AT(max_tracks, 4) && AT(method, 8) && AT(rules, 12) && AT(frames_in_flight, 16) &&
     AT(max_delay, 20) && AT(max_missed, 24) && AT(min_iou, 28) && AT(lost_below, 32) && AT(follow_size, 36) &&
     AT(remember, 40) && AT(scores, 44) && AT(unused, 52) && AT(model, 56) && AT(reid, 64) && AT(loading, 72) &&
     AT_LEAST(80));
#undef T
#define T fngfx_detection
HOLD(AT(box, 0) && AT(score, 16) && AT(class_id, 20) && AT_LEAST(24));
#undef T
#define T fngfx_track
HOLD(AT(box, 0) && AT(id, 16) && AT(state, 20) && AT(score, 24) && AT(class_id, 28) && AT(shift, 32) && AT(age, 40) &&
     AT(missed, 44) && AT(detection_score, 48) && AT(detections, 52) && AT_LEAST(56));
#undef T
#define T fngfx_camera
HOLD(AT(size, 0) && AT(pan, 4) && AT(shift, 12) && AT(zoom, 20) && AT(roll, 24) && AT(confidence, 28) && AT(cut, 32) &&
     AT_LEAST(36));
#undef T
#define T fngfx_detector_desc
HOLD(AT(size, 0) && AT(min_score, 4) && AT(nms_iou, 8) && AT(max_detections, 12) && AT(across_classes, 16) &&
     AT(frames_in_flight, 20) && AT(precision, 24) && AT(unused, 28) && AT(loading, 32) && AT(family, 40) &&
     AT_LEAST(48));
#undef T
#define T fngfx_detector_info
HOLD(AT(size, 0) && AT(input_size, 4) && AT(classes, 12) && AT(points, 16) && AT(masks, 20) && AT(min_score, 24) &&
     AT(nms_iou, 28) && AT(family, 32) && AT(labels, 40) && AT_LEAST(48));
#undef T
#define T fngfx_network_desc
HOLD(AT(size, 0) && AT(max_items, 4) && AT(frames_in_flight, 8) && AT(precision, 12) && AT(loading, 16) &&
     AT_LEAST(24));
#undef T
#define T fngfx_shape
HOLD(AT(n, 0) && AT(c, 4) && AT(h, 8) && AT(w, 12) && EXACTLY(16));
#undef T
#define T fngfx_port
HOLD(AT(size, 0) && AT(unused, 4) && AT(shape, 8) && AT(buffer, 24) && AT(name, 48) && AT_LEAST(56));
#undef T
#define T fngfx_input_desc
HOLD(AT(size, 0) && AT(fit, 4) && AT(filter, 8) && AT(order, 12) && AT(mean, 16) && AT(scale, 32) && AT(pad, 48) &&
     AT(crop, 52) && AT(item, 68) && AT_LEAST(72));
#undef T
#define T fngfx_crops_desc
HOLD(AT(size, 0) && AT(margin, 4) && AT(square, 8) && AT(angle, 12) && AT(filter, 16) && AT(order, 20) &&
     AT(mean, 24) && AT(scale, 40) && AT(fill, 56) && AT(frames_in_flight, 72) && AT_LEAST(76));
#undef T
#define T fngfx_turns
HOLD(AT(size, 0) && AT(stride, 4) && AT(buffer, 8) && AT(offset, 32) && AT(to, 36) && AT_LEAST(40));
#undef T
#define T fngfx_crop
HOLD(AT(box, 0) && AT(id, 16) && AT(score, 20) && AT(class_id, 24) && AT(record, 28) && AT(origin, 32) &&
     AT(right, 40) && AT(down, 48) && AT_LEAST(56));
#undef T
#define T fngfx_points_desc
HOLD(AT(size, 0) && AT(points, 4) && AT(values, 8) && AT(normalised, 12) && AT(depth, 16) &&
     AT(frames_in_flight, 20) && AT_LEAST(24));
#undef T
#define T fngfx_picture_model_desc
HOLD(AT(size, 0) && AT(output, 4) && AT(channel, 8) && AT(values, 12) && AT(range, 16) && AT(own_range, 24) &&
     AT(palette, 28) && AT(input_layout, 32) && AT(output_layout, 36) && AT(precision, 40) && AT(unused, 44) &&
     AT(loading, 48) && AT(input, 56) && AT_LEAST(64));
#undef T
#define T fngfx_picture_model_info
HOLD(AT(size, 0) && AT(input_size, 4) && AT(output_size, 12) && AT(output, 20) && AT(channels, 24) && AT(range, 28) &&
     AT(has_classes, 36) && AT_LEAST(40));
#undef T
#define T fngfx_refiner_desc
HOLD(AT(size, 0) && AT(radius, 4) && AT(edge, 8) && AT(contrast, 12) && AT(steadiness, 16) && AT_LEAST(20));
#undef T

HOLD(FNGFX_OK == 0 && FNGFX_NOT_READY == 1 && FNGFX_NO_CONTEXT == 2 && FNGFX_WRONG_CONTEXT == 3 &&
     FNGFX_INVALID_HANDLE == 4 && FNGFX_INVALID_ARGUMENT == 5 && FNGFX_LIMIT_EXCEEDED == 6 && FNGFX_UNSUPPORTED == 7 &&
     FNGFX_INVALID_DATA == 8 && FNGFX_IO_ERROR == 9 && FNGFX_COMPILE_FAILED == 10 && FNGFX_OUT_OF_MEMORY == 11 &&
     FNGFX_DEVICE_LOST == 12 && FNGFX_INTERNAL_ERROR == 13);
HOLD(FNGFX_YUV_NONE == 0 && FNGFX_YUV_Y_UV == 1 && FNGFX_YUV_Y_VU == 2 && FNGFX_YUV_Y_U_V == 3 &&
     FNGFX_YUV_YUYV == 4 && FNGFX_YUV_UYVY == 5);
HOLD(FNGFX_CHROMA_420 == 0 && FNGFX_CHROMA_422 == 1 && FNGFX_CHROMA_444 == 2);
HOLD(FNGFX_MATRIX_BT709 == 0 && FNGFX_MATRIX_BT601 == 1 && FNGFX_MATRIX_BT2020 == 2);
HOLD(FNGFX_SITING_LEFT == 0 && FNGFX_SITING_CENTRE == 1 && FNGFX_SITING_TOP_LEFT == 2);
HOLD(FNGFX_ORIGIN_TOP_LEFT == 0 && FNGFX_ORIGIN_BOTTOM_LEFT == 1);
HOLD(FNGFX_LIGHT_ENCODED == 0 && FNGFX_LIGHT_LINEAR == 1);
HOLD(FNGFX_TURN_NONE == 0 && FNGFX_TURN_RIGHT == 1 && FNGFX_TURN_HALF == 2 && FNGFX_TURN_LEFT == 3);
HOLD(FNGFX_TRANSFER_ORDINARY == 0 && FNGFX_TRANSFER_HLG == 1 && FNGFX_TRANSFER_PQ == 2);
HOLD(FNGFX_TARGET_2D == 0 && FNGFX_TARGET_RECTANGLE == 1 && FNGFX_TARGET_ARRAY == 2);
HOLD(FNGFX_PIXELS_RGBA8 == 0 && FNGFX_PIXELS_RGB8 == 1 && FNGFX_PIXELS_RG8 == 2 && FNGFX_PIXELS_R8 == 3 &&
     FNGFX_PIXELS_SRGB8_ALPHA8 == 4 && FNGFX_PIXELS_RGBA16 == 5 && FNGFX_PIXELS_RG16 == 6 && FNGFX_PIXELS_R16 == 7 &&
     FNGFX_PIXELS_RGBA16F == 8 && FNGFX_PIXELS_R16F == 9 && FNGFX_PIXELS_RGBA32F == 10 && FNGFX_PIXELS_R32F == 11);
HOLD(FNGFX_HAS_COUNT == 1 && FNGFX_HAS_SCORE == 2 && FNGFX_HAS_CLASS == 4 && FNGFX_HAS_ID == 8 &&
     FNGFX_HAS_STATE == 16);
HOLD(FNGFX_POLL == 0 && FNGFX_WAIT == 1);
HOLD(FNGFX_CHANNEL_RED == 0 && FNGFX_CHANNEL_GREEN == 1 && FNGFX_CHANNEL_BLUE == 2 && FNGFX_CHANNEL_LUMA == 3 &&
     FNGFX_CHANNEL_HUE == 4 && FNGFX_CHANNEL_SATURATION == 5 && FNGFX_CHANNEL_LOG_LUMINANCE == 6);
HOLD(FNGFX_SCORE_CORRELATION == 0 && FNGFX_SCORE_SQUARED_DIFFERENCE == 1);
HOLD(FNGFX_ALPHA_IGNORED == 0 && FNGFX_ALPHA_STRAIGHT == 1 && FNGFX_ALPHA_PREMULTIPLIED == 2);
HOLD(FNGFX_FP32 == 0 && FNGFX_FP16 == 1);
HOLD(FNGFX_METHOD_DCF == 0 && FNGFX_METHOD_NCC == 1 && FNGFX_METHOD_SIAMESE == 2);
HOLD(FNGFX_RULES_OVERLAP == 0 && FNGFX_RULES_IDENTITIES == 1);
HOLD(FNGFX_TRACKED == 1 && FNGFX_LOST == 2);
HOLD(FNGFX_NO_CLASS == -1);
HOLD(FNGFX_FIT_STRETCH == 0 && FNGFX_FIT_LETTERBOX_TOP_LEFT == 1 && FNGFX_FIT_LETTERBOX_CENTRE == 2);
HOLD(FNGFX_FILTER_BILINEAR == 0 && FNGFX_FILTER_AREA == 1);
HOLD(FNGFX_ORDER_RGB == 0 && FNGFX_ORDER_BGR == 1);
HOLD(FNGFX_VALUES_PLAIN == 0 && FNGFX_VALUES_SIGMOID == 1 && FNGFX_VALUES_SOFTMAX == 2 && FNGFX_VALUES_ARGMAX == 3);
HOLD(FNGFX_PALETTE_GREY == 0 && FNGFX_PALETTE_HEAT == 1 && FNGFX_PALETTE_CLASSES == 2);
HOLD(FNGFX_LAYOUT_FROM_SHAPE == 0 && FNGFX_LAYOUT_NCHW == 1 && FNGFX_LAYOUT_NHWC == 2);
// clang-format on

HOLD(sizeof(fngfx_handle) == 8 && sizeof(fngfx_status) == 4);

// A conditional does not compile unless both of its pointers have one type.
#define IS(name, result, ...) (fngfx_proc)(1 ? fngfx_##name : (result(*)(__VA_ARGS__))0)
#define CALL(name, ...) IS(name, fngfx_status, __VA_ARGS__)

const fngfx_proc frozen_functions[] = {
    IS(api_version, uint32_t, void),
    IS(message, const char*, void),
    CALL(destroy, fngfx_handle),
    CALL(context_create, fngfx_proc_loader, const fngfx_context_options*, fngfx_context*),
    CALL(context_make_current, fngfx_context),
    IS(context_release_current, void, void),
    CALL(context_abandon, fngfx_context),
    CALL(loading_create, float, fngfx_loading*),
    CALL(loading_progress, fngfx_loading, float*),
    CALL(image_create, const fngfx_image_format*, fngfx_image*),
    CALL(image_upload, fngfx_image, const fngfx_plane*, uint32_t),
    CALL(image_convert, fngfx_image, const fngfx_picture*),
    CALL(image_read, fngfx_image, void*, size_t),
    CALL(image_texture, fngfx_image, uint32_t*),
    CALL(buffer_of, fngfx_handle, uint32_t, fngfx_buffer*),
    CALL(buffer_read, const fngfx_buffer*, void*),
    CALL(boxes_of, fngfx_handle, fngfx_boxes*),
    CALL(fetch, fngfx_handle, int32_t, fngfx_result*),
    CALL(histogram_defaults, fngfx_histogram_desc*, uint32_t),
    CALL(histogram_create, const fngfx_histogram_desc*, fngfx_histogram*),
    CALL(histogram_update, fngfx_histogram, const fngfx_picture*, const fngfx_rect*, const fngfx_picture*,
         const fngfx_boxes*),
    CALL(get_counts, fngfx_histogram, uint32_t, uint32_t*, uint32_t, uint32_t*),
    CALL(stats_defaults, fngfx_stats_desc*, uint32_t),
    CALL(stats_create, fngfx_histogram, const fngfx_stats_desc*, fngfx_stats*),
    CALL(stats_update, fngfx_stats, fngfx_histogram),
    CALL(matcher_defaults, fngfx_matcher_desc*, uint32_t),
    CALL(matcher_create, const fngfx_matcher_desc*, fngfx_matcher*),
    CALL(matcher_set_template, fngfx_matcher, const fngfx_picture*, const fngfx_rect*, const fngfx_picture*, int32_t),
    CALL(matcher_update, fngfx_matcher, const fngfx_picture*),
    CALL(get_peaks, fngfx_matcher, fngfx_peak*, uint32_t, uint32_t),
    CALL(onnx_load, const char*, const fngfx_onnx_shapes*, fngfx_graph*),
    CALL(onnx_load_bytes, const void*, size_t, const fngfx_onnx_shapes*, fngfx_graph*),
    CALL(onnx_load_detector, const char*, const fngfx_onnx_sizes*, fngfx_graph*),
    CALL(onnx_load_picture_model, const char*, const fngfx_onnx_sizes*, fngfx_graph*),
    CALL(onnx_load_tracker, const char*, int32_t, fngfx_tracker_model*),
    CALL(onnx_load_reid, const char*, int32_t, fngfx_reid_model*),
    CALL(tracker_defaults, fngfx_tracker_desc*, uint32_t),
    CALL(tracker_create, const fngfx_tracker_desc*, fngfx_tracker*),
    CALL(tracker_add, fngfx_tracker, const fngfx_picture*, const fngfx_box*, const int32_t*, uint32_t, uint32_t*),
    CALL(tracker_refresh, fngfx_tracker, uint32_t, const fngfx_picture*, const fngfx_box*),
    CALL(tracker_remove, fngfx_tracker, uint32_t),
    CALL(tracker_update, fngfx_tracker, const fngfx_picture*, uint64_t*),
    CALL(tracker_associate, fngfx_tracker, uint64_t, const fngfx_detection*, uint32_t, uint32_t),
    CALL(tracker_associate_boxes, fngfx_tracker, uint64_t, const fngfx_boxes*),
    CALL(get_tracks, fngfx_tracker, fngfx_track*, uint32_t, uint32_t),
    CALL(get_camera, fngfx_tracker, fngfx_camera*),
    CALL(detector_defaults, fngfx_detector_desc*, uint32_t),
    CALL(detector_create, fngfx_graph, const fngfx_detector_desc*, fngfx_detector*),
    CALL(detector_describe, fngfx_detector, fngfx_detector_info*),
    CALL(detector_set_thresholds, fngfx_detector, float, float),
    CALL(detector_set_classes, fngfx_detector, const int32_t*, uint32_t),
    CALL(detector_run, fngfx_detector, const fngfx_picture*, uint64_t),
    CALL(detector_draw_masks, fngfx_detector, const fngfx_picture*, int32_t, int32_t, int32_t, int32_t),
    CALL(get_detections, fngfx_detector, fngfx_detection*, uint32_t, uint32_t),
    CALL(get_points, fngfx_handle, float*, uint32_t),
    CALL(network_defaults, fngfx_network_desc*, uint32_t),
    CALL(input_defaults, fngfx_input_desc*, uint32_t),
    CALL(network_create, fngfx_graph, const fngfx_network_desc*, fngfx_network*),
    CALL(network_ports, fngfx_network, uint32_t*, uint32_t*),
    CALL(network_input, fngfx_network, uint32_t, fngfx_port*),
    CALL(network_output, fngfx_network, uint32_t, fngfx_port*),
    CALL(network_set_picture, fngfx_network, uint32_t, const fngfx_picture*, const fngfx_input_desc*, fngfx_rect*),
    CALL(network_set_values, fngfx_network, uint32_t, const float*, uint32_t),
    CALL(network_set_from_output, fngfx_network, uint32_t, fngfx_network, uint32_t),
    CALL(network_set_zeros, fngfx_network, uint32_t),
    CALL(network_run, fngfx_network, const fngfx_buffer*),
    CALL(network_request, fngfx_network, uint64_t),
    CALL(get_output, fngfx_network, uint32_t, float*, uint32_t),
    CALL(crops_defaults, fngfx_crops_desc*, uint32_t),
    CALL(crops_create, const fngfx_shape*, const fngfx_crops_desc*, fngfx_crops*),
    CALL(crops_update, fngfx_crops, fngfx_network, uint32_t, const fngfx_picture*, const fngfx_boxes*,
         const fngfx_turns*),
    CALL(get_crops, fngfx_handle, fngfx_crop*, uint32_t, uint32_t),
    CALL(points_defaults, fngfx_points_desc*, uint32_t),
    CALL(points_create, fngfx_crops, const fngfx_points_desc*, fngfx_points*),
    CALL(points_update, fngfx_points, fngfx_crops, const fngfx_buffer*),
    CALL(picture_model_defaults, fngfx_picture_model_desc*, uint32_t),
    CALL(picture_model_create, fngfx_graph, const fngfx_picture_model_desc*, fngfx_picture_model*),
    CALL(picture_model_describe, fngfx_picture_model, fngfx_picture_model_info*),
    CALL(picture_model_run, fngfx_picture_model, const fngfx_picture*, const fngfx_picture*),
    CALL(picture_model_overflowed, fngfx_picture_model, int32_t, int32_t*),
    CALL(picture_model_reset, fngfx_picture_model),
    CALL(refiner_defaults, fngfx_refiner_desc*, uint32_t),
    CALL(refiner_create, const fngfx_refiner_desc*, fngfx_refiner*),
    CALL(refiner_run, fngfx_refiner, const fngfx_picture*, const fngfx_picture*, const fngfx_picture*),
    CALL(refiner_reset, fngfx_refiner),
    CALL(background_create, fngfx_background*),
    CALL(background_blur, fngfx_background, const fngfx_picture*, const fngfx_picture*, float, const fngfx_picture*),
    CALL(background_replace, fngfx_background, const fngfx_picture*, const fngfx_picture*, const fngfx_picture*,
         const fngfx_picture*),
};
