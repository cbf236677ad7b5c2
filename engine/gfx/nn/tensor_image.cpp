// The passes between textures and tensors.
#include "gfx/nn/detail/tensor_state.h"

#include <glm/gtc/type_ptr.hpp>

#include <algorithm>

namespace fn::gfx {

using namespace detail;

namespace {

constexpr int k_group_w = 32;
constexpr int k_group_h = 4;
// llvmpipe ends an invocation's loops after 65,535 turns.
constexpr int k_max_area_taps = 1 << 14;

Rect checked_crop(const Rect& crop, glm::ivec2 size) {
    if (crop == Rect{}) return {0, 0, size.x, size.y};
    require(crop.x >= 0 && crop.y >= 0 && crop.w >= 1 && crop.h >= 1 && crop.w <= size.x - crop.x &&
                crop.h <= size.y - crop.y,
            "the crop of ", glm::ivec2(crop.w, crop.h), " at (", crop.x, ", ", crop.y,
            ") is empty or leaves the picture of ", size);
    return crop;
}

Rect placement(const Rect& crop, const TensorShape& shape, ImageFit fit) {
    Rect placed{0, 0, shape.w, shape.h};
    if (fit == ImageFit::stretch) return placed;
    const std::int64_t across = std::int64_t{shape.w} * crop.h;
    const std::int64_t down = std::int64_t{shape.h} * crop.w;
    if (across < down) placed.h = std::max(1, static_cast<int>(across / crop.w));
    if (down < across) placed.w = std::max(1, static_cast<int>(down / crop.h));
    if (fit == ImageFit::letterbox_centre) {
        placed.x = (shape.w - placed.w) / 2;
        placed.y = (shape.h - placed.h) / 2;
    }
    return placed;
}

void require_item(int item, const TensorShape& shape) {
    if (item < 0 || item >= shape.n)
        refuse(StatusCode::invalid_argument, "the tensor ", describe(shape), " has no item ", item);
}

void dispatch_pixels(Gpu& gpu, const TensorShape& shape) {
    gpu.dispatch(ceil_div(shape.w, k_group_w), ceil_div(shape.h, k_group_h));
}

} // namespace

void detail::require_picture_tensor(const TensorShape& shape) {
    if (shape.c == 2 || shape.c > 4)
        refuse(StatusCode::invalid_argument, "the tensor is ", describe(shape), "; a picture fills 1, 3 or 4 channels");
    require_at_most(std::max(shape.w, shape.h), k_max_image_side, "the tensor's longer side");
}

Result<Rect> tensor_from_image(Tensor& tensor, const ImageView& image, const TensorFromImageDesc& desc) {
    return fetch<Rect>("tensor_from_image", [&](Gpu& gpu) {
        const auto& state = gpu.state<TensorState>(tensor);
        const TensorShape& shape = state.shape;
        const Picture picture = gpu.inspect(image);
        require_picture_tensor(shape);
        require_item(desc.item, shape);
        const Rect crop = checked_crop(desc.crop, picture.size);
        const Rect placed = placement(crop, shape, desc.fit);
        if (desc.filter == ImageFilter::area) {
            require_at_most(ceil_div(crop.w, placed.w) * ceil_div(crop.h, placed.h), k_max_area_taps,
                            "the number of source pixels that the area filter takes into one");
        }

        gpu.use(
            gpu.kernel("nn/tensor_from_image.comp",
                       {{"GROUP_W", k_group_w}, {"GROUP_H", k_group_h}, {"AREA", desc.filter == ImageFilter::area}}));
        gpu.bind(0, state.buffer);
        gpu.bind_picture(0, 0, picture);
        gpu.uniform(1, glm::ivec4(crop.x, crop.y, crop.w, crop.h));
        gpu.uniform(2, glm::ivec4(placed.x, placed.y, placed.w, placed.h));
        gpu.uniform(3, glm::ivec4(shape.w, shape.h, shape.c, desc.item));
        gpu.uniform(4, glm::make_vec4(desc.mean.data()));
        gpu.uniform(5, glm::make_vec4(desc.scale.data()));
        gpu.uniform(6, desc.pad);
        gpu.uniform(7, static_cast<int>(desc.order == ChannelOrder::bgr));
        dispatch_pixels(gpu, shape);
        gpu.publish();
        return placed;
    });
}

Status tensor_to_image(const Tensor& tensor, const ImageView& image, const TensorToImageDesc& desc) {
    return call("tensor_to_image", [&](Gpu& gpu) {
        const auto& state = gpu.state<TensorState>(tensor);
        const TensorShape& shape = state.shape;
        const Picture picture = gpu.inspect(image);
        if (picture.size != glm::ivec2(shape.w, shape.h)) {
            refuse(StatusCode::invalid_argument, "the texture is ", picture.size, " but the tensor is ",
                   describe(shape));
        }
        require_item(desc.item, shape);
        require_range(desc.first_channel, 0, shape.c - 1, "the first channel");
        const int most = std::min(4, shape.c - desc.first_channel);
        require_range(desc.channels, 0, most, "the number of channels");
        const int channels = desc.channels == 0 ? most : desc.channels;

        gpu.use(gpu.kernel("nn/tensor_to_image.comp", {{"GROUP_W", k_group_w}, {"GROUP_H", k_group_h}}));
        gpu.bind(0, state.buffer);
        gpu.uniform(0, picture.info());
        gpu.uniform(1, glm::ivec4(desc.item * slices_of(shape.c) * 4 + desc.first_channel, channels,
                                  static_cast<int>(desc.order == ChannelOrder::bgr), 0));
        gpu.uniform(2, glm::make_vec4(desc.scale.data()));
        gpu.uniform(3, glm::make_vec4(desc.offset.data()));
        gpu.with_image(0, picture, [&] { dispatch_pixels(gpu, shape); });
        gpu.publish();
    });
}

} // namespace fn::gfx
