// One round of refinement tries each candidate at a few sizes about its centre, a cell apart, and each of those at 5x5
// places a cell apart. refine.comp leaves the sums, and choose.comp moves the candidate to the best.
#include "vision/match/search/candidate.glsl"
#include "vision/match/search/cells.glsl"

const int k_reach = 2, k_shifts = 2 * k_reach + 1;
// A record has the sums of each place, the two halves of the TapSums, and in the second of those the pivot.
const int k_record = k_shifts * k_shifts + 2;
const int k_chunk = 32; // A band takes cells in squares of this side.

layout(std430, binding = 1) buffer Records {
    vec4 b_records[];
};

layout(location = 0) uniform ivec4 u_round; // The first candidate; the most cells on an axis; bands; sizes.
layout(location = 3) uniform ivec4 u_sizes; // Of the template, and of the picture.
layout(location = 5) uniform ivec2 u_sides; // The least and the most that the longer side may be.

struct Trial {
    bool wanted;
    int side;
    ivec2 size, corner;
    Grid grid;
    ivec2 chunks;
};

Trial make_trial(Candidate from, int size_index) {
    Trial trial;
    int step = max((side_of(from) + u_round.y / 2) / u_round.y, 1);
    // Steps of many pixels would otherwise never reach the ends of the range.
    int side = side_of(from) + (size_index - u_round.w / 2) * step;
    trial.wanted = from.x != 0u && !is_settled(from) && side > u_sides.x - step && side < u_sides.y + step;
    trial.side = clamp(side, u_sides.x, u_sides.y);
    trial.size = scaled_size(u_sizes.xy, trial.side);
    ivec2 centred = corner_of(from) + ((scaled_size(u_sizes.xy, side_of(from)) - trial.size) >> 1);
    trial.corner = clamp(centred, ivec2(0), u_sizes.zw - trial.size);
    trial.grid = make_grid(trial.size, u_sizes.xy, u_round.y);
    trial.chunks = (trial.grid.cells + k_chunk - 1) / k_chunk;
    return trial;
}

// Of the candidate that this group owns.
int record_at(int size_index, int channel, int band) {
    return (((int(gl_WorkGroupID.z) * u_round.w + size_index) * CHANNELS + channel) * u_round.z + band) * k_record;
}
