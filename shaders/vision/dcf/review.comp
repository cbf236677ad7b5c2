// Limits a track's score by its past, and keeps its portrait.
//
// The filter learns whatever the box is on, so a box that slid off its object in a poor spell soon matches well again.
// So the score is held to the lowest that it has been, for some frames together, since the box last looked as it did
// on its first frame. That look is the Pearson correlation of the cells of the middle tile of the size's mosaic.
//
// One group owns one track. An invocation owns one slice of one cell, and four pixels of the portrait.
#include "group.glsl"
#include "vision/dcf/gains.glsl"
#include "vision/dcf/geometry.glsl"

layout(local_size_x = 32, local_size_y = 8) in;

layout(location = 0) uniform bool u_start;

const float k_cells = float((k_tile_side - 1) * (k_tile_side - 1)); // That are complete.

shared vec4 s_first[k_tile_side][k_side], s_now[k_tile_side][k_side];
shared vec3 s_moments[k_side]; // Of each column of each slice: the covariance and both variances.

// Leaves in row 0, which is incomplete, the sum of each column.
void sum_column(int x) {
    vec4 first = vec4(0.0), now = vec4(0.0);
    for (int y = 1; y < k_tile_side; ++y) first += s_first[y][x], now += s_now[y][x];
    s_first[0][x] = first;
    s_now[0][x] = now;
}

vec3 column_moments(int x) {
    vec4 first_mean = vec4(0.0), now_mean = vec4(0.0);
    for (int i = 1; i < k_tile_side; ++i) {
        first_mean += s_first[0][(x & -k_tile_side) + i] / k_cells;
        now_mean += s_now[0][(x & -k_tile_side) + i] / k_cells;
    }
    vec3 moments = vec3(0.0);
    for (int y = 1; y < k_tile_side; ++y) {
        vec4 first = s_first[y][x] - first_mean, now = s_now[y][x] - now_mean;
        moments += vec3(dot(first, now), dot(first, first), dot(now, now));
    }
    return x % k_tile_side == 0 ? vec3(0.0) : moments;
}

void paint_portrait(float rate) {
    Pose pose = models[slot].found;
    vec2 spacing = pose.sides / float(k_side);
    vec4 colours[4];
    for (int i = 0; i < 4; ++i) {
        ivec2 p = ivec2(gl_LocalInvocationID.xy) + ivec2(0, 8 * i);
        vec2 position = pose.centre + turned_axes(pose.angle, spacing) * (vec2(p) + 0.5 - 0.5 * float(k_side));
        vec4 colour = vec4(frame_sample(position, frame_level(spacing)), 1.0);
        colours[i] = mix(load_unless(u_start, k_portrait_plane, p), colour, rate);
    }
    for (int i = 0; i < 4; ++i) {
        ivec2 p = ivec2(gl_LocalInvocationID.xy) + ivec2(0, 8 * i);
        store(k_portrait_plane, p, colours[i]);
        if (u_start) store(k_response_plane, p, vec4(0.0));
    }
}

void main() {
    slot = listed[gl_WorkGroupID.x];
    if (slot < 0 || models[slot].doubts > 0u) return;
    ivec2 own = ivec2(gl_LocalInvocationID.xy), cell = tile_corner(k_tiles / 2) + (own & (k_tile_side - 1));
    int slice = own.x / k_tile_side;
    vec4 now = fetch(k_mosaic_planes, mosaic_texel(0, slice, cell)) * channel_gains(slice);
    s_first[own.y][own.x] = load(k_look_plane, own);
    s_now[own.y][own.x] = now;
    paint_portrait(u_start ? 1.0 : models[slot].lesson * k_colour_rate);
    if (u_start) {
        store(k_look_plane, own, now);
        return;
    }
    group_sync();
    if (own.y == 0) sum_column(own.x);
    group_sync();
    if (own.y == 0) s_moments[own.x] = column_moments(own.x);
    group_sync();
    if (gl_LocalInvocationIndex != 0u) return;

    vec3 moments = vec3(0.0);
    for (int i = 0; i < k_side; ++i) moments += s_moments[i];
    float look = moments.x * inversesqrt(max(moments.y * moments.z, 1e-12));
    float assurance = max(min(models[slot].assurance, models[slot].recent_score), min(look / k_same_look, 1.0));
    models[slot].assurance = assurance;
    // Whether the track is lost has been decided, and is not changed here.
    tracks[slot].score = min(tracks[slot].score, max(pow(assurance, k_assurance_power), u_lost_below));
}
