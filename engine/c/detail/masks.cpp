// Picture models, and what is done with their masks.
#include "c/detail/network.h"
#include "c/detail/views.h"
#include "gfx/nn/gpu_picture_model.h"
#include "gfx/vision/gpu_background.h"
#include "gfx/vision/gpu_mask_refiner.h"

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<GpuPictureModel> = "a picture model";
template <>
inline constexpr const char* k_kind<GpuMaskRefiner> = "a refiner";
template <>
inline constexpr const char* k_kind<GpuBackground> = "a background";

namespace {

fngfx_picture_model_desc picture_model_defaults() {
    return {.output = -1, .channel = -1, .range = {NAN, NAN}};
}

fngfx_refiner_desc refiner_defaults() {
    const MaskRefinerDesc desc;
    return {.radius = desc.radius, .edge = desc.edge, .contrast = desc.contrast, .steadiness = desc.steadiness};
}

std::optional<TensorLayout> layout_from_c(std::int32_t layout, const char* name) {
    return choose<std::optional<TensorLayout>>(layout, name, {{}, TensorLayout::nchw, TensorLayout::nhwc});
}

} // namespace

} // namespace fn::gfx::c

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_picture_model_defaults(fngfx_picture_model_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, picture_model_defaults);
}

fngfx_status fngfx_picture_model_create(fngfx_graph graph, const fngfx_picture_model_desc* desc,
                                        fngfx_picture_model* model) {
    return create<Holder<GpuPictureModel>>(__func__, model, [&] {
        using enum PictureValues;
        const auto loaded = find<Holder<Graph>>(graph);
        const fngfx_picture_model_desc in = read_or(desc, "desc", picture_model_defaults());
        const PictureModelDesc out{.input = read_input_desc(in.input, "desc.input"),
                                   .output = unless_minus_one(in.output),
                                   .channel = unless_minus_one(in.channel),
                                   .values = choose(in.values, "values", {plain, sigmoid, softmax, argmax}),
                                   .range = unless_both_nan<glm::vec2>(in.range),
                                   .own_range = flag(in.own_range, "own_range"),
                                   .palette =
                                       choose(in.palette, "palette", {Palette::grey, Palette::heat, Palette::classes}),
                                   .input_layout = layout_from_c(in.input_layout, "input_layout"),
                                   .output_layout = layout_from_c(in.output_layout, "output_layout"),
                                   .network = {.precision = precision_from_c(in.precision)}};
        return load(in.loading, [&] { return gpu_picture_model_create(loaded->value, out); });
    });
}

fngfx_status fngfx_picture_model_describe(fngfx_picture_model model, fngfx_picture_model_info* info) {
    return with<Holder<GpuPictureModel>>(__func__, model, [&](auto& self) {
        const PictureModelInfo found = gpu_picture_model_info(self.value);
        write_struct(info, "info",
                     {.input_size = {found.input_size.x, found.input_size.y},
                      .output_size = {found.output_size.x, found.output_size.y},
                      .output = found.output,
                      .channels = found.channels,
                      .range = {found.range.x, found.range.y},
                      .has_classes = found.has_classes});
    });
}

fngfx_status fngfx_picture_model_run(fngfx_picture_model model, const fngfx_picture* picture,
                                     const fngfx_picture* target) {
    return with<Holder<GpuPictureModel>>(__func__, model, [&](auto& self) {
        pass_on(gpu_picture_model_run(self.value, read_picture(picture), read_picture(target, "target")));
    });
}

fngfx_status fngfx_picture_model_overflowed(fngfx_picture_model model, int32_t mode, int32_t* overflowed) {
    return with<Holder<GpuPictureModel>>(__func__, model, [&](auto& self) {
        std::int32_t& out = given(overflowed, "overflowed");
        out = *pass_on(gpu_picture_model_overflowed(self.value, flag(mode, "mode")));
    });
}

fngfx_status fngfx_picture_model_reset(fngfx_picture_model model) {
    return with<Holder<GpuPictureModel>>(__func__, model,
                                         [](auto& self) { pass_on(gpu_picture_model_reset(self.value)); });
}

fngfx_status fngfx_refiner_defaults(fngfx_refiner_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, refiner_defaults);
}

fngfx_status fngfx_refiner_create(const fngfx_refiner_desc* desc, fngfx_refiner* refiner) {
    return create<Holder<GpuMaskRefiner>>(__func__, refiner, [&] {
        const fngfx_refiner_desc in = read_or(desc, "desc", refiner_defaults());
        return gpu_mask_refiner_create(
            {.radius = in.radius, .edge = in.edge, .contrast = in.contrast, .steadiness = in.steadiness});
    });
}

fngfx_status fngfx_refiner_run(fngfx_refiner refiner, const fngfx_picture* picture, const fngfx_picture* mask,
                               const fngfx_picture* target) {
    return with<Holder<GpuMaskRefiner>>(__func__, refiner, [&](auto& self) {
        pass_on(gpu_mask_refiner_run(self.value, read_picture(picture), read_picture(mask, "mask"),
                                     read_picture(target, "target")));
    });
}

fngfx_status fngfx_refiner_reset(fngfx_refiner refiner) {
    return with<Holder<GpuMaskRefiner>>(__func__, refiner,
                                        [](auto& self) { pass_on(gpu_mask_refiner_reset(self.value)); });
}

fngfx_status fngfx_background_create(fngfx_background* background) {
    return create<Holder<GpuBackground>>(__func__, background, gpu_background_create);
}

fngfx_status fngfx_background_blur(fngfx_background background, const fngfx_picture* picture, const fngfx_picture* mask,
                                   float blur, const fngfx_picture* target) {
    return with<Holder<GpuBackground>>(__func__, background, [&](auto& self) {
        pass_on(gpu_background_blur(self.value, read_picture(picture), read_picture(mask, "mask"), blur,
                                    read_picture(target, "target")));
    });
}

fngfx_status fngfx_background_replace(fngfx_background background, const fngfx_picture* picture,
                                      const fngfx_picture* mask, const fngfx_picture* other,
                                      const fngfx_picture* target) {
    return with<Holder<GpuBackground>>(__func__, background, [&](auto& self) {
        pass_on(gpu_background_replace(self.value, read_picture(picture), read_picture(mask, "mask"),
                                       read_picture(other, "other"), read_picture(target, "target")));
    });
}
