// One keyframe's detections, and each slot's choices among them.
#include "vision/identities/life.glsl"

const int k_max_detections = 1024;
const uint k_unused = 0u, k_usable = 1u, k_unusable = 2u;

struct Sighting {
    vec4 box; // In the keyframe's pixels.
    float score;
    int class_id;
    uint state;
    float shadow; // As a Clue's.
};

layout(std430, binding = 7) buffer Keyframe {
    int sighting_count;
    int least_score, top_score; // Of all keyframes so far, as ordered_bits gives them.
    float noise;                // Of the detector, from learned_noise.
    Sighting sightings[k_max_detections];
    // For each slot: its greatest overlap with a detection that is not weak, then its offers from the best down, then
    // 0.
    uint choices[];
};

// The keyframe's size, and then what turns its pixels into the tracks'.
layout(location = 5) uniform vec4 u_picture;

int first_choice(int slot) {
    return slot * (k_max_detections + 2) + 1;
}

// Turns a float's bits into an int of the same order, and back.
int ordered_bits(int bits) {
    return bits < 0 ? bits ^ 0x7fffffff : bits;
}

Clue clue_at(int detection) {
    Sighting seen = sightings[detection];
    vec2 range = intBitsToFloat(ivec2(ordered_bits(least_score), ordered_bits(top_score)));
    return clue_of(seen.box * u_picture.zwzw, seen.class_id, seen.score, confidence_of(seen.score, range.x, range.y),
                   seen.shadow, noise);
}

// Offers are ordered by gain, and then by the lower index of the partner.
uint offer(uint gain, int partner) {
    return gain << 10 | uint(k_max_detections - 1 - partner);
}

int partner_of(uint offer) {
    return k_max_detections - 1 - int(offer & 1023u);
}
