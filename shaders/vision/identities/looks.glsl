// What an object looks like: a unit vector of its colours, and then one of NETWORK_QUADS from a network, if there is
// one. Both are compared by their dot products.

const int k_colour_quads = 64;
const int k_look_quads = k_colour_quads + NETWORK_QUADS;

// One for each slot, and then one for each detection of the keyframe.
layout(std430, binding = 5) buffer Looks {
    vec4 looks[];
};

int slot_look(int slot) {
    return slot * k_look_quads;
}

int detection_look(int detection) {
    return looks.length() - (detection + 1) * k_look_quads;
}
