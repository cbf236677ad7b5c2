// One dispatch counts all channels of all boxes; histogram/image.comp says how.
#include "gfx/gpu_histogram_image.h"

#include "gfx/detail/boxes.h"
#include "gfx/detail/histogram.h"
#include "gfx/detail/histogram_axis.h"
#include "gfx/detail/inputs.h"
#include "gfx/detail/result_stream.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <iterator>

namespace fn::gfx {

using namespace detail;

namespace {

/// On a CPU, starting a group costs as much as counting thousands of pixels.
constexpr int k_software_groups = 8;
/// Bounds the loops of one invocation when many boxes share the groups.
constexpr int k_max_invocation_pixels = 2048;
/// The most steps of a search among the edges.
constexpr int k_max_search_steps = 17;

/// What an update's arguments change in the kernel.
struct Variant {
    int levels = 0; ///< The top level of an integer texture, or 0.
    int format_flags = 0;
    bool mask = false;
    bool boxes = false;

    bool operator==(const Variant&) const = default;
};

/// One for each channel, then that of the rows. None when counting by level.
using Axes = std::vector<HistogramAxis>;

struct ImageHistogramState : State {
    ImageHistogramDesc desc;
    int channels = 0;
    int bins = 0; ///< Of one record: columns times rows.
    Buffer records, sums, finished_groups, edges;
    ResultStream results;
    int filled_boxes = 0; ///< Records past those of this many boxes are zero.
    Variant variant;
    Kernel kernel;
    Axes axes; ///< Those in `edges`.
};

bool has_levels(Channel channel) {
    return channel <= Channel::luma;
}

bool counts_by_level(const ImageHistogramDesc& desc, const Variant& variant) {
    return variant.levels == 255 && !desc.rows && std::all_of(desc.channels.begin(), desc.channels.end(), has_levels);
}

/// Counting by level needs a multiple of 256. Intel's invocations keep their pixels in registers only in a small group.
glm::ivec2 group_threads(const Gpu& gpu) {
    return {32, gpu.limits().few_registers ? 8 : 32};
}

/// The pixels of one invocation. Counting by level is short enough to unroll over many.
glm::ivec2 invocation_span(const ImageHistogramDesc& desc, const Variant& variant) {
    return counts_by_level(desc, variant) ? glm::ivec2(4, 2) : glm::ivec2(2, 1);
}

void require_axis(Channel channel, int bins, float min, float max) {
    require(channel >= Channel::red && channel <= Channel::log_luminance, static_cast<int>(channel),
            " is not a Channel");
    require_range(bins, 1, k_max_histogram_bins, "the number of bins");
    require_histogram_range(min, max);
}

/// A bound in levels. One that is a level but for its rounding to float, as 16 / 255.0f is, becomes that level.
double in_levels(float bound, int levels) {
    const double exact = static_cast<double>(bound) * levels;
    return std::abs(exact - std::round(exact)) <= FLT_EPSILON * std::abs(exact) ? std::round(exact) : exact;
}

HistogramAxis channel_axis(Channel channel, int bins, float min, float max, int levels) {
    if (channel == Channel::hue || channel == Channel::saturation) {
        return {.bins = bins,
                .low = min,
                .high = max,
                .values = levels > 0 ? AxisValues::integer_ratios : AxisValues::float_ratios,
                .max_denominator = channel == Channel::hue ? 6 * levels : levels};
    }
    if (levels == 0 || !has_levels(channel)) return {.bins = bins, .low = min, .high = max};
    const double low = in_levels(min, levels);
    return {.bins = bins, .low = low, .high = std::max(in_levels(max, levels), low + std::abs(low) * DBL_EPSILON)};
}

Axes axes_of(const ImageHistogramDesc& desc, const Variant& variant) {
    Axes axes;
    if (counts_by_level(desc, variant)) return axes;
    for (const Channel channel : desc.channels) {
        axes.push_back(channel_axis(channel, desc.bins, desc.min, desc.max, variant.levels));
    }
    if (const auto& rows = desc.rows) {
        axes.push_back(channel_axis(rows->channel, rows->bins, rows->min, rows->max, variant.levels));
    }
    return axes;
}

bool needs_search(const Axes& axes) {
    return std::any_of(axes.begin(), axes.end(), axis_needs_search);
}

Kernel compile(Gpu& gpu, const ImageHistogramState& state, const Variant& variant, const Axes& axes) {
    const ImageHistogramDesc& desc = state.desc;
    const bool by_level = counts_by_level(desc, variant);
    const int slots = state.channels * (by_level ? 256 : record_words(state.bins));
    const glm::ivec2 span = invocation_span(desc, variant);
    std::string list;
    for (const Channel channel : desc.channels) list += text(list.empty() ? "" : ", ", static_cast<int>(channel));
    return gpu.kernel("histogram/image.comp", {{"CHANNELS", state.channels},
                                               {"CHANNEL_LIST", list},
                                               {"BINS", desc.bins},
                                               {"ROWS", desc.rows ? desc.rows->bins : 0},
                                               {"ROW_CHANNEL", desc.rows ? static_cast<int>(desc.rows->channel) : 0},
                                               {"LEVELS", variant.levels},
                                               {"FORMAT_FLAGS", variant.format_flags},
                                               {"MASK", variant.mask},
                                               {"BOXES", variant.boxes},
                                               {"BY_LEVEL", by_level},
                                               {"SEARCH", needs_search(axes)},
                                               {"SLOTS", slots},
                                               {"SLOTS_FIT", slots_fit(gpu, slots)},
                                               {"THREADS_X", group_threads(gpu).x},
                                               {"THREADS_Y", group_threads(gpu).y},
                                               {"SPAN_X", span.x},
                                               {"SPAN_Y", span.y}});
}

void upload_edges(Gpu& gpu, const ImageHistogramState& state, const Axes& axes) {
    const ImageHistogramDesc& desc = state.desc;
    std::vector<glm::ivec2> edges;
    for (const HistogramAxis& axis : axes) std::ranges::copy(axis_edges(axis), std::back_inserter(edges));
    if (axes.empty()) {
        const HistogramAxis axis = channel_axis(Channel::luma, desc.bins, desc.min, desc.max, 255);
        for (int level = 0; level <= 255; ++level) edges.emplace_back(axis_word(axis, level), 0);
    }
    gpu.upload(state.edges.part(0, edges.size() * sizeof(glm::ivec2)), edges.data());
}

void choose_kernel(Gpu& gpu, ImageHistogramState& state, Picture picture, bool mask, bool boxes) {
    picture.flipped = false; // The kernel takes this flag from its uniform.
    const Variant variant{.levels = picture.levels(), .format_flags = picture.info().z, .mask = mask, .boxes = boxes};
    if (state.kernel.program != 0 && variant == state.variant) return;
    Axes axes = axes_of(state.desc, variant);
    const Kernel kernel = compile(gpu, state, variant, axes);
    if (state.kernel.program == 0 || axes != state.axes) upload_edges(gpu, state, axes);
    state.kernel = kernel;
    state.axes = std::move(axes);
    state.variant = variant;
}

void set_axes(Gpu& gpu, const ImageHistogramState& state) {
    gpu.bind(k_edges_binding, state.edges);
    if (needs_search(state.axes)) return;
    for (int i = 0; i < std::ssize(state.axes); ++i) {
        gpu.uniform(i < state.channels ? 2 + i : 10, axis_estimate(state.axes[i]));
    }
}

/// Left, top, right and bottom of the part of `rect` that is in the picture.
glm::ivec4 clipped_bounds(const std::optional<Rect>& rect, glm::ivec2 size) {
    if (!rect) return {0, 0, size};
    require(rect->w >= 0 && rect->h >= 0, "the rectangle is ", glm::ivec2(rect->w, rect->h),
            "; no side can be negative");
    const auto clip = [](std::int64_t start, int length, int end) {
        return std::clamp<std::int64_t>(start + length, 0, end);
    };
    return {clip(rect->x, 0, size.x), clip(rect->y, 0, size.y), clip(rect->x, rect->w, size.x),
            clip(rect->y, rect->h, size.y)};
}

int groups_for_each_box(const Gpu& gpu, const ImageHistogramState& state, glm::ivec4 bounds, int boxes) {
    const glm::ivec2 span = invocation_span(state.desc, state.variant), tile = group_threads(gpu) * span;
    const int tiles = ceil_div(bounds.z - bounds.x, tile.x) * ceil_div(bounds.w - bounds.y, tile.y);
    const int steps = needs_search(state.axes) ? k_max_search_steps : 1;
    const int fewest = ceil_div(tiles, k_max_invocation_pixels / steps / (span.x * span.y));
    // No more than run at once, as each must add its counts to the total.
    const int groups = gpu.limits().software ? k_software_groups : gpu.limits().processors;
    return std::max({std::min(groups / std::max(boxes, 1), tiles), fewest, 1});
}

/// Without `boxes`, the region is the one box.
void update(Gpu& gpu, ImageHistogramState& state, const ImageView& image, const BoxBuffer* boxes,
            const HistogramRegion& region) {
    const Picture picture = gpu.inspect(image);
    const std::optional<Picture> mask = inspect_mask(gpu, region.mask, picture.size);
    const int count = boxes != nullptr ? boxes->count : 1;
    const bool reads_boxes = boxes != nullptr && count != 0;
    const BoxSource source = reads_boxes ? inspect_boxes(gpu, *boxes, state.desc.max_boxes) : BoxSource{state.records};
    const glm::ivec4 bounds = clipped_bounds(region.rect, picture.size);
    choose_kernel(gpu, state, picture, mask.has_value(), boxes != nullptr);

    gpu.use(state.kernel);
    gpu.bind(0, state.records);
    gpu.bind(1, state.sums);
    gpu.bind(2, state.finished_groups);
    gpu.bind_picture(0, 0, picture);
    gpu.uniform(1, bounds);
    set_axes(gpu, state);
    if (mask) gpu.bind_picture(1, 12, *mask);
    if (boxes != nullptr) source.bind(gpu, 3, 13);
    // Boxes that the last update had and this one lacks run as empty ones, which zeroes their records.
    gpu.dispatch(groups_for_each_box(gpu, state, bounds, count), std::max(count, state.filled_boxes));
    state.filled_boxes = count;
    state.results.submit(gpu, state.records.part(0, record_bytes(state.bins) * state.channels * count));
}

ImageHistogramResult unpack(const Readback& readback, int bins) {
    ImageHistogramResult result{.frame = readback.frame, .dropped = readback.dropped};
    for (std::size_t at = 0; at < readback.bytes.size(); at += record_bytes(bins)) {
        result.histograms.push_back({readback.values<std::uint32_t>(at, bins),
                                     readback.value<HistogramOutliers>(at + bins * sizeof(std::uint32_t))});
    }
    return result;
}

} // namespace

GpuImageHistogram gpu_image_histogram_create(const ImageHistogramDesc& desc) {
    return create<GpuImageHistogram>("gpu_image_histogram_create", [&](Gpu& gpu, GpuImageHistogram& histogram) {
        require_range(std::ssize(desc.channels), 1, 4, "the number of channels");
        for (const Channel channel : desc.channels) require_axis(channel, desc.bins, desc.min, desc.max);
        if (const auto& rows = desc.rows) require_axis(rows->channel, rows->bins, rows->min, rows->max);
        const std::int64_t bins = std::int64_t{desc.bins} * (desc.rows ? desc.rows->bins : 1);
        require_at_most(bins, k_max_histogram_bins, "columns times rows");
        require_range(desc.max_boxes, 1, k_max_histogram_boxes, "max_boxes");

        auto& state = gpu.attach<ImageHistogramState>(histogram);
        state.desc = desc;
        state.channels = static_cast<int>(desc.channels.size());
        state.bins = static_cast<int>(bins);
        const std::size_t bytes = record_bytes(state.bins) * state.channels * desc.max_boxes;
        require_at_most(bytes, gpu.limits().storage_block_bytes, "the size in bytes of all the boxes' histograms");
        state.results = ResultStream(gpu, bytes, desc.frames_in_flight);
        state.records = gpu.buffer(bytes);
        state.sums = gpu.buffer(bytes);
        const int edges = state.channels * (desc.bins + 1) + (desc.rows ? desc.rows->bins + 1 : 0);
        state.edges = gpu.buffer(std::max(edges, 256) * sizeof(glm::ivec2));
        state.finished_groups = gpu.buffer(desc.max_boxes * sizeof(std::uint32_t));
    });
}

Status gpu_image_histogram_update(GpuImageHistogram& histogram, const ImageView& image, const HistogramRegion& region) {
    return call("gpu_image_histogram_update",
                [&](Gpu& gpu) { update(gpu, gpu.state<ImageHistogramState>(histogram), image, nullptr, region); });
}

Status gpu_image_histogram_update_boxes(GpuImageHistogram& histogram, const ImageView& image, const BoxBuffer& boxes,
                                        const HistogramRegion& region) {
    return call("gpu_image_histogram_update_boxes",
                [&](Gpu& gpu) { update(gpu, gpu.state<ImageHistogramState>(histogram), image, &boxes, region); });
}

HistogramView gpu_image_histogram_view(const GpuImageHistogram& histogram) {
    const auto* state = peek<ImageHistogramState>(histogram);
    if (state == nullptr) return {};
    return {state->records, state->desc.max_boxes * state->channels, state->bins, state->desc.min, state->desc.max};
}

Result<ImageHistogramResult> gpu_image_histogram_poll(GpuImageHistogram& histogram) {
    return fetch<ImageHistogramResult>("gpu_image_histogram_poll", [&](Gpu& gpu) {
        auto& state = gpu.state<ImageHistogramState>(histogram);
        const auto readback = state.results.poll(gpu);
        return readback ? std::optional(unpack(*readback, state.bins)) : std::nullopt;
    });
}

Result<ImageHistogramResult> gpu_image_histogram_read(GpuImageHistogram& histogram) {
    return fetch<ImageHistogramResult>("gpu_image_histogram_read", [&](Gpu& gpu) {
        auto& state = gpu.state<ImageHistogramState>(histogram);
        return unpack(state.results.read(gpu), state.bins);
    });
}

void gpu_image_histogram_destroy(GpuImageHistogram& histogram) {
    histogram = {};
}

} // namespace fn::gfx
