// For the kernels that follow suppression: the boxes that were kept, and the row that each came from.
#include "nn/detectors/detection.glsl"
#include "nn/detectors/head.glsl"

layout(location = 0) uniform vec4 u_to_picture; // The input's place of the picture's corner, then the scale

layout(std430, binding = 1) readonly buffer Detections {
    uint detection_count;
    uint truncated;
    Detection detections[];
};
layout(std430, binding = 3) readonly buffer Sources {
    uint sources[];
};
