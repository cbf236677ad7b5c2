// Counting for every histogram kernel: a group counts into shared memory, then adds its counts to the global ones.
//
// The kernel declares its group size and `void add_to_total(uint slot, uint count)`, and defines SLOTS, how many
// things it tells apart. If SLOTS_FIT, each has a counter in shared memory. Otherwise each counter goes to the first
// slot that asks for it, which is likely to be a common one, and the other slots are added to the total one by one.
#include "group.glsl"

const uint k_group_size = gl_WorkGroupSize.x * gl_WorkGroupSize.y;

#if SLOTS_FIT

shared uint s_counts[SLOTS];

void counting_begin() {
    for (uint slot = gl_LocalInvocationIndex; slot < uint(SLOTS); slot += k_group_size) s_counts[slot] = 0u;
    group_sync();
}

void count(uint slot) {
    atomicAdd(s_counts[slot], 1u);
}

void counting_end() {
    group_sync();
    for (uint slot = gl_LocalInvocationIndex; slot < uint(SLOTS); slot += k_group_size) {
        if (s_counts[slot] != 0u) add_to_total(slot, s_counts[slot]);
    }
}

#else

const uint k_counters = 4093u; // A prime, so that a column of a 2-D histogram does not share one counter.
const uint k_unowned = 0xffffffffu;
shared uint s_counts[k_counters];
shared uint s_owners[k_counters];

void counting_begin() {
    for (uint i = gl_LocalInvocationIndex; i < k_counters; i += k_group_size) {
        s_counts[i] = 0u;
        s_owners[i] = k_unowned;
    }
    group_sync();
}

void count(uint slot) {
    uint counter = slot % k_counters;
    // An owner never changes, so a stale read only costs the exchange.
    uint owner = s_owners[counter];
    if (owner == k_unowned) owner = atomicCompSwap(s_owners[counter], k_unowned, slot);
    if (owner == k_unowned || owner == slot) {
        atomicAdd(s_counts[counter], 1u);
    } else {
        add_to_total(slot, 1u);
    }
}

void counting_end() {
    group_sync();
    for (uint i = gl_LocalInvocationIndex; i < k_counters; i += k_group_size) {
        if (s_counts[i] != 0u) add_to_total(s_owners[i], s_counts[i]);
    }
}

#endif
