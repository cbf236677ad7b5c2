// Greedy suppression of sorted boxes: SuppressOp of nn/detail/graph/graph_data.h.
// A group owns one row, and takes its boxes LANES at a time. One invocation owns one of those: it tests it against the
// boxes kept so far, and then against each that the group keeps from this batch, best first.

#include "nn/generated.glsl"
#include "nn/layer_sizes.glsl"

layout(local_size_x = LANES) in;

// Four boxes an element. Those not yet filled are empty, and so overlap nothing.
shared vec4 low_x[MAX_KEPT / 4], low_y[MAX_KEPT / 4], high_x[MAX_KEPT / 4], high_y[MAX_KEPT / 4];
shared uint best_lane;
shared bool has_ended;

float element_at(uint i) {
    BODY
}

// Whether any of four kept boxes suppresses this one.
bool suppressed_by(uint four, vec4 box) {
    vec4 width = max(min(high_x[four], box.z) - max(low_x[four], box.x), 0.0);
    vec4 height = max(min(high_y[four], box.w) - max(low_y[four], box.y), 0.0);
    precise vec4 common_area = width * height;
    precise vec4 areas =
        (high_x[four] - low_x[four]) * (high_y[four] - low_y[four]) + (box.z - box.x) * (box.w - box.y);
    vec4 iou = mix(k_zero, op_exact_div(common_area, areas - common_area), greaterThan(common_area, k_zero));
    return any(greaterThan(iou, vec4(intBitsToFloat(MAX_IOU_BITS))));
}

void store(uint slot, float position) {
    outputs[(outputs_start + OUTPUT_START) * 4u + group_index() * uint(COUNT) + slot] = position;
}

void main() {
    uint me = gl_LocalInvocationID.x;
    if (me < uint(MAX_KEPT / 4)) low_x[me] = low_y[me] = high_x[me] = high_y[me] = k_zero;
    if (me == 0u) has_ended = false;
    group_sync();

    uint kept = 0u;
    bool goes_on = true;
    for (uint first = 0u; first < uint(BOXES) && kept < uint(COUNT) && goes_on; first += uint(LANES)) {
        uint at = (group_index() * uint(BOXES) + min(first + me, uint(BOXES - 1))) * 5u;
        vec4 box = vec4(element_at(at), element_at(at + 1u), element_at(at + 2u), element_at(at + 3u));
        bool alive = first + me < uint(BOXES) && element_at(at + 4u) != 0.0;
        if (!alive) has_ended = true;
        for (uint four = 0u; four * 4u < kept && alive; four += 2u)
            alive = !suppressed_by(four, box) && !suppressed_by(four + 1u, box);

        for (bool found = true; found && kept < uint(COUNT);) {
            if (me == 0u) best_lane = uint(LANES);
            group_sync();
            if (alive) atomicMin(best_lane, me);
            group_sync();
            uint best = best_lane;
            found = best < uint(LANES);
            goes_on = !has_ended;
            if (me == best) {
                vec4 lane = vec4(equal(uvec4(kept & 3u), uvec4(0u, 1u, 2u, 3u)));
                low_x[kept / 4u] = op_select(lane, box.xxxx, low_x[kept / 4u]);
                low_y[kept / 4u] = op_select(lane, box.yyyy, low_y[kept / 4u]);
                high_x[kept / 4u] = op_select(lane, box.zzzz, high_x[kept / 4u]);
                high_y[kept / 4u] = op_select(lane, box.wwww, high_y[kept / 4u]);
                store(kept, float(first + me));
                alive = false;
            }
            group_sync();
            if (alive) alive = !suppressed_by(kept / 4u, box);
            kept += found ? 1u : 0u;
        }
    }
    for (uint slot = kept + me; slot < uint(COUNT); slot += uint(LANES)) store(slot, -1.0);
}
