// Which boxes get an item of the batch. One group decides for all boxes, and an invocation owns every k_lanes-th.
#include "box.glsl"
#include "box_buffer.glsl"
#include "finite.glsl"
#include "group.glsl"

const int k_lanes = int(gl_WorkGroupSize.x * gl_WorkGroupSize.y);
// Past this, floats no longer tell pixels apart; and sums of such numbers stay finite.
const float k_farthest = 16777216.0;

shared uint s_merits[MAX_BOXES];
shared uint s_kept[MAX_BOXES / 32];
shared int s_records[MAX_BOXES]; // Of each item.
shared int s_wanted;

bool is_sound(vec4 box) {
    return is_finite(box) && min(box.z, box.w) > 0.0 && all(lessThanEqual(abs(box), vec4(k_farthest)));
}

// Orders as the scores do. 0 is a record that is not in use, 1 a box that shows nothing, and 2 a score of NaN.
uint merit(int record, vec2 picture_size) {
    if (!box_in_use(record)) return 0u;
    if (!is_sound(box_at(record)) || !box_touches(box_at(record), picture_size)) return 1u;
    uint bits = floatBitsToUint(box_score(record));
    return is_nan(box_score(record)) ? 2u : bits > 0x80000000u ? ~bits : bits | 0x80000000u;
}

// Of equal merits the earlier record is the better.
int better_than(int record, int boxes) {
    int better = 0;
    for (int other = 0; other < boxes; ++other)
        better += int(s_merits[other] > s_merits[record] || (s_merits[other] == s_merits[record] && other < record));
    return better;
}

// Fills s_records for up to `room` items, in the boxes' order, and gives how many boxes wanted one.
int choose_boxes(int room, vec2 picture_size) {
    int own = int(gl_LocalInvocationIndex), boxes = box_count();
    if (own < s_kept.length()) s_kept[own] = 0u;
    if (own == 0) s_wanted = 0;
    group_sync();
    for (int record = own; record < boxes; record += k_lanes) {
        s_merits[record] = merit(record, picture_size);
        if (s_merits[record] != 0u) atomicAdd(s_wanted, 1);
    }
    group_sync();
    for (int record = own; record < boxes; record += k_lanes) {
        if (s_merits[record] != 0u && (s_wanted <= room || better_than(record, boxes) < room))
            atomicOr(s_kept[record / 32], 1u << (record % 32));
    }
    group_sync();
    for (int record = own; record < boxes; record += k_lanes) {
        uint word = s_kept[record / 32], bit = 1u << (record % 32);
        int item = bitCount(word & (bit - 1u));
        for (int before = 0; before < record / 32; ++before) item += bitCount(s_kept[before]);
        if ((word & bit) != 0u) s_records[item] = record;
    }
    group_sync();
    return s_wanted;
}
