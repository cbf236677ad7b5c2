// Work groups.

// The index of this group under Gpu::dispatch_linear. It may be past the count that was asked for.
uint linear_group() {
    return gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x;
}

// Waits for the whole group and makes its shared writes visible. Call it in uniform control flow only.
// barrier() orders shared memory by itself. With memoryBarrierShared() NVIDIA would also wait for every load in flight.
void group_sync() {
    barrier();
}
