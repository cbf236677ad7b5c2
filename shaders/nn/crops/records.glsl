// Where each item of a batch of crops came from: the buffer of gpu_crops_buffer.

struct Crop {
    vec2 origin, right, down;
    float x, y, w, h, score;
    int class_id;
    uint id, record;
};

// Not `restrict`: NVIDIA then refuses to pass a Crop to a function.
layout(std430, binding = 0) buffer Crops {
    uint crop_count;
    uint left_out;
    Crop crops[];
};

vec2 crop_to_picture(Crop crop, vec2 position) {
    return crop.origin + position.x * crop.right + position.y * crop.down;
}
