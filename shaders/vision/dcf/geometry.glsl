// Where a track's windows lie in the frame. A window turns and stretches with its object, so the object always covers
// the same cells. Centres are those that the box would have; pose_at gives the object's.
#include "vision/dcf/model.glsl"
#include "vision/tracker/frame.glsl"

mat2 turned_axes(float angle, vec2 lengths) {
    vec2 x = vec2(cos(angle), sin(angle));
    return mat2(x * lengths.x, vec2(-x.y, x.x) * lengths.y);
}

// The object's sides along its own axes.
vec2 object_sides(vec4 box) {
    return box.zw / models[slot].stretch;
}

// That of an object whose box is of this size and on `centre`.
Pose pose_at(vec2 centre, vec4 box) {
    return Pose(centre + models[slot].lean * box.zw, object_sides(box), models[slot].angle);
}

// A pose after some steps along one axis of its shape.
Pose stepped(Pose pose, int axis, float steps) {
    vec2 growth = axis == k_scale_axis ? vec2(k_scale_step) : vec2(k_aspect_step, -k_aspect_step);
    pose.sides *= axis == k_angle_axis ? vec2(1.0) : exp(steps * growth);
    pose.angle += axis == k_angle_axis ? steps * k_angle_step : 0.0;
    return pose;
}

// From cells to pixels.
mat2 window_axes(vec4 box) {
    return turned_axes(models[slot].angle, object_sides(box) / models[slot].cells);
}

vec2 predicted_centre() {
    return courses[slot].expected + k_momentum * courses[slot].velocity;
}

// The wide search covers 4x4 windows in four frames: the inner four, then three turns of the outer twelve.
const int k_search_turns = 4;

vec2 window_centre(int window) {
    vec2 quadrant = vec2((window - 1) & 1, (window - 1) >> 1) * 2.0 - 1.0;
    vec2 stride = window == 0 ? vec2(0.0) : k_search_step * (float(k_side) - models[slot].cells);
    vec2 place = 0.5 + vec2(uvec2(models[slot].doubts, models[slot].doubts >> 1) & 1u);
    return predicted_centre() + window_axes(tracks[slot].box) * (quadrant * place * stride);
}
