// Greedy non-maximum suppression. One group owns all candidates; invocation i owns candidates i,
// i + GROUP... Each round the group agrees on the best that is left and writes it out, and each invocation drops those
// of its own that overlap it. So the cost follows the number of boxes kept, and no candidate is cut beforehand.
#include "box.glsl"
#include "group.glsl"
#include "nn/detectors/candidates.glsl"
#include "nn/detectors/detection.glsl"

layout(local_size_x = GROUP) in;
layout(location = 0) uniform float u_max_iou;
layout(location = 1) uniform vec4 u_to_picture; // The input's place of the picture's corner, then the scale
layout(location = 2) uniform int u_across_classes;

layout(std430, binding = 0) writeonly buffer Detections {
    uint detection_count;
    uint truncated;
    Detection detections[];
};
layout(std430, binding = 2) writeonly buffer Sources {
    uint sources[];
};

const uint k_none = 0xFFFFFFFFu;

shared uint s_score; // Positive floats order as their bits do.
shared uint s_index;
shared vec4 s_box;
shared int s_class;

// Drops this invocation's candidates that the last kept box suppresses, and gives the best of the rest.
Candidate best_left(uint count, vec4 kept_box, int kept_class, uint kept_index) {
    Candidate best = Candidate(vec4(0.0), 0.0, 0, k_none);
    for (uint i = gl_LocalInvocationIndex; i < count; i += uint(GROUP)) {
        Candidate c = candidates[i];
        if (c.score == 0.0) continue;
        bool rival = u_across_classes == 1 || c.class_id == kept_class;
        if (c.index == kept_index || (rival && iou(c.box, kept_box) > u_max_iou)) {
            candidates[i].score = 0.0;
        } else if (c.score > best.score || (c.score == best.score && c.index < best.index)) {
            best = c;
        }
    }
    return best;
}

void main() {
    uint count = candidate_count;
    bool first = gl_LocalInvocationIndex == 0u;
    vec4 kept_box = vec4(0.0);
    int kept_class = -1;
    uint kept_index = k_none, kept = 0u;
    for (;; ++kept) {
        Candidate mine = best_left(count, kept_box, kept_class, kept_index);
        if (first) {
            s_score = 0u;
            s_index = k_none;
        }
        group_sync();
        if (mine.index != k_none) atomicMax(s_score, floatBitsToUint(mine.score));
        group_sync();
        if (mine.index != k_none && floatBitsToUint(mine.score) == s_score) atomicMin(s_index, mine.index);
        group_sync();
        kept_index = s_index;
        if (kept_index == k_none || kept == uint(MAX_DETECTIONS)) break;

        if (mine.index == kept_index) {
            s_box = mine.box;
            s_class = mine.class_id;
            vec4 box = vec4(mine.box.xy - u_to_picture.xy, mine.box.zw) * u_to_picture.zwzw;
            detections[kept] = Detection(box.x, box.y, box.z, box.w, mine.score, mine.class_id);
            sources[kept] = mine.index;
        }
        group_sync();
        kept_box = s_box;
        kept_class = s_class;
    }
    if (first) {
        detection_count = kept;
        truncated = kept_index != k_none ? 1u : candidates_lost;
        candidate_count = 0u; // Ready for the next run.
    }
}
