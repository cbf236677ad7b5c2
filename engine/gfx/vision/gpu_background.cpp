// The blur is a normalised convolution: colours are weighted by how much they are background, and divided by the
// blurred weights afterwards. It is done on cells of several pixels, so its cost does not grow with its size.
#include "gfx/vision/gpu_background.h"

#include "gfx/detail/target.h"

#include <glm/common.hpp>

#include <algorithm>
#include <cmath>

namespace fn::gfx {

using namespace detail;

namespace {

/// The least deviation in cells of more than a pixel. Below it, scaling up shows the cells.
constexpr float k_least_cell_blur = 2;

struct BackgroundState : State {
    Kernel shrink, spread, over_blur, over_other;
    std::array<Texture, 2> cells; ///< Weighted colour, and weight. They may be larger than is needed.
};

struct BackgroundPictures {
    Picture target, picture, mask;

    BackgroundPictures(Gpu& gpu, const ImageView& picture_view, const ImageView& mask_view,
                       const ImageView& target_view, unsigned also_read = 0)
        : target(inspect_target(gpu, target_view, {picture_view.texture, mask_view.texture, also_read})),
          picture(gpu.inspect(picture_view)), mask(gpu.inspect(mask_view)) {
        require(target.size == picture.size, "the target is ", target.size, ", but the picture is ", picture.size);
    }

    /// What vision/background/inputs.glsl declares.
    void bind(Gpu& gpu) const {
        gpu.bind_picture(0, 0, picture);
        gpu.bind_picture(1, 1, mask);
        gpu.uniform(2, pixels_per_pixel(mask.size, picture.size));
    }

    /// With a kernel of compose.comp in use. `window` is where the picture's corner lies in `behind`, and its pixel.
    void compose(Gpu& gpu, const Picture& behind, glm::vec4 window) const {
        gpu.uniform(4, window);
        gpu.uniform(5, target.info());
        gpu.with_image(0, target, [&] {
            bind(gpu);
            gpu.bind_picture(2, 3, behind);
            dispatch_each_pixel(gpu, target.size);
        });
        gpu.publish();
    }
};

void blur_background(Gpu& gpu, BackgroundState& state, const BackgroundPictures& pictures, float blur) {
    const int side = std::max(static_cast<int>(blur / k_least_cell_blur), 1);
    const glm::ivec2 size = (pictures.picture.size + side - 1) / side;
    if (const glm::ivec2 room = glm::max(size, state.cells[0].size); room != state.cells[0].size)
        state.cells = {gpu.texture(room, PixelFormat::rgba16f), gpu.texture(room, PixelFormat::rgba16f)};

    gpu.use(state.shrink);
    pictures.bind(gpu);
    gpu.bind_image(0, state.cells[0]);
    gpu.uniform(3, side);
    dispatch_each_pixel(gpu, size);
    gpu.barrier_images();

    // A cell's mean and the bilinear scaling add variances of 1/12 and 1/6 of a cell squared; nothing if it is a pixel.
    const float cells = blur / static_cast<float>(side);
    gpu.use(state.spread);
    gpu.uniform(1, std::sqrt(cells * cells - (side > 1 ? 0.25f : 0.0f)));
    for (const int axis : {0, 1}) {
        gpu.bind_texture(0, state.cells[axis].id(), Filter::nearest);
        gpu.bind_image(0, state.cells[1 - axis]);
        gpu.uniform(0, glm::ivec4(size, 1 - axis, axis));
        dispatch_each_pixel(gpu, size);
        gpu.barrier_images();
    }

    gpu.use(state.over_blur);
    pictures.compose(gpu, {.texture = state.cells[0].id(), .size = size},
                     {glm::vec2(0), glm::vec2(1 / static_cast<float>(side))});
}

void replace_background(Gpu& gpu, const BackgroundState& state, const BackgroundPictures& pictures,
                        const Picture& other) {
    const glm::vec2 ratios = pixels_per_pixel(other.size, pictures.picture.size);
    const float step = std::min(ratios.x, ratios.y);
    gpu.use(state.over_other);
    pictures.compose(gpu, other,
                     {(glm::vec2(other.size) - step * glm::vec2(pictures.picture.size)) / 2.0f, glm::vec2(step)});
}

} // namespace

GpuBackground gpu_background_create() {
    return create<GpuBackground>("gpu_background_create", [&](Gpu& gpu, GpuBackground& background) {
        auto& state = gpu.attach<BackgroundState>(background);
        const auto compose = [&](bool blurred) {
            Defines defines = pixel_group_defines();
            defines.emplace_back("BLURRED", blurred);
            return gpu.kernel("vision/background/compose.comp", defines);
        };
        state.shrink = gpu.kernel("vision/background/shrink.comp", pixel_group_defines());
        state.spread = gpu.kernel("vision/background/spread.comp", pixel_group_defines());
        state.over_blur = compose(true);
        state.over_other = compose(false);
        const WarmUpPictures warm_up;
        const BackgroundPictures pictures(gpu, warm_up.blank, warm_up.blank, warm_up.target);
        blur_background(gpu, state, pictures, 1);
        replace_background(gpu, state, pictures, pictures.picture);
    });
}

void gpu_background_destroy(GpuBackground& background) {
    background = {};
}

Status gpu_background_blur(GpuBackground& background, const ImageView& picture, const ImageView& mask, float blur,
                           const ImageView& target) {
    return call("gpu_background_blur", [&](Gpu& gpu) {
        auto& state = gpu.state<BackgroundState>(background);
        require(blur >= 1, "the blur is ", blur, "; it must be at least 1");
        if (blur > k_max_background_blur)
            refuse(StatusCode::limit_exceeded, "the blur is ", blur, "; the limit is ", k_max_background_blur);
        blur_background(gpu, state, {gpu, picture, mask, target}, blur);
    });
}

Status gpu_background_replace(GpuBackground& background, const ImageView& picture, const ImageView& mask,
                              const ImageView& other, const ImageView& target) {
    return call("gpu_background_replace", [&](Gpu& gpu) {
        const auto& state = gpu.state<BackgroundState>(background);
        const BackgroundPictures pictures(gpu, picture, mask, target, other.texture);
        replace_background(gpu, state, pictures, gpu.inspect(other));
    });
}

} // namespace fn::gfx
