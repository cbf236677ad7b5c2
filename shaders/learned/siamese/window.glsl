// The part of the frame that a network is shown round a box, as SiameseLayout describes it.

layout(location = 1) uniform vec4 u_window; // 1 if it is square; the margin; its scale; the search's side in pixels.

// The side of the square that stands for a box of these sides.
float context_side(vec2 sides) {
    vec2 padded = sides + u_window.y * (sides.x + sides.y);
    return sqrt(padded.x * padded.y);
}

vec2 window_sides(vec2 sides) {
    return u_window.z * (u_window.x == 1.0 ? vec2(context_side(sides)) : sides * (1.0 + 2.0 * u_window.y));
}
