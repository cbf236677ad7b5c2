// Copies a keyframe's detections, and describes each by its colours: a histogram of 4x4x4 soft bins of luma and chroma
// for each of four bands from top to bottom. Their square roots make a unit vector, so that a dot product of two is
// their Bhattacharyya coefficient.
//
// One group owns one detection. An invocation owns one of its 16x16 samples, and then one bin.
#define BOXES_BINDING 4
#define BOXES_LOCATION 6
#include "box_buffer.glsl"
#include "finite.glsl"
#include "group.glsl"
#include "vision/identities/keyframe.glsl"
#include "vision/identities/looks.glsl"
#include "vision/tracker/frame.glsl"

layout(local_size_x = 16, local_size_y = 16) in;

layout(location = 0) uniform bool u_learn_range;

const float k_unit = 65536.0;      // Sums are integers, so that their order does not matter.
const float k_chroma_reach = 0.15; // Clothes and vehicles are mostly dull, so the bins crowd within this of grey.

shared uint s_bins[256], s_total, s_shadow;

vec3 bin_coordinates(vec3 colour) {
    float luma = dot(colour, vec3(0.3, 0.55, 0.15));
    vec2 chroma = vec2(colour.r - colour.g, colour.b - luma);
    return 3.0 * vec3(sqrt(luma), 0.5 + 0.5 * chroma / (abs(chroma) + k_chroma_reach));
}

// The sides of a box are mostly background, so they count for less.
void count_sample(vec4 box) {
    vec2 within = (vec2(gl_LocalInvocationID.xy) + 0.5) / 16.0, position = box.xy + within * box.zw;
    if (position != clamp(position, vec2(0.0), u_frame_size)) return;
    float weight = 4.0 * within.x * (1.0 - within.x);
    vec3 at = bin_coordinates(frame_sample(position, frame_level(vec2(min(box.z, box.w) / 16.0))));
    ivec3 low = min(ivec3(at), 2);
    uint total = 0u;
    for (int i = 0; i < 8; ++i) {
        ivec3 bin = low + ivec3(i & 1, i >> 1 & 1, i >> 2);
        vec3 shares = max(1.0 - abs(at - vec3(bin)), 0.0);
        uint count = uint(k_unit * weight * weight * shares.x * shares.y * shares.z + 0.5);
        atomicAdd(s_bins[int(gl_LocalInvocationID.y) / 4 * 64 + bin.x * 16 + bin.y * 4 + bin.z], count);
        total += count;
    }
    atomicAdd(s_total, total);
}

// It is usable by the rule of gpu_tracker_add.
Sighting load_sighting(int index) {
    if (!box_in_use(index)) return Sighting(vec4(0.0), 0.0, 0, k_unused, 0.0);
    vec4 box = box_at(index);
    bool usable = is_finite(box) && min(box.z, box.w) >= MIN_SIZE && max(box.z, box.w) <= MAX_SIZE &&
                  box_touches(box, u_picture.xy) && box_class(index) >= 0 && is_finite(box_score(index));
    return Sighting(box, box_score(index), box_class(index), usable ? k_usable : k_unusable, 0.0);
}

void find_shadow(int index, Sighting own) {
    for (int i = int(gl_LocalInvocationIndex); i < box_count(); i += 256) {
        Sighting other = load_sighting(i);
        bool better = other.score > own.score || (other.score == own.score && i < index);
        if (better && other.state == k_usable)
            atomicMax(s_shadow, floatBitsToUint(overlap_of(place_of(own.box), place_of(other.box))));
    }
}

void main() {
    int index = int(gl_WorkGroupID.x), own = int(gl_LocalInvocationIndex);
    Sighting sighting = load_sighting(index);
    if (own == 0) {
        sightings[index] = sighting;
        if (index == 0) sighting_count = box_count();
        if (sighting.state == k_usable && u_learn_range) {
            atomicMin(least_score, ordered_bits(floatBitsToInt(sighting.score)));
            atomicMax(top_score, ordered_bits(floatBitsToInt(sighting.score)));
        }
        s_total = s_shadow = 0u;
    }
    if (sighting.state != k_usable) return;
    s_bins[own] = 0u;
    group_sync();
    count_sample(sighting.box * u_picture.zwzw);
    find_shadow(index, sighting);
    group_sync();
    if (own == 0) sightings[index].shadow = uintBitsToFloat(s_shadow);
    for (int i = own; i < k_look_quads; i += 256) {
        int bin = min(4 * i, 252);
        vec4 counts = vec4(s_bins[bin], s_bins[bin + 1], s_bins[bin + 2], s_bins[bin + 3]);
        looks[detection_look(index) + i] = i < k_colour_quads ? sqrt(counts / max(float(s_total), 1.0)) : vec4(0.0);
    }
}
