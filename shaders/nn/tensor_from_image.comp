// Crops, resizes and normalises a picture into one item of a tensor of at most four channels.
// One invocation owns one pixel of the tensor; a group shares nothing.
//
// Positions are worked out in integers, in units of a source pixel / the placed size, so that the weights are as exact
// at the far side of a large picture as at the near one.

#include "nn/picture_channels.glsl"

layout(local_size_x = GROUP_W, local_size_y = GROUP_H) in;

layout(binding = 0) uniform sampler2D u_image;
layout(std430, binding = 0) writeonly restrict buffer Tensor {
    vec4 tensor[];
};

layout(location = 0) uniform ivec4 u_image_info;
layout(location = 1) uniform ivec4 u_crop;   // x, y, w, h in the picture
layout(location = 2) uniform ivec4 u_placed; // x, y, w, h in the tensor
layout(location = 3) uniform ivec4 u_tensor; // width, height, channels, item
layout(location = 4) uniform vec4 u_mean;
layout(location = 5) uniform vec4 u_scale;
layout(location = 6) uniform float u_pad;
layout(location = 7) uniform int u_bgr;

vec4 cropped(ivec2 p) {
    return image_fetch(u_image, u_image_info, u_crop.xy + min(p, u_crop.zw - 1));
}

// Both filters are the mean over an interval: one of a source pixel's width around the sample's centre is bilinear.
// Gives twice the interval's start and length, in the units above.
void interval(ivec2 pixel, out ivec2 start, out ivec2 width) {
    width = 2 * (AREA == 1 ? max(u_crop.zw, u_placed.zw) : u_placed.zw);
    start = max((2 * pixel + 1) * u_crop.zw - width / 2, 0);
}

vec4 resampled(ivec2 pixel) {
    ivec2 start, width;
    interval(pixel, start, width);
    ivec2 unit = 2 * u_placed.zw;
    ivec2 first = start / unit;
#if AREA
    ivec2 end = start + width;
    vec4 sum = vec4(0.0);
    for (int y = first.y; y * unit.y < end.y; ++y) {
        vec4 row = vec4(0.0);
        for (int x = first.x; x * unit.x < end.x; ++x)
            row += float(min(end.x, (x + 1) * unit.x) - max(start.x, x * unit.x)) * cropped(ivec2(x, y));
        sum += float(min(end.y, (y + 1) * unit.y) - max(start.y, y * unit.y)) * row;
    }
    return sum / (float(width.x) * float(width.y));
#else
    vec2 t = vec2(start - first * unit) / vec2(unit);
    return mix(mix(cropped(first), cropped(first + ivec2(1, 0)), t.x),
               mix(cropped(first + ivec2(0, 1)), cropped(first + ivec2(1, 1)), t.x), t.y);
#endif
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel, u_tensor.xy))) return;

    vec4 value = vec4(u_pad);
    if (all(lessThan(uvec2(pixel - u_placed.xy), uvec2(u_placed.zw))))
        value = in_channel_order(resampled(pixel - u_placed.xy), u_tensor.z, u_bgr == 1);
    tensor[(u_tensor.w * u_tensor.y + pixel.y) * u_tensor.x + pixel.x] = normalised(value, u_tensor.z, u_mean, u_scale);
}
