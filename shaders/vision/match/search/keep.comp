// Sorts the kept candidates together with those that were found, keeps the best, and empties the list of found ones.
//
// One group does it all. An invocation owns every THREADS-th found candidate, and passes it to shared memory only if it
// beats the worst that the last sort kept; after the first few sorts, hardly any does.
#include "vision/match/search/candidate.glsl"

layout(local_size_x = THREADS) in;

layout(std430, binding = 1) buffer Found {
    uint b_found_count;
    uvec4 b_found[];
};

layout(location = 0) uniform int u_kept; // At least 2 * THREADS fewer than SLOTS.

// Apart, as a uvec3 may take the room of four.
shared uint s_ranks[SLOTS], s_corners[SLOTS], s_rests[SLOTS];
shared int s_count;

Candidate get(int i) {
    return Candidate(s_ranks[i], s_corners[i], s_rests[i]);
}

void put(int i, Candidate c) {
    s_ranks[i] = c.x;
    s_corners[i] = c.y;
    s_rests[i] = c.z;
}

// Batcher's bitonic sort, in the form that only ever moves the better one down, so that any count will do.
void sort_and_cut(int count) {
    int me = int(gl_LocalInvocationIndex);
    for (int run = 2; run / 2 < count; run *= 2) {
        for (int gap = run / 2; gap > 0; gap /= 2) {
            for (int pair = me; pair < count; pair += THREADS) {
                int low = (pair & -gap) * 2 + (pair & (gap - 1)), high = low ^ (gap == run / 2 ? run - 1 : gap);
                if (low >= count) break;
                if (high >= count) continue;
                Candidate a = get(low), b = get(high);
                if (!outranks(b, a)) continue;
                put(low, b);
                put(high, a);
            }
            group_sync();
        }
    }
    if (me == 0) s_count = u_kept;
    group_sync();
}

int agreed_count() {
    group_sync();
    int count = s_count;
    group_sync();
    return count;
}

void main() {
    int me = int(gl_LocalInvocationIndex), found = int(b_found_count);
    for (int i = me; i < u_kept; i += THREADS) put(i, b_kept[i].xyz);
    if (me == 0) s_count = u_kept;
    group_sync();

    for (int first = 0; first < found; first += THREADS) {
        Candidate mine = first + me < found ? b_found[first + me].xyz : Candidate(0u);
        if (mine.x != 0u && outranks(mine, get(u_kept - 1))) put(atomicAdd(s_count, 1), mine);
        int count = agreed_count();
        if (count > SLOTS - THREADS) sort_and_cut(count);
    }
    sort_and_cut(agreed_count());
    for (int i = me; i < u_kept; i += THREADS) b_kept[i] = uvec4(get(i), 0u);
    if (me == 0) b_found_count = 0u;
}
