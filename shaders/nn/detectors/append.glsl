// For the kernels that Suppression::append runs.
#include "box.glsl"
#include "finite.glsl"
#include "nn/detectors/candidates.glsl"

layout(local_size_x = GROUP) in;
layout(location = 0) uniform float u_min_score;

// Unless it is too weak, empty or not finite.
void append_candidate(Candidate candidate) {
    vec4 box = candidate.box;
    bool sound = is_finite(dot(box, box) + candidate.score) && box.z > 0.0 && box.w > 0.0;
    if (sound && candidate.score > u_min_score) candidates[atomicAdd(candidate_count, 1u)] = candidate;
}
