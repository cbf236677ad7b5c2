// Pictures, buffers and boxes, from C to C++ and back.
#pragma once

#include "c/detail/handles.h"
#include "gfx/gpu_image.h"

#include <glm/vec4.hpp>

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<GpuImage> = "an image";

inline Box from_c(const fngfx_box& box) {
    return {box.x, box.y, box.w, box.h};
}
inline fngfx_box to_c(const Box& box) {
    return {box.x, box.y, box.w, box.h};
}
inline Rect from_c(const fngfx_rect& rect) {
    return {rect.x, rect.y, rect.w, rect.h};
}
inline std::optional<Rect> optional_rect(const fngfx_rect* rect) {
    return rect != nullptr ? std::optional(from_c(*rect)) : std::nullopt;
}
inline BufferView from_c(const fngfx_buffer& buffer) {
    return {buffer.name, static_cast<std::size_t>(buffer.offset), static_cast<std::size_t>(buffer.bytes)};
}
inline fngfx_buffer to_c(const BufferView& view) {
    return {.offset = view.offset, .bytes = view.bytes, .name = view.id};
}
inline void append_points(std::vector<float>& values, const std::vector<glm::vec4>& points) {
    for (const glm::vec4& point : points) values.insert(values.end(), {point.x, point.y, point.z, point.w});
}

std::optional<YuvFormat> from_c(const fngfx_yuv& yuv);
Transfer transfer_from_c(std::int32_t transfer);

ImageView read_picture(const fngfx_picture* picture, const char* name = "picture");
/// An empty view for null.
ImageView optional_picture(const fngfx_picture* picture, const char* name);

BoxBuffer read_boxes(const fngfx_boxes* boxes);
fngfx_boxes to_c(const BoxBuffer& boxes);

} // namespace fn::gfx::c
