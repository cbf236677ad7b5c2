// The points of the boxes that were kept. One invocation owns one point; a group shares nothing.
#include "nn/detectors/kept.glsl"

layout(local_size_x = GROUP) in;
layout(std430, binding = 4) writeonly buffer Points {
    vec4 points[];
};

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (i >= points.length()) return;
    vec4 point = vec4(0.0);
    if (i / POINTS < int(detection_count)) {
        int row = int(sources[i / POINTS]), column = i % POINTS * POINT_VALUES;
        Values values = values_in_row(ivec3[](POINT), row);
        point.xy = (decode_position(anchor_of(row), pair_at(values, column)) - u_to_picture.xy) * u_to_picture.zw;
        point.z = POINT_VALUES == 3 ? value_at(values, column + 2) : 1.0;
    }
    points[i] = point;
}
