// Crops, and the points that a network finds in them.
#include "c/detail/network.h"
#include "c/detail/views.h"
#include "gfx/nn/gpu_points.h"

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<GpuCrops> = "a crops object";
template <>
inline constexpr const char* k_kind<GpuPoints> = "a points object";

namespace {

fngfx_crop crop_to_c(const Crop& crop) {
    return {.box = to_c(crop.box),
            .id = crop.id,
            .score = crop.score,
            .class_id = crop.class_id,
            .record = crop.record,
            .origin = {crop.origin.x, crop.origin.y},
            .right = {crop.right.x, crop.right.y},
            .down = {crop.down.x, crop.down.y}};
}

struct CropsHolder : Holder<GpuCrops> {
    using Holder::Holder;
    Fetched<CropsResult> last;

    [[nodiscard]] std::vector<BufferView> buffers() const override { return {gpu_crops_buffer(value)}; }
    fngfx_result fetch(bool wait) override {
        fngfx_result result = last.keep(wait ? gpu_crops_read(value) : gpu_crops_poll(value));
        result.count = last->crops.size();
        result.left_out = last->left_out;
        return result;
    }
    [[nodiscard]] std::vector<fngfx_crop> crops() const override {
        std::vector<fngfx_crop> all;
        for (const Crop& crop : last->crops) all.push_back(crop_to_c(crop));
        return all;
    }
};

struct PointsHolder : Holder<GpuPoints> {
    using Holder::Holder;
    Fetched<PointsResult> last;

    [[nodiscard]] std::vector<BufferView> buffers() const override { return {gpu_points_buffer(value)}; }
    fngfx_result fetch(bool wait) override {
        fngfx_result result = last.keep(wait ? gpu_points_read(value) : gpu_points_poll(value));
        result.count = last->items.size();
        result.left_out = last->left_out;
        return result;
    }
    [[nodiscard]] std::vector<fngfx_crop> crops() const override {
        std::vector<fngfx_crop> all;
        for (const CropPoints& item : last->items) all.push_back(crop_to_c(item.crop));
        return all;
    }
    [[nodiscard]] std::vector<float> points() const override {
        std::vector<float> values;
        for (const CropPoints& item : last->items) append_points(values, item.points);
        return values;
    }
};

fngfx_crops_desc crops_defaults() {
    return {.filter = FNGFX_FILTER_AREA, .scale = {1, 1, 1, 1}, .frames_in_flight = CropsDesc{}.frames_in_flight};
}

fngfx_points_desc points_defaults() {
    const PointsDesc desc;
    return {.values = desc.values, .frames_in_flight = desc.frames_in_flight};
}

std::optional<CropTurns> optional_turns(const fngfx_turns* turns) {
    if (turns == nullptr) return {};
    const fngfx_turns in = read_struct(turns, "turns");
    CropTurns out{.buffer = from_c(in.buffer), .stride = in.stride, .offset = in.offset};
    if (in.to != 0) {
        const std::int64_t second = std::int64_t{in.offset} + in.to;
        detail::require_range(second, 0, INT32_MAX, "turns.offset + turns.to");
        out.to_offset = static_cast<int>(second);
    }
    return out;
}

} // namespace

} // namespace fn::gfx::c

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_crops_defaults(fngfx_crops_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, crops_defaults);
}

fngfx_status fngfx_crops_create(const fngfx_shape* batch, const fngfx_crops_desc* desc, fngfx_crops* crops) {
    return create<CropsHolder>(__func__, crops, [&] {
        const fngfx_shape& shape = given(batch, "batch");
        const fngfx_crops_desc in = read_or(desc, "desc", crops_defaults());
        return gpu_crops_create({shape.n, shape.c, shape.h, shape.w},
                                {.margin = in.margin,
                                 .fit = choose(in.square, "square", {CropFit::stretch, CropFit::square}),
                                 .angle = in.angle,
                                 .filter = filter_from_c(in.filter),
                                 .order = order_from_c(in.order),
                                 .mean = std::to_array(in.mean),
                                 .scale = std::to_array(in.scale),
                                 .fill = std::to_array(in.fill),
                                 .frames_in_flight = in.frames_in_flight});
    });
}

fngfx_status fngfx_crops_update(fngfx_crops crops, fngfx_network network, uint32_t input, const fngfx_picture* picture,
                                const fngfx_boxes* boxes, const fngfx_turns* turns) {
    return with<CropsHolder>(__func__, crops, [&](auto& self) {
        pass_on(gpu_crops_update(self.value, find<NetworkHolder>(network)->input(input), read_picture(picture),
                                 read_boxes(boxes), optional_turns(turns)));
    });
}

fngfx_status fngfx_points_defaults(fngfx_points_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, points_defaults);
}

fngfx_status fngfx_points_create(fngfx_crops crops, const fngfx_points_desc* desc, fngfx_points* points) {
    return create<PointsHolder>(__func__, points, [&] {
        const fngfx_points_desc in = read_or(desc, "desc", points_defaults());
        return gpu_points_create(find<CropsHolder>(crops)->value, {.points = in.points,
                                                                   .values = in.values,
                                                                   .normalised = flag(in.normalised, "normalised"),
                                                                   .depth = flag(in.depth, "depth"),
                                                                   .frames_in_flight = in.frames_in_flight});
    });
}

fngfx_status fngfx_points_update(fngfx_points points, fngfx_crops crops, const fngfx_buffer* found) {
    return with<PointsHolder>(__func__, points, [&](auto& self) {
        pass_on(gpu_points_update(self.value, find<CropsHolder>(crops)->value, from_c(given(found, "found"))));
    });
}
