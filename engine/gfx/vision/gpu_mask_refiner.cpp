// The fast guided filter of He and Sun, in colour: around each pixel of the coarse mask, the mask is fitted as a linear
// function of the picture's colour, and the mean of those functions is evaluated on the whole picture.
#include "gfx/vision/gpu_mask_refiner.h"

#include "gfx/detail/target.h"

#include <utility>

namespace fn::gfx {

using namespace detail;

namespace {

/// Each has a texel for each pixel of the coarse mask.
struct MaskGrids {
    std::array<Texture, 2> samples; ///< Colour and steadied mask, of this frame and of the last.
    Texture fits, means;            ///< The gains of red, green and blue, and the offset.
};

struct MaskRefinerState : State {
    MaskRefinerDesc desc;
    Kernel sample, fit, mean, apply;
    MaskGrids grids;
    bool has_history = false;
};

void fit_mask_grids(Gpu& gpu, MaskRefinerState& state, glm::ivec2 size) {
    if (state.grids.fits.size == size) return;
    const auto grid = [&] { return gpu.texture(size, PixelFormat::rgba32f); };
    state.grids = {{grid(), grid()}, grid(), grid()};
    state.has_history = false;
}

void sample_mask(Gpu& gpu, MaskRefinerState& state, const Picture& picture, const Picture& mask) {
    std::array<Texture, 2>& samples = state.grids.samples;
    std::swap(samples[0], samples[1]);
    gpu.use(state.sample);
    gpu.bind_picture(0, 0, picture);
    gpu.bind_picture(1, 1, mask);
    gpu.bind_texture(2, samples[1].id(), Filter::nearest);
    gpu.bind_image(0, samples[0]);
    gpu.uniform(2, std::exchange(state.has_history, true) ? state.desc.steadiness : 0.0f);
    dispatch_each_pixel(gpu, mask.size);
    gpu.barrier_images();
}

/// With the kernel in use.
void pass_over_windows(Gpu& gpu, int radius, const Texture& from, const Texture& to) {
    gpu.bind_texture(0, from.id(), Filter::nearest);
    gpu.bind_image(0, to);
    gpu.uniform(0, radius);
    dispatch_each_pixel(gpu, to.size);
    gpu.barrier_images();
}

void refine_mask(Gpu& gpu, MaskRefinerState& state, const ImageView& picture_view, const ImageView& mask_view,
                 const ImageView& target_view) {
    const Picture target = inspect_target(gpu, target_view, {picture_view.texture});
    const Picture picture = gpu.inspect(picture_view), mask = gpu.inspect(mask_view);
    require(target.size == picture.size, "the target is ", target.size, ", but the picture is ", picture.size);
    fit_mask_grids(gpu, state, mask.size);
    const MaskGrids& grids = state.grids;
    const MaskRefinerDesc& desc = state.desc;

    sample_mask(gpu, state, picture, mask);
    gpu.use(state.fit);
    gpu.uniform(1, desc.edge * desc.edge);
    pass_over_windows(gpu, desc.radius, grids.samples[0], grids.fits);
    gpu.use(state.mean);
    pass_over_windows(gpu, desc.radius, grids.fits, grids.means);

    gpu.use(state.apply);
    gpu.uniform(1, target.info());
    gpu.uniform(2, pixels_per_pixel(mask.size, picture.size));
    gpu.uniform(3, desc.contrast);
    gpu.with_image(0, target, [&] {
        gpu.bind_picture(0, 0, picture);
        gpu.bind_texture(1, grids.means.id(), Filter::nearest);
        dispatch_each_pixel(gpu, target.size);
    });
    gpu.publish();
}

} // namespace

GpuMaskRefiner gpu_mask_refiner_create(const MaskRefinerDesc& desc) {
    return create<GpuMaskRefiner>("gpu_mask_refiner_create", [&](Gpu& gpu, GpuMaskRefiner& refiner) {
        require_range(desc.radius, 0, k_max_mask_radius, "radius");
        // Below that, a float's rounding of the covariance shows in the fit.
        require(desc.edge >= 0.005f && desc.edge <= 1, "edge is ", desc.edge, "; it must be from 0.005 to 1");
        require(desc.contrast >= 1 && desc.contrast <= 100, "contrast is ", desc.contrast,
                "; it must be from 1 to 100");
        require(desc.steadiness >= 0 && desc.steadiness < 1, "steadiness is ", desc.steadiness,
                "; it must be from 0 to under 1");
        auto& state = gpu.attach<MaskRefinerState>(refiner);
        state.desc = desc;
        state.sample = gpu.kernel("vision/mask/sample.comp", pixel_group_defines());
        state.fit = gpu.kernel("vision/mask/fit.comp", pixel_group_defines());
        state.mean = gpu.kernel("vision/mask/mean.comp", pixel_group_defines());
        state.apply = gpu.kernel("vision/mask/apply.comp", pixel_group_defines());
        const WarmUpPictures pictures;
        refine_mask(gpu, state, pictures.blank, pictures.blank, pictures.target);
        state.has_history = false;
    });
}

void gpu_mask_refiner_destroy(GpuMaskRefiner& refiner) {
    refiner = {};
}

Status gpu_mask_refiner_run(GpuMaskRefiner& refiner, const ImageView& picture, const ImageView& mask,
                            const ImageView& target) {
    return call("gpu_mask_refiner_run",
                [&](Gpu& gpu) { refine_mask(gpu, gpu.state<MaskRefinerState>(refiner), picture, mask, target); });
}

Status gpu_mask_refiner_reset(GpuMaskRefiner& refiner) {
    return call("gpu_mask_refiner_reset", [&](Gpu& gpu) { gpu.state<MaskRefinerState>(refiner).has_history = false; });
}

} // namespace fn::gfx
