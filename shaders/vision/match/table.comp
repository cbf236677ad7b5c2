// Builds the table of table.glsl: AXIS 0 sums the picture along its rows, then AXIS 1 sums those along the columns.
// A group owns LINES lines, and walks along them in chunks of SEGMENTS runs. An invocation owns one run of
// each chunk, which it keeps in registers.
//
// The table's units are not known until every row is summed, so between the passes it holds the bits of wide floats.
#include "group.glsl"
#include "vision/match/table.glsl"

layout(local_size_x = LINES, local_size_y = SEGMENTS) in;

shared Sums s_totals[SEGMENTS * LINES];

ivec2 texel(int position) {
    int line = int(gl_GlobalInvocationID.x);
    return AXIS == 0 ? ivec2(position, line) : ivec2(line, position);
}

#if AXIS == 0

Sums add(Sums a, Sums b) {
    for (int i = 0; i < k_sums; ++i) {
        a.of[i] = floatBitsToUint(wide_add(uintBitsToFloat(a.of[i]), uintBitsToFloat(b.of[i])));
    }
    return a;
}

Sums term(int position, vec3 pivot) {
    vec3 values = picture_values(texel(position));
    Sums sums;
    vec2 squares;
    for (int channel = 0; channel < CHANNELS; ++channel) {
        vec2 value = wide_sum(values[channel], -pivot[channel]), square = wide_multiply(value, value);
        squares = channel == 0 ? square : wide_add(squares, square);
        sums.of[1 + channel] = floatBitsToUint(value);
    }
    sums.of[0] = floatBitsToUint(squares);
    return sums;
}

#else

Sums add(Sums a, Sums b) {
    for (int i = 0; i < k_sums; ++i) a.of[i] = u64_add(a.of[i], b.of[i]);
    return a;
}

// With the whole part in the high word. Rounds towards zero.
uvec2 fixed_point(float value) {
    float whole = floor(abs(value));
    precise float fraction = (abs(value) - whole) * 4294967296.0;
    uvec2 magnitude = uvec2(fraction, whole);
    return value < 0.0 ? u64_subtract(uvec2(0u), magnitude) : magnitude;
}

Sums term(int position, ivec2 exponents) {
    Sums sums = table_load(texel(position));
    for (int i = 0; i < k_sums; ++i) {
        vec2 value = uintBitsToFloat(sums.of[i]) * power_of_two(-exponents[min(i, 1)]);
        sums.of[i] = u64_add(fixed_point(value.x), fixed_point(value.y));
    }
    return sums;
}

#endif

// Hillis and Steele's scan. Leaves in s_totals the sum over each run and the earlier ones of its line.
void scan_runs(Sums mine) {
    int me = int(gl_LocalInvocationIndex);
    s_totals[me] = mine;
    group_sync();
    for (int distance = LINES; distance < SEGMENTS * LINES; distance *= 2) {
        if (me >= distance) mine = add(mine, s_totals[me - distance]);
        group_sync();
        s_totals[me] = mine;
        group_sync();
    }
}

void main() {
#if AXIS == 0
    vec3 basis = picture_pivot();
#else
    float strongest_row = uintBitsToFloat(b_strongest_so_far);
    if (gl_GlobalInvocationID.xy == uvec2(0u)) b_strongest_row = strongest_row;
    ivec2 basis = table_exponents(strongest_row);
#endif
    ivec2 size = imageSize(u_table);
    int me = int(gl_LocalInvocationIndex);
    Sums carried = no_sums();
    for (int chunk = 0; chunk < size[AXIS]; chunk += SEGMENTS * RUN) {
        int first = chunk + int(gl_LocalInvocationID.y) * RUN;
        // What lies outside the picture comes last, and is never stored.
        Sums terms[RUN];
        for (int i = 0; i < RUN; ++i) terms[i] = term(first + i, basis);
        for (int i = 1; i < RUN; ++i) terms[i] = add(terms[i], terms[i - 1]);
        scan_runs(terms[RUN - 1]);

        Sums before = carried;
        if (me >= LINES) before = add(before, s_totals[me - LINES]);
        carried = add(carried, s_totals[(SEGMENTS - 1) * LINES + me % LINES]);
        group_sync();
        for (int i = 0; i < RUN; ++i) {
            if (any(greaterThanEqual(texel(first + i), size))) continue;
            Sums sums = add(before, terms[i]);
            table_store(texel(first + i), sums);
            if (AXIS == 0 && first + i == size.x - 1) atomicMax(b_strongest_so_far, sums.of[0].x);
        }
    }
}
