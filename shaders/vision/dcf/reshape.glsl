// From the changes that the mosaics and the outline have measured to a track's new box. One invocation does this.
//
// The box is the pose that the filter follows, turned upright, and then widened and moved by the outline. So an outline
// that is wrong for a while does not spoil the filter.
#include "vision/dcf/geometry.glsl"

const float k_least_side = 4.0; // k_min_track_size

// 1 while the filter's peak is well under this, and 0 when it is well over.
float peak_under(float peak) {
    return 1.0 - smoothstep(0.6 * peak, 1.4 * peak, models[slot].peak);
}

void reshape() {
    const float full_turn = radians(360.0);
    // All loads come first, as none starts before an earlier store.
    Pose last = models[slot].found, pose = last;
    vec4 steps = findings[slot].edge_steps, old_box = tracks[slot].box;
    vec2 old_shift = tracks[slot].shift, slack = models[slot].slack, lean = models[slot].lean;
    float recentred = filter_learns() ? k_recentring : 0.0;
    for (int i = 0; i < 2; ++i) pose = stepped(pose, mosaic_axis(i), findings[slot].shape_steps[i]);

    // Weak springs pull the angle and the aspect back to the first frame's, against drift.
    pose.angle -= k_upright * sin(pose.angle) + full_turn * round(pose.angle / full_turn);
    float widening = 0.5 * k_aspect_return * log(models[slot].first_aspect * pose.sides.y / pose.sides.x);

    pose.centre -= recentred * lean * old_box.zw;
    lean = (1.0 - k_outline_return) * (1.0 - recentred) * lean - 0.25 * (steps.zw - steps.xy);
    lean = clamp(lean, -0.5 * k_most_slack, 0.5 * k_most_slack);
    slack = clamp((1.0 - k_outline_return) * slack + 0.5 * (steps.xy + steps.zw), -k_most_slack, k_most_slack);

    // A filter that hardly matches knows the size no better than the outline, and takes it over by halves.
    vec2 taken = 0.5 * peak_under(k_weak_peak) * slack;
    float turn = 0.5 - 0.5 * cos(2.0 * pose.angle); // 1 when the sides have changed places.
    vec2 sides = pose.sides * exp(vec2(widening, -widening) + mix(taken, taken.yx, turn));
    sides = clamp(sides, min(last.sides, k_least_side), max(last.sides, u_frame_size));
    slack -= taken;

    vec2 upright = sides * pow(sides.yx / sides, vec2(turn)) * exp(slack);
    upright = clamp(upright, min(old_box.zw, k_least_side), max(old_box.zw, u_frame_size));
    vec2 centre = pose.centre - lean * upright;
    models[slot].angle = pose.angle;
    if (!u_follow_size) return;
    models[slot].stretch = upright / sides;
    models[slot].slack = slack;
    models[slot].lean = lean;
    tracks[slot].box = box_around(centre, upright);
    tracks[slot].shift = old_shift + centre - box_centre(old_box);
    courses[slot].expected = centre;
}

// For each of the two mosaics and the outline, once it has left its findings.
void finish_measure() {
    if (finishes_last(3)) reshape();
}
