// The C API of fngfx, in C99: what an app does in a frame. docs/c-api.md has its rules. Each call is the C++ call of
// about the same name, and the C++ header that each section names defines its fields and limits.
//
// - Every call that can fail returns an fngfx_status, and fngfx_message says why. A call that fails changes nothing.
// - A pointer may be null only where that is said, and none is kept after a call but a context's `user` and its
//   `use_compile_context`.
// - Text is UTF-8. A flag is 0 or 1.
// - A struct that starts with `size` can grow, and `size` is its sizeof. One whose name ends in `_desc` is filled by
//   its `_defaults` call first, and a null one stands for the defaults. Any other starts as zeros, but for `size`.
// - A record in an array can grow too, so a call that takes such an array also takes `record_size`.
#ifndef FNGFX_H
#define FNGFX_H

#include <stddef.h>
#include <stdint.h>

#if defined(_WIN32) && defined(FNGFX_BUILDING_C_API)
#define FNGFX_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define FNGFX_API __attribute__((visibility("default")))
#else
#define FNGFX_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

// Status and handles --------------------------------------------------------------------------------------------------

/// Rises when calls, fields or constants are added. Nothing is ever changed or taken away.
#define FNGFX_API_VERSION 1
/// That of the library which was loaded.
FNGFX_API uint32_t fngfx_api_version(void);

typedef int32_t fngfx_status;
enum {
    FNGFX_OK,
    FNGFX_NOT_READY,        ///< A poll found nothing finished, or a load needs more frames. Not a fault.
    FNGFX_NO_CONTEXT,       ///< No context is current on this thread.
    FNGFX_WRONG_CONTEXT,    ///< The object belongs to another context, or to one that has gone.
    FNGFX_INVALID_HANDLE,   ///< The handle is 0, was destroyed, or is of another kind.
    FNGFX_INVALID_ARGUMENT, ///< A value or a combination of values that has no meaning.
    FNGFX_LIMIT_EXCEEDED,   ///< Past a limit of the library, the device, the object or the caller's array.
    FNGFX_UNSUPPORTED,      ///< Valid input that this library or this driver cannot handle.
    FNGFX_INVALID_DATA,     ///< A file is damaged or contradicts itself.
    FNGFX_IO_ERROR,         ///< A file could not be read.
    FNGFX_COMPILE_FAILED,   ///< The driver rejected a shader.
    FNGFX_OUT_OF_MEMORY,    ///< On the host or the GPU.
    FNGFX_DEVICE_LOST,      ///< The GPU was reset. Abandon the context and start again.
    FNGFX_INTERNAL_ERROR    ///< A fault in the library.
};

/// Why this thread's last failed call failed; never null. It lasts until the next one fails.
FNGFX_API const char* fngfx_message(void);

/// Names an object, and is never used for a second one. A create call that fails gives 0, which names none.
typedef uint64_t fngfx_handle;
typedef fngfx_handle fngfx_context, fngfx_loading, fngfx_image, fngfx_histogram, fngfx_stats, fngfx_matcher,
    fngfx_tracker, fngfx_graph, fngfx_tracker_model, fngfx_reid_model, fngfx_detector, fngfx_network, fngfx_crops,
    fngfx_points, fngfx_picture_model, fngfx_refiner, fngfx_background;

/// Frees an object of any kind, on any thread. Objects that outlive their context refuse work, and still need this.
FNGFX_API fngfx_status fngfx_destroy(fngfx_handle handle);

// The context: gfx/gl_loader.h, gfx/gpu_loading.h ---------------------------------------------------------------------

typedef void (*fngfx_proc)(void);
/// The host's loader: glfwGetProcAddress, eglGetProcAddress or, on 64-bit Windows, a bare wglGetProcAddress.
typedef fngfx_proc (*fngfx_proc_loader)(const char* name);

typedef struct fngfx_context_options {
    uint32_t size;
    int32_t baseline;              ///< Keeps to OpenGL 4.3's minimum limits.
    uint64_t memory_budget;        ///< In bytes of GPU memory; 0 for no limit.
    const char* program_cache_dir; ///< Keeps compiled programs between runs. May be null.
    /// May be null. Makes a second GL context, which shares objects with the first, current on the calling thread, or
    /// releases it. A thread of the library's holds it for as long as the context lives, and compiles for loadings.
    /// That GL context and `user` must outlive fngfx_destroy and fngfx_context_abandon of this one.
    void (*use_compile_context)(void* user, int32_t current);
    void* user;
} fngfx_context_options;

/// Starts the library on the GL context that is current, and makes the result current on this thread. `options` may be
/// null. Destroy it while both are current; otherwise it is abandoned.
FNGFX_API fngfx_status fngfx_context_create(fngfx_proc_loader get_proc, const fngfx_context_options* options,
                                            fngfx_context* context);
/// A context may be current on one thread at a time, where its GL context must be current too.
FNGFX_API fngfx_status fngfx_context_make_current(fngfx_context context);
FNGFX_API void fngfx_context_release_current(void);
/// For when the GL context has gone or was reset: no GL call is made from here on, not even by fngfx_destroy.
FNGFX_API fngfx_status fngfx_context_abandon(fngfx_context context);

/// A create call whose desc names a `loading` works for about `milliseconds`, and gives FNGFX_NOT_READY until it has
/// finished. Repeat it in each frame with the same arguments. A loading serves one load at a time, and destroying it
/// cancels that.
FNGFX_API fngfx_status fngfx_loading_create(float milliseconds, fngfx_loading* loading);
/// From 0 to under 1 during a load, and 0 between loads.
FNGFX_API fngfx_status fngfx_loading_progress(fngfx_loading loading, float* progress);

// Pictures: gfx/gpu_image.h -------------------------------------------------------------------------------------------

/// In the picture's pixels, from its top left.
typedef struct fngfx_box {
    float x, y, w, h;
} fngfx_box;

typedef struct fngfx_rect {
    int32_t x, y, w, h;
} fngfx_rect;

enum { FNGFX_YUV_NONE, FNGFX_YUV_Y_UV, FNGFX_YUV_Y_VU, FNGFX_YUV_Y_U_V, FNGFX_YUV_YUYV, FNGFX_YUV_UYVY };
enum { FNGFX_CHROMA_420, FNGFX_CHROMA_422, FNGFX_CHROMA_444 };
enum { FNGFX_MATRIX_BT709, FNGFX_MATRIX_BT601, FNGFX_MATRIX_BT2020 };
enum { FNGFX_SITING_LEFT, FNGFX_SITING_CENTRE, FNGFX_SITING_TOP_LEFT };

typedef struct fngfx_yuv {
    int32_t layout; ///< FNGFX_YUV_*. NV12 and P010 are Y_UV, and I420 is Y_U_V.
    int32_t chroma;
    int32_t bits; ///< 8 to 16; 0 stands for 8.
    int32_t matrix;
    int32_t full_range;
    int32_t siting;
} fngfx_yuv;

enum { FNGFX_ORIGIN_TOP_LEFT, FNGFX_ORIGIN_BOTTOM_LEFT };
enum { FNGFX_LIGHT_ENCODED, FNGFX_LIGHT_LINEAR };
enum { FNGFX_TURN_NONE, FNGFX_TURN_RIGHT, FNGFX_TURN_HALF, FNGFX_TURN_LEFT };
enum { FNGFX_TRANSFER_ORDINARY, FNGFX_TRANSFER_HLG, FNGFX_TRANSFER_PQ };
enum { FNGFX_TARGET_2D, FNGFX_TARGET_RECTANGLE, FNGFX_TARGET_ARRAY };

/// Borrows a texture of the host's, or an fngfx_image, for the length of a call.
typedef struct fngfx_picture {
    uint32_t size;
    uint32_t texture; ///< GL's name; with `yuv`, of the first plane.
    int32_t origin;   ///< FNGFX_ORIGIN_BOTTOM_LEFT for a texture that was rendered.
    int32_t light;
    fngfx_rect part; ///< As glViewport counts. All zero: the whole texture.
    int32_t turn;
    int32_t mirrored;
    int32_t target;
    int32_t layer;
    uint32_t chroma_textures[2];
    fngfx_yuv yuv;
    int32_t transfer;
    uint32_t unused;
    fngfx_image image; ///< In place of `texture`, `chroma_textures`, `yuv` and `transfer`, which then stay zero.
} fngfx_picture;

/// The 16F formats take and give 32-bit floats.
enum {
    FNGFX_PIXELS_RGBA8,
    FNGFX_PIXELS_RGB8,
    FNGFX_PIXELS_RG8,
    FNGFX_PIXELS_R8,
    FNGFX_PIXELS_SRGB8_ALPHA8,
    FNGFX_PIXELS_RGBA16,
    FNGFX_PIXELS_RG16,
    FNGFX_PIXELS_R16,
    FNGFX_PIXELS_RGBA16F,
    FNGFX_PIXELS_R16F,
    FNGFX_PIXELS_RGBA32F,
    FNGFX_PIXELS_R32F
};

typedef struct fngfx_image_format {
    uint32_t size;
    int32_t width, height;
    int32_t pixels; ///< Not used with `yuv`.
    fngfx_yuv yuv;
    int32_t transfer;
} fngfx_image_format;

/// Pixels on the CPU, top row first.
typedef struct fngfx_plane {
    const void* pixels;
    size_t bytes;
    size_t row_bytes; ///< 0 for packed rows.
} fngfx_plane;

/// A texture of the library's own, for pictures that start on the CPU and as a target.
FNGFX_API fngfx_status fngfx_image_create(const fngfx_image_format* format, fngfx_image* image);
/// Takes one plane, or as many as its YUV layout has. Does not wait.
FNGFX_API fngfx_status fngfx_image_upload(fngfx_image image, const fngfx_plane* planes, uint32_t count);
/// Fills it with any picture as upright RGB. If its size differs, it gets a new texture.
FNGFX_API fngfx_status fngfx_image_convert(fngfx_image image, const fngfx_picture* picture);
/// Waits for the GPU, and gives packed rows. `bytes` is exactly their size.
FNGFX_API fngfx_status fngfx_image_read(fngfx_image image, void* pixels, size_t bytes);
/// GL's name of its texture, or of its first plane.
FNGFX_API fngfx_status fngfx_image_texture(fngfx_image image, uint32_t* texture);

// Results on the GPU: gfx/gpu_ssbo.h, gfx/gpu_boxes.h -----------------------------------------------------------------

/// A range of a GL buffer, the library's or the host's.
typedef struct fngfx_buffer {
    uint64_t offset, bytes;
    uint32_t name; ///< GL's.
    uint32_t unused;
} fngfx_buffer;

/// The result of a histogram, stats, matcher, tracker, detector, crops or points, for the host's shaders. It is the
/// same for as long as the object lives, in the std430 layout that the C++ header gives. `part` is 0, or 1 for a
/// tracker's details and a detector's points.
FNGFX_API fngfx_status fngfx_buffer_of(fngfx_handle handle, uint32_t part, fngfx_buffer* buffer);
/// Waits for the GPU, and copies `buffer->bytes` bytes.
FNGFX_API fngfx_status fngfx_buffer_read(const fngfx_buffer* buffer, void* bytes);

enum { FNGFX_HAS_COUNT = 1, FNGFX_HAS_SCORE = 2, FNGFX_HAS_CLASS = 4, FNGFX_HAS_ID = 8, FNGFX_HAS_STATE = 16 };

/// Says where the fields of `count` records lie in a buffer, in bytes from its start to those of the first record.
typedef struct fngfx_boxes {
    uint32_t size;
    int32_t count;
    fngfx_buffer buffer;
    int32_t stride;
    int32_t offset; ///< Of x, y, w and h.
    uint32_t has;   ///< FNGFX_HAS_*: which of the following there are.
    int32_t count_offset, score_offset, class_offset, id_offset, state_offset;
} fngfx_boxes;

/// The boxes of a matcher, tracker or detector, for association, histograms and crops with no copy to the CPU.
FNGFX_API fngfx_status fngfx_boxes_of(fngfx_handle handle, fngfx_boxes* boxes);

// Results on the CPU --------------------------------------------------------------------------------------------------

enum {
    FNGFX_POLL, ///< The oldest finished result that was not yet given, or FNGFX_NOT_READY. Never waits.
    FNGFX_WAIT  ///< Waits for the newest, as the C++ API's reads do.
};

typedef struct fngfx_result {
    uint32_t size;
    uint32_t count;     ///< Of histograms, peaks, tracks, detections, outputs or crops.
    uint64_t frame;     ///< The update's number, from 0; for a detector or a network, the one that was given.
    uint64_t dropped;   ///< Results so far that were overwritten before anyone fetched them.
    uint32_t left_out;  ///< Objects that got no track so far, or no crop; 1 if a detector's list was cut short.
    int32_t overflowed; ///< A half overflowed in a network of FNGFX_FP16, so the result is not to be trusted.
} fngfx_result;

/// Fetches a result of a histogram, matcher, tracker, detector, network, crops or points. The object keeps it until the
/// next fetch that succeeds, and the fngfx_get_* calls copy it out. Their `capacity` counts the array's elements; if it
/// is too small they write nothing and give FNGFX_LIMIT_EXCEEDED.
FNGFX_API fngfx_status fngfx_fetch(fngfx_handle handle, int32_t mode, fngfx_result* result);

// Histograms: gfx/gpu_histogram_image.h, gfx/gpu_histogram_stats.h ----------------------------------------------------

enum {
    FNGFX_CHANNEL_RED,
    FNGFX_CHANNEL_GREEN,
    FNGFX_CHANNEL_BLUE,
    FNGFX_CHANNEL_LUMA,
    FNGFX_CHANNEL_HUE,
    FNGFX_CHANNEL_SATURATION,
    FNGFX_CHANNEL_LOG_LUMINANCE
};

typedef struct fngfx_histogram_desc {
    uint32_t size;
    int32_t channel_count;
    int32_t channels[4];
    int32_t bins;
    float min, max;
    int32_t max_boxes;
    int32_t frames_in_flight;
    int32_t row_bins; ///< Unless 0, each histogram is 2-D, with this second axis.
    int32_t row_channel;
    float row_min, row_max;
} fngfx_histogram_desc;

FNGFX_API fngfx_status fngfx_histogram_defaults(fngfx_histogram_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_histogram_create(const fngfx_histogram_desc* desc, fngfx_histogram* histogram);
/// Counts the pixels in `rect` and under `mask`, apart for each of `boxes`. Each of the three may be null.
FNGFX_API fngfx_status fngfx_histogram_update(fngfx_histogram histogram, const fngfx_picture* picture,
                                              const fngfx_rect* rect, const fngfx_picture* mask,
                                              const fngfx_boxes* boxes);
/// The bins of histogram `box * channel_count + channel`. `outliers`, unless null, gets the counts of values below the
/// range, above it and not a number.
FNGFX_API fngfx_status fngfx_get_counts(fngfx_histogram histogram, uint32_t index, uint32_t* bins, uint32_t capacity,
                                        uint32_t outliers[3]);

typedef struct fngfx_stats_desc {
    uint32_t size;
    float percentiles[4];
    float trim_low, trim_high;
    int32_t include_outliers;
} fngfx_stats_desc;

/// Means, percentiles and cumulative sums of a histogram, which stay on the GPU: see fngfx_buffer_of.
FNGFX_API fngfx_status fngfx_stats_defaults(fngfx_stats_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_stats_create(fngfx_histogram histogram, const fngfx_stats_desc* desc, fngfx_stats* stats);
FNGFX_API fngfx_status fngfx_stats_update(fngfx_stats stats, fngfx_histogram histogram);

// Template matching: gfx/vision/gpu_matcher.h -------------------------------------------------------------------------

enum { FNGFX_SCORE_CORRELATION, FNGFX_SCORE_SQUARED_DIFFERENCE };
enum { FNGFX_ALPHA_IGNORED, FNGFX_ALPHA_STRAIGHT, FNGFX_ALPHA_PREMULTIPLIED };

typedef struct fngfx_matcher_desc {
    uint32_t size;
    int32_t score;
    int32_t colour;
    int32_t max_peaks;
    int32_t min_distance[2]; ///< Both -1: half the template's size.
    float threshold;         ///< NaN: none.
    float min_scale, max_scale;
    int32_t frames_in_flight;
} fngfx_matcher_desc;

typedef struct fngfx_peak {
    fngfx_box box;
    float offset[2]; ///< Add this to the box's corner for the position below a pixel.
    float score;
} fngfx_peak;

FNGFX_API fngfx_status fngfx_matcher_defaults(fngfx_matcher_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_matcher_create(const fngfx_matcher_desc* desc, fngfx_matcher* matcher);
/// Copies the template from `rect` of `picture`, under `mask`. Each of those two may be null.
FNGFX_API fngfx_status fngfx_matcher_set_template(fngfx_matcher matcher, const fngfx_picture* picture,
                                                  const fngfx_rect* rect, const fngfx_picture* mask, int32_t alpha);
FNGFX_API fngfx_status fngfx_matcher_update(fngfx_matcher matcher, const fngfx_picture* picture);
/// Best first.
FNGFX_API fngfx_status fngfx_get_peaks(fngfx_matcher matcher, fngfx_peak* peaks, uint32_t capacity,
                                       uint32_t record_size);

// Models: gfx/onnx. These need no context, so any thread may call them. -----------------------------------------------

enum { FNGFX_FP32, FNGFX_FP16 };

/// The shapes of a model's first inputs, in place of what it declares.
typedef struct fngfx_onnx_shapes {
    uint32_t size;
    uint32_t count;
    const uint32_t* ranks; ///< One for each input.
    const int64_t* sizes;  ///< Each input's in turn, outermost first.
} fngfx_onnx_shapes;

/// Each is a width and a height, or zeros for the default.
typedef struct fngfx_onnx_sizes {
    uint32_t size;
    int32_t picture_size[2]; ///< Of the pictures that it will see, for a model with no size of its own.
    int32_t input_size[2];   ///< Of the network, in place of the model's own.
} fngfx_onnx_sizes;

/// `shapes` and `sizes` may be null. A graph or a model may be destroyed once what is made of it has been created.
FNGFX_API fngfx_status fngfx_onnx_load(const char* path, const fngfx_onnx_shapes* shapes, fngfx_graph* graph);
FNGFX_API fngfx_status fngfx_onnx_load_bytes(const void* bytes, size_t count, const fngfx_onnx_shapes* shapes,
                                             fngfx_graph* graph);
FNGFX_API fngfx_status fngfx_onnx_load_detector(const char* path, const fngfx_onnx_sizes* sizes, fngfx_graph* graph);
FNGFX_API fngfx_status fngfx_onnx_load_picture_model(const char* path, const fngfx_onnx_sizes* sizes,
                                                     fngfx_graph* graph);
FNGFX_API fngfx_status fngfx_onnx_load_tracker(const char* folder, int32_t precision, fngfx_tracker_model* model);
FNGFX_API fngfx_status fngfx_onnx_load_reid(const char* path, int32_t precision, fngfx_reid_model* model);

// Tracking: gfx/vision/gpu_tracker.h ----------------------------------------------------------------------------------

enum { FNGFX_METHOD_DCF, FNGFX_METHOD_NCC, FNGFX_METHOD_SIAMESE };
enum { FNGFX_RULES_OVERLAP, FNGFX_RULES_IDENTITIES };
enum { FNGFX_TRACKED = 1, FNGFX_LOST = 2 };
enum { FNGFX_NO_CLASS = -1 };

typedef struct fngfx_tracker_desc {
    uint32_t size;
    int32_t max_tracks;
    int32_t method;
    int32_t rules; ///< FNGFX_RULES_IDENTITIES for a real detector, and for the camera's motion.
    int32_t frames_in_flight;
    int32_t max_delay;
    int32_t max_missed;
    float min_iou;
    float lost_below;
    int32_t follow_size;
    int32_t remember;
    float scores[2]; ///< Of the detector's worthless and of its sure detections. Both NaN: from those seen so far.
    uint32_t unused;
    fngfx_tracker_model model; ///< For FNGFX_METHOD_SIAMESE; otherwise 0.
    fngfx_reid_model reid;     ///< May be 0.
    fngfx_loading loading;     ///< May be 0.
} fngfx_tracker_desc;

typedef struct fngfx_detection {
    fngfx_box box;
    float score;
    int32_t class_id;
} fngfx_detection;

typedef struct fngfx_track {
    fngfx_box box;
    uint32_t id;
    int32_t state; ///< FNGFX_TRACKED or FNGFX_LOST.
    float score;
    int32_t class_id;
    float shift[2];
    uint32_t age, missed;
    float detection_score;
    uint32_t detections;
} fngfx_track;

typedef struct fngfx_camera {
    uint32_t size;
    float pan[2];   ///< The median shift of the confident tracks.
    float shift[2]; ///< This and the rest are the background's, with FNGFX_RULES_IDENTITIES.
    float zoom, roll, confidence;
    int32_t cut;
} fngfx_camera;

FNGFX_API fngfx_status fngfx_tracker_defaults(fngfx_tracker_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_tracker_create(const fngfx_tracker_desc* desc, fngfx_tracker* tracker);
/// Starts to follow all of `boxes`, or none. `classes` and `ids` have one for each, and may be null.
FNGFX_API fngfx_status fngfx_tracker_add(fngfx_tracker tracker, const fngfx_picture* picture, const fngfx_box* boxes,
                                         const int32_t* classes, uint32_t count, uint32_t* ids);
FNGFX_API fngfx_status fngfx_tracker_refresh(fngfx_tracker tracker, uint32_t id, const fngfx_picture* picture,
                                             const fngfx_box* box);
FNGFX_API fngfx_status fngfx_tracker_remove(fngfx_tracker tracker, uint32_t id);
/// Moves every track on to `picture`. `frame`, unless null, gets that frame's number.
FNGFX_API fngfx_status fngfx_tracker_update(fngfx_tracker tracker, const fngfx_picture* picture, uint64_t* frame);
/// Hands in all that a detector found on `frame`. If it did not run, make no call.
FNGFX_API fngfx_status fngfx_tracker_associate(fngfx_tracker tracker, uint64_t frame, const fngfx_detection* detections,
                                               uint32_t count, uint32_t record_size);
FNGFX_API fngfx_status fngfx_tracker_associate_boxes(fngfx_tracker tracker, uint64_t frame, const fngfx_boxes* boxes);
/// By rising id.
FNGFX_API fngfx_status fngfx_get_tracks(fngfx_tracker tracker, fngfx_track* tracks, uint32_t capacity,
                                        uint32_t record_size);
FNGFX_API fngfx_status fngfx_get_camera(fngfx_tracker tracker, fngfx_camera* camera);

// Detectors: gfx/nn/gpu_detector.h ------------------------------------------------------------------------------------

typedef struct fngfx_detector_desc {
    uint32_t size;
    float min_score, nms_iou; ///< NaN: the family's.
    int32_t max_detections;
    int32_t across_classes;
    int32_t frames_in_flight;
    int32_t precision;
    uint32_t unused;
    fngfx_loading loading; ///< May be 0.
    const char* family;    ///< Such as "yolov8". Null: told from the model.
} fngfx_detector_desc;

/// Its text lasts as long as the detector.
typedef struct fngfx_detector_info {
    uint32_t size;
    int32_t input_size[2];
    int32_t classes;
    int32_t points; ///< Of each box.
    int32_t masks;
    float min_score, nms_iou;
    const char* family;
    const char* const* labels; ///< A name for each class, or null.
} fngfx_detector_info;

FNGFX_API fngfx_status fngfx_detector_defaults(fngfx_detector_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_detector_create(fngfx_graph graph, const fngfx_detector_desc* desc,
                                             fngfx_detector* detector);
FNGFX_API fngfx_status fngfx_detector_describe(fngfx_detector detector, fngfx_detector_info* info);
FNGFX_API fngfx_status fngfx_detector_set_thresholds(fngfx_detector detector, float min_score, float nms_iou);
/// Keeps only these classes. None stands for all.
FNGFX_API fngfx_status fngfx_detector_set_classes(fngfx_detector detector, const int32_t* classes, uint32_t count);
/// `frame` only tags the result.
FNGFX_API fngfx_status fngfx_detector_run(fngfx_detector detector, const fngfx_picture* picture, uint64_t frame);
/// Draws the masks of up to `count` detections from `first` on: over the picture's extent if `columns` and `rows` are
/// 0, and otherwise each in a tile of its own.
FNGFX_API fngfx_status fngfx_detector_draw_masks(fngfx_detector detector, const fngfx_picture* target, int32_t first,
                                                 int32_t count, int32_t columns, int32_t rows);
/// Best first.
FNGFX_API fngfx_status fngfx_get_detections(fngfx_detector detector, fngfx_detection* detections, uint32_t capacity,
                                            uint32_t record_size);
/// Of a detector or of points: four floats for each point of each box in turn. The first two are its x and y.
FNGFX_API fngfx_status fngfx_get_points(fngfx_handle handle, float* values, uint32_t capacity);

// Networks: gfx/nn/network.h, gfx/nn/tensor.h. A network has a tensor for each input, which starts as zeros. ----------

typedef struct fngfx_network_desc {
    uint32_t size;
    int32_t max_items; ///< Unless 0, a run computes the graph once for each of up to this many items.
    int32_t frames_in_flight;
    int32_t precision;
    fngfx_loading loading; ///< May be 0.
} fngfx_network_desc;

typedef struct fngfx_shape {
    int32_t n, c, h, w;
} fngfx_shape;

/// An input or an output.
typedef struct fngfx_port {
    uint32_t size;
    uint32_t unused;
    fngfx_shape shape;
    fngfx_buffer buffer; ///< An output's floats are dense, and an input's in slices of four channels.
    const char* name;    ///< The model's. It lasts as long as the network.
} fngfx_port;

enum { FNGFX_FIT_STRETCH, FNGFX_FIT_LETTERBOX_TOP_LEFT, FNGFX_FIT_LETTERBOX_CENTRE };
enum { FNGFX_FILTER_BILINEAR, FNGFX_FILTER_AREA };
enum { FNGFX_ORDER_RGB, FNGFX_ORDER_BGR };

/// How a picture becomes an input. Each channel is (value - mean) * scale, where values go from 0 to 1.
typedef struct fngfx_input_desc {
    uint32_t size;
    int32_t fit;
    int32_t filter;
    int32_t order;
    float mean[4], scale[4];
    float pad;
    fngfx_rect crop; ///< All zero: the whole picture.
    int32_t item;
} fngfx_input_desc;

FNGFX_API fngfx_status fngfx_network_defaults(fngfx_network_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_input_defaults(fngfx_input_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_network_create(fngfx_graph graph, const fngfx_network_desc* desc, fngfx_network* network);
FNGFX_API fngfx_status fngfx_network_ports(fngfx_network network, uint32_t* inputs, uint32_t* outputs);
FNGFX_API fngfx_status fngfx_network_input(fngfx_network network, uint32_t input, fngfx_port* port);
FNGFX_API fngfx_status fngfx_network_output(fngfx_network network, uint32_t output, fngfx_port* port);
/// `filled`, unless null, gets the rectangle of the input that the picture fills.
FNGFX_API fngfx_status fngfx_network_set_picture(fngfx_network network, uint32_t input, const fngfx_picture* picture,
                                                 const fngfx_input_desc* desc, fngfx_rect* filled);
/// Takes all of the input's values, in NCHW order.
FNGFX_API fngfx_status fngfx_network_set_values(fngfx_network network, uint32_t input, const float* values,
                                                uint32_t count);
/// Copies an output of the latest run of `source`, which may be this network, on the GPU.
FNGFX_API fngfx_status fngfx_network_set_from_output(fngfx_network network, uint32_t input, fngfx_network source,
                                                     uint32_t output);
FNGFX_API fngfx_status fngfx_network_set_zeros(fngfx_network network, uint32_t input);
/// `items` is null for all of them, or a buffer that starts with their number, as that of crops does.
FNGFX_API fngfx_status fngfx_network_run(fngfx_network network, const fngfx_buffer* items);
/// Queues a copy of the latest run's outputs for FNGFX_POLL. FNGFX_WAIT needs none.
FNGFX_API fngfx_status fngfx_network_request(fngfx_network network, uint64_t frame);
/// Dense and row-major.
FNGFX_API fngfx_status fngfx_get_output(fngfx_network network, uint32_t output, float* values, uint32_t capacity);

// A network for each box: gfx/nn/gpu_crops.h, gfx/nn/gpu_points.h -----------------------------------------------------

typedef struct fngfx_crops_desc {
    uint32_t size;
    float margin;
    int32_t square; ///< Each box grows to the crop's proportions, and is not stretched.
    float angle;
    int32_t filter;
    int32_t order;
    float mean[4], scale[4], fill[4];
    int32_t frames_in_flight;
} fngfx_crops_desc;

/// A further turn for each record of the boxes.
typedef struct fngfx_turns {
    uint32_t size;
    int32_t stride;
    fngfx_buffer buffer;
    int32_t offset; ///< Of an angle or, with `to`, of a point.
    int32_t to;     ///< Unless 0, the bytes from that point to a second. The line between them is level in the crop.
} fngfx_turns;

typedef struct fngfx_crop {
    fngfx_box box;
    uint32_t id;
    float score;
    int32_t class_id;
    uint32_t record;
    float origin[2], right[2], down[2]; ///< Pixel (u, v) of the crop is origin + u * right + v * down in the picture.
} fngfx_crop;

FNGFX_API fngfx_status fngfx_crops_defaults(fngfx_crops_desc* desc, uint32_t size);
/// `batch` is the shape of the network's input.
FNGFX_API fngfx_status fngfx_crops_create(const fngfx_shape* batch, const fngfx_crops_desc* desc, fngfx_crops* crops);
/// Writes a crop of each box to the first items of the network's input. `turns` may be null.
FNGFX_API fngfx_status fngfx_crops_update(fngfx_crops crops, fngfx_network network, uint32_t input,
                                          const fngfx_picture* picture, const fngfx_boxes* boxes,
                                          const fngfx_turns* turns);
/// Of crops or of points.
FNGFX_API fngfx_status fngfx_get_crops(fngfx_handle handle, fngfx_crop* crops, uint32_t capacity, uint32_t record_size);

typedef struct fngfx_points_desc {
    uint32_t size;
    int32_t points; ///< Of one item. It has no default.
    int32_t values; ///< Of one point.
    int32_t normalised;
    int32_t depth;
    int32_t frames_in_flight;
} fngfx_points_desc;

FNGFX_API fngfx_status fngfx_points_defaults(fngfx_points_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_points_create(fngfx_crops crops, const fngfx_points_desc* desc, fngfx_points* points);
/// Maps what a network found in the crops, in the buffer of one of its outputs, back to the picture.
FNGFX_API fngfx_status fngfx_points_update(fngfx_points points, fngfx_crops crops, const fngfx_buffer* found);

// Masks: gfx/nn/gpu_picture_model.h, gfx/vision/gpu_mask_refiner.h, gfx/vision/gpu_background.h -----------------------

enum { FNGFX_VALUES_PLAIN, FNGFX_VALUES_SIGMOID, FNGFX_VALUES_SOFTMAX, FNGFX_VALUES_ARGMAX };
enum { FNGFX_PALETTE_GREY, FNGFX_PALETTE_HEAT, FNGFX_PALETTE_CLASSES };
enum { FNGFX_LAYOUT_FROM_SHAPE, FNGFX_LAYOUT_NCHW, FNGFX_LAYOUT_NHWC };

typedef struct fngfx_picture_model_desc {
    uint32_t size;
    int32_t output;  ///< -1: the first picture of one channel, or else the first picture.
    int32_t channel; ///< -1: all.
    int32_t values;
    float range[2]; ///< The values that are written as 0 and 1. Both NaN: the usual ones.
    int32_t own_range;
    int32_t palette;
    int32_t input_layout, output_layout;
    int32_t precision;
    uint32_t unused;
    fngfx_loading loading;         ///< May be 0.
    const fngfx_input_desc* input; ///< May be null.
} fngfx_picture_model_desc;

typedef struct fngfx_picture_model_info {
    uint32_t size;
    int32_t input_size[2], output_size[2];
    int32_t output;
    int32_t channels;
    float range[2];
    int32_t has_classes;
} fngfx_picture_model_info;

FNGFX_API fngfx_status fngfx_picture_model_defaults(fngfx_picture_model_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_picture_model_create(fngfx_graph graph, const fngfx_picture_model_desc* desc,
                                                  fngfx_picture_model* model);
FNGFX_API fngfx_status fngfx_picture_model_describe(fngfx_picture_model model, fngfx_picture_model_info* info);
FNGFX_API fngfx_status fngfx_picture_model_run(fngfx_picture_model model, const fngfx_picture* picture,
                                               const fngfx_picture* target);
/// Whether a half has overflowed in any run so far. FNGFX_POLL tells a frame or two late.
FNGFX_API fngfx_status fngfx_picture_model_overflowed(fngfx_picture_model model, int32_t mode, int32_t* overflowed);
/// Forgets a recurrent model's state: for a seek or a cut.
FNGFX_API fngfx_status fngfx_picture_model_reset(fngfx_picture_model model);

typedef struct fngfx_refiner_desc {
    uint32_t size;
    int32_t radius;
    float edge, contrast, steadiness;
} fngfx_refiner_desc;

/// Makes a coarse mask follow the edges of its picture, and keeps it from flickering.
FNGFX_API fngfx_status fngfx_refiner_defaults(fngfx_refiner_desc* desc, uint32_t size);
FNGFX_API fngfx_status fngfx_refiner_create(const fngfx_refiner_desc* desc, fngfx_refiner* refiner);
FNGFX_API fngfx_status fngfx_refiner_run(fngfx_refiner refiner, const fngfx_picture* picture, const fngfx_picture* mask,
                                         const fngfx_picture* target);
FNGFX_API fngfx_status fngfx_refiner_reset(fngfx_refiner refiner);

/// Blurs what a mask leaves out, with a deviation of `blur` pixels, or puts `other` in its place.
FNGFX_API fngfx_status fngfx_background_create(fngfx_background* background);
FNGFX_API fngfx_status fngfx_background_blur(fngfx_background background, const fngfx_picture* picture,
                                             const fngfx_picture* mask, float blur, const fngfx_picture* target);
FNGFX_API fngfx_status fngfx_background_replace(fngfx_background background, const fngfx_picture* picture,
                                                const fngfx_picture* mask, const fngfx_picture* other,
                                                const fngfx_picture* target);

#ifdef __cplusplus
}
#endif

#endif
