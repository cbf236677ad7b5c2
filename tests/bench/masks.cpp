// From a 1080p NV12 frame to a person's mask of the same size, and on to a blurred background.
#include "reference/masks.h"
#include "footage.h"
#include "gfx/nn/gpu_picture_model.h"
#include "gfx/vision/gpu_background.h"
#include "reference/onnx/cases.h"

#include <glm/vec4.hpp>

#include <cmath>

namespace {

using namespace bench;

/// Grey, from the green of the NHWC picture that the model's stored case has.
GpuImage portrait_frame(const OnnxTensor& input) {
    std::vector<std::uint8_t> luma;
    for (int y = 0; y < k_size.y; ++y) {
        for (int x = 0; x < k_size.x; ++x) {
            const std::int64_t pixel = y * input.shape[1] / k_size.y * input.shape[2] + x * input.shape[2] / k_size.x;
            luma.push_back(static_cast<std::uint8_t>(16 + 219 * input.values[3 * pixel + 1]));
        }
    }
    const std::vector<std::uint8_t> chroma(luma.size() / 2, 128);
    GpuImage frame = gpu_image_create({.size = k_size, .yuv = YuvFormat{}});
    const ImagePlane planes[] = {{std::as_bytes(std::span(luma))}, {std::as_bytes(std::span(chroma))}};
    check(gpu_image_upload_planes(frame, planes));
    return frame;
}

reference::Texels read_texels(const GpuImage& image) {
    GpuImage floats = gpu_image_create({.size = {1, 1}, .format = PixelFormat::rgba32f});
    check(gpu_image_convert(image, floats));
    const glm::ivec2 size = gpu_image_desc(image).size;
    std::vector<glm::vec4> values(std::size_t{1} * size.x * size.y);
    check(gpu_image_readback(floats, std::as_writable_bytes(std::span(values))));
    return {size, {values.begin(), values.end()}};
}

/// To within a level and a half of a byte.
void check_texture(const GpuImage& image, const reference::Texels& expected, const std::string& what) {
    const reference::Texels found = read_texels(image);
    bool right = true;
    for (std::size_t i = 0; i < found.values.size(); ++i)
        right &= std::abs(found.values[i].x - expected.values[i].x) < 1.5 / 255;
    check(right, what + " is wrong");
}

/// What the network as exported gives, when its NHWC input is put together on the CPU.
reference::Texels plain_mask(reference::OnnxCase& plain, const GpuImage& frame, glm::ivec2 size) {
    Tensor tensor = tensor_create({1, 3, size.y, size.x});
    check(tensor_from_image(tensor, frame).status);
    const std::vector<float> planes = *tensor_read(tensor);
    std::vector<float> pixels(planes.size());
    for (std::size_t i = 0; i < pixels.size(); ++i) pixels[i] = planes[i % 3 * (planes.size() / 3) + i / 3];
    check(tensor_upload(plain.inputs[0], pixels));
    check(network_run(plain.network, plain.inputs));
    reference::Texels mask{size};
    const std::vector<float> chances = network_read(plain.network)->outputs.at(0);
    for (std::size_t i = 0; i < chances.size(); ++i) mask.values[i].x = chances[i];
    return mask;
}

const Group masks_group("masks", [] {
    constexpr float k_blur = 20;
    const std::string folder = reference::data_path("models-more/selfie_segmentation");
    reference::OnnxCase plain(folder);
    check(plain.check(reference::k_runtime_sigmoid_error).empty(), "the selfie mask's network is wrong");
    const GpuImage frame = portrait_frame(reference::case_tensors(folder, "input").at(0));

    GpuPictureModel model = gpu_picture_model_create(plain.graph);
    GpuMaskRefiner refiner = gpu_mask_refiner_create();
    GpuBackground background = gpu_background_create();
    const glm::ivec2 size = gpu_picture_model_info(model).output_size;
    const GpuImage coarse = gpu_image_create({.size = size, .format = PixelFormat::r16});
    const GpuImage mask = gpu_image_create({.size = k_size, .format = PixelFormat::r8});
    const GpuImage target = gpu_image_create({.size = k_size});
    GpuImage rgb;
    const auto scaled = [&] { check(gpu_picture_model_run(model, frame, mask)); };
    const auto refined = [&] {
        check(gpu_image_convert(frame, rgb));
        check(gpu_picture_model_run(model, rgb, coarse));
        check(gpu_mask_refiner_run(refiner, rgb, coarse, mask));
    };
    const auto blurred = [&] {
        refined();
        check(gpu_background_blur(background, rgb, mask, k_blur, target));
    };

    scaled();
    check_texture(mask, reference::scaled_texels(plain_mask(plain, frame, size), k_size), "the mask");
    blurred();
    const reference::Texels picture = read_texels(rgb);
    check_texture(mask, reference::MaskRefiner({}).run(picture, read_texels(coarse)), "the refined mask");
    check_texture(target, reference::blurred_background(picture, read_texels(mask), k_blur, 10), "the blur");

    const auto levels = [](const Network& network) {
        return detail::text(network_info(network).steps.back().level + 1, " levels");
    };
    time({.row = "selfie mask, the network as exported", .note = levels(plain.network)},
         [&] { check(network_run(plain.network, plain.inputs)); });
    time({.row = "1080p NV12 to a mask", .note = levels(*gpu_picture_model_network(model))}, scaled);
    time({.row = "1080p NV12 to a refined mask"}, refined);
    time({.row = "1080p NV12 to a blurred background"}, blurred);
});

} // namespace
