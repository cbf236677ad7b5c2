// Boxes, each a vec4 of x, y, w and h.

vec2 box_centre(vec4 box) {
    return box.xy + 0.5 * box.zw;
}

vec4 box_around(vec2 centre, vec2 size) {
    return vec4(centre - 0.5 * size, size);
}

// The geometric mean of its sides.
float box_size(vec4 box) {
    return sqrt(box.z * box.w);
}

float shared_area(vec4 a, vec4 b) {
    vec2 overlap = max(min(a.xy + a.zw, b.xy + b.zw) - max(a.xy, b.xy), 0.0);
    return overlap.x * overlap.y;
}

bool box_touches(vec4 box, vec2 picture_size) {
    return all(lessThan(box.xy, picture_size)) && all(greaterThan(box.xy + box.zw, vec2(0.0)));
}

// Intersection over union. One of the boxes has an area.
float iou(vec4 a, vec4 b) {
    float both = shared_area(a, b);
    return both / (a.z * a.w + b.z * b.w - both);
}
