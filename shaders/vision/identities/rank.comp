// Lists the detections that each track could take, from the best gain down.
//
// One group owns one slot, and an invocation every 64th detection.
#include "group.glsl"
#include "vision/identities/keyframe.glsl"
#include "vision/identities/looks.glsl"
#include "vision/identities/state.glsl"

layout(local_size_x = 64) in;

layout(location = 2) uniform int u_row;

const float k_gain_steps = 32768.0; // An offer has 22 bits for its gain, which stays far under 128.

shared uint s_offers[k_max_detections], s_overlap;
shared int s_count;

float look_product(int slot, int detection, int first, int end) {
    vec4 sum = vec4(0.0);
    for (int i = first; i < end; ++i) sum += looks[slot_look(slot) + i] * looks[detection_look(detection) + i];
    return sum.x + sum.y + sum.z + sum.w;
}

void consider(int slot, Life life, Accounts accounts, int detection) {
    if (sightings[detection].state != k_usable) return;
    Clue clue = clue_at(detection);
    if (clue.confidence >= k_weak)
        atomicMax(s_overlap, floatBitsToUint(overlap_of(accounts.followed.place, clue.place)));
    float gain = course_gain(life, accounts, clue);
    if (life.detections > 0u && gain + look_gain(1.0, float(NETWORK_QUADS > 0)) > 0.0) {
        gain += look_share(clue) * look_gain(look_product(slot, detection, 0, k_colour_quads),
                                             look_product(slot, detection, k_colour_quads, k_look_quads));
    }
    if (gain > 0.0)
        s_offers[atomicAdd(s_count, 1)] = offer(uint(min(priority(life, gain), 127.0) * k_gain_steps) + 1u, detection);
}

void main() {
    int slot = int(gl_WorkGroupID.x), own = int(gl_LocalInvocationIndex);
    if (tracks[slot].state == k_empty) return;
    if (own == 0) s_count = 0, s_overlap = 0u;
    group_sync();
    Life life = lives[slot];
    Accounts accounts = accounts_of(life, estimates[estimate_index(u_row, slot)], u_picture.xy * u_picture.zw);
    for (int i = own; i < sighting_count; i += 64) consider(slot, life, accounts, i);
    group_sync();
    for (int i = own; i < s_count; i += 64) {
        int better = 0;
        for (int j = 0; j < s_count; ++j) better += int(s_offers[j] > s_offers[i]);
        choices[first_choice(slot) + better] = s_offers[i];
    }
    if (own == 0) {
        choices[first_choice(slot) - 1] = s_overlap;
        choices[first_choice(slot) + s_count] = 0u;
    }
}
