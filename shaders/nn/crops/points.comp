// Maps points from crops to the picture. One invocation owns one point; row y of the groups owns item y.
#include "nn/crops/records.glsl"

layout(local_size_x = LANES) in;

layout(std430, binding = 1) readonly buffer Found {
    float found[];
};
layout(std430, binding = 2) writeonly restrict buffer Points {
    vec4 points[];
};
layout(std430, binding = 3) writeonly buffer CropsCopy {
    uvec2 copied_counts;
    Crop copied_crops[];
};

layout(location = 0) uniform ivec4 u_found; // The first float; an item's points; a point's floats; 1 for depth.
layout(location = 1) uniform vec2 u_unit;   // In the crop's pixels.

vec4 mapped(Crop crop, int index) {
    int at = u_found.x + index * u_found.z;
    vec4 point = vec4(0.0);
    for (int i = 0; i < 4; ++i)
        if (i < u_found.z) point[i] = found[at + i];
    point.xy = crop_to_picture(crop, point.xy * u_unit);
    if (u_found.w == 1) point.z *= u_unit.x * length(crop.right);
    return point;
}

void main() {
    int item = int(gl_WorkGroupID.y), point = int(gl_GlobalInvocationID.x), index = item * u_found.y + point;
    if (point >= u_found.y) return;
    points[index] = item < int(crop_count) ? mapped(crops[item], index) : vec4(0.0);
    if (point == 0) copied_crops[item] = crops[item];
    if (index == 0) copied_counts = uvec2(crop_count, left_out);
}
