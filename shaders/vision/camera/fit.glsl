// The shift, zoom and roll that most patches agree on: the best of 128 guesses from pairs, polished by reweighted
// least squares. For a group of 64, after patch.glsl.

const int k_patches = 128;
const float k_tolerance = 1e-3;     // Of the longer side, and a pixel at least: how far off a patch still agrees.
const float k_least_error = 0.15;   // In pixels, of any patch: that of sampling between texels.
const float k_least_support = 0.07; // Of all patches. Fewer may be one object before a blank wall.
const float k_full_support = 0.4;
const float k_rival_patches = 0.3; // Of those that agree. Fewer that do not are strays, and no second layer.
const float k_least_spread = 0.7;  // Of those that agree, over that of such a layer.
const float k_cut_shapes = 0.2;    // A cut needs this share of patches to show shapes,
const float k_cut_kept = 0.12;     // and under this share of those to be kept, and to have moved as one nearby did.

shared vec4 s_moves[k_patches];  // The place, in longer sides, and the shift.
shared vec3 s_coarse[k_patches]; // The information at the scale of the tolerance, which it has as its unit.
shared vec4 s_guess;

float longer_side() {
    return max(u_picture.x, u_picture.y);
}

float tolerance() {
    return max(k_tolerance * longer_side(), 1.0);
}

// What is left of the information when an error of this size is added, in units of that error.
vec3 blurred(vec3 information, float error) {
    vec3 m = information * error * error;
    float area = max(m.x * m.z - m.y * m.y, 0.0);
    return (m + vec3(area, 0.0, area)) / (1.0 + m.x + m.z + area);
}

// A guess is the shift, and then the turn less (1, 0), in pixels for each longer side.
vec2 miss(vec4 guess, int index) {
    return s_moves[index].zw - guess.xy - turned(guess.zw, s_moves[index].xy);
}

// From 1 for a patch that moved as guessed, to 0.
float agreement(vec4 guess, int index, float within) {
    vec2 off = miss(guess, index) / within;
    float apart = dot(s_coarse[index], vec3(off.x * off.x, 2.0 * off.x * off.y, off.y * off.y));
    float weight = max(1.0 - 0.25 * apart, 0.0);
    return weight * weight;
}

vec4 guess_from(int first, int second) {
    vec4 between = s_moves[second] - s_moves[first];
    vec2 turn = turned(between.xy * vec2(1.0, -1.0), between.zw) / max(dot(between.xy, between.xy), 1e-6);
    return vec4(s_moves[first].zw - turned(turn, s_moves[first].xy), turn);
}

// A patch's terms of the sums that give the spread of a set: its place and its count, and the squares of its place.
mat2x3 place_terms(int index) {
    vec2 p = s_moves[index].xy;
    return min(s_coarse[index].x + s_coarse[index].z, 1.0) * mat2x3(vec3(p, 1.0), p.xyx * p.xyy);
}

// In proportion to the area that the set covers. One more patch at the centre keeps an empty set finite.
float spread(mat2x3 sums) {
    float count = sums[0].z + 1.0;
    vec3 variance = (sums[1] - sums[0].xyx * sums[0].xyy / count) / count;
    return sqrt(max(variance.x * variance.y - variance.z * variance.z, 0.0));
}

// The background is what surrounds the rest, and may have less texture than one large object. So the spread of the
// patches that agree counts for more than their number.
vec2 merits(vec4 first, vec4 second) {
    // Any wider, and a false zoom and roll can gather parts of two layers that move apart.
    float within = 0.55 * tolerance();
    mat2x3 a = mat2x3(0.0), b = mat2x3(0.0);
    // One group has the GPU to itself, so only work that is written out side by side hides the latency.
    for (int i = 0; i < k_patches; i += 4 * unknown_one()) {
        for (int j = 0; j < 4; ++j) {
            mat2x3 terms = place_terms(i + j);
            a += agreement(first, i + j, within) * terms;
            b += agreement(second, i + j, within) * terms;
        }
    }
    return vec2(sqrt(a[0].z + 1.0) * spread(a), sqrt(b[0].z + 1.0) * spread(b));
}

// Whether the patches that moved otherwise lie all round those that agree, which are then an object's.
bool is_surrounded(mat2x3 within, mat2x3 without) {
    return without[0].z > k_rival_patches * within[0].z && spread(within) < k_least_spread * spread(without);
}

// Each patch is paired with one far from it. Every fourth guess is a bare shift, which one good patch gives.
vec4 best_guess() {
    int own = int(gl_LocalInvocationIndex);
    vec4 guesses[2] = vec4[](guess_from(own, (own * 37 + 53) % k_patches), guess_from(own + 64, (own * 29 + 7) % 64));
    if (own % 2 == 0) guesses[own / 2 % 2] = vec4(s_moves[(own * 2 + own / 8) % k_patches].zw, 0.0, 0.0);
    vec2 votes = merits(guesses[0], guesses[1]);
    uint offer = uint(max(votes.x, votes.y) * 1e6) << 6 | uint(own);
    atomicMax(s_best, offer);
    group_sync();
    if (s_best == offer) s_guess = votes.x >= votes.y ? guesses[0] : guesses[1];
    group_sync();
    return s_guess;
}

// One patch's terms of the normal equations, whose matrix is symmetric: its ten numbers, and four for the right side.
mat4 normal_terms(vec4 guess, int index, vec3 weight) {
    vec2 p = s_moves[index].xy, q = vec2(-p.y, p.x);
    mat2 w = mat2(weight.xy, weight.yz);
    vec2 wp = w * p, wq = w * q, off = w * miss(guess, index);
    return mat4(vec4(weight, 0.0), vec4(wp, wq), vec4(dot(p, wp), dot(p, wq), dot(q, wq), 0.0),
                vec4(off, dot(p, off), dot(q, off)));
}

vec4 polish(vec4 guess, vec3 sharp[2], float within) {
    mat4 terms = mat4(0.0);
    for (int i = 0; i < 2; ++i) {
        int index = int(gl_LocalInvocationIndex) + 64 * i;
        terms += normal_terms(guess, index, agreement(guess, index, within) * sharp[i]);
    }
    mat4 s = group_sum(terms);
    mat4 normal = mat4(vec4(s[0].xy, s[1].xz), vec4(s[0].yz, s[1].yw), vec4(s[1].xy, s[2].xy), vec4(s[1].zw, s[2].yz));
    return guess + inverse(normal + mat4(1e-3)) * s[3];
}

// `mine` are patches `own` and `own + 64`.
Motion fit_motion(Patch mine[2]) {
    int own = int(gl_LocalInvocationIndex);
    vec3 sharp[2];
    for (int i = 0; i < 2; ++i) {
        s_moves[own + 64 * i] = vec4(mine[i].place / longer_side(), mine[i].shift);
        s_coarse[own + 64 * i] = blurred(mine[i].information, tolerance());
        sharp[i] = blurred(mine[i].information, k_least_error);
    }
    if (own == 0) s_best = 0u;
    group_sync();
    vec4 guess = best_guess();
    for (int round = 0; round < 4; round += unknown_one())
        guess = polish(guess, sharp, tolerance() * (1.0 - 0.25 * float(round)));

    // All in one sum. Its last number counts the patches that show shapes, and 256 more for each that was kept.
    mat4 terms = mat4(0.0);
    for (int i = 0; i < 2; ++i) {
        int index = own + 64 * i;
        float agrees = agreement(guess, index, 2.0 * tolerance());
        // The next patch but one shares no pixel with this, so only a real motion moves both alike.
        bool together = distance(mine[i].shift, s_moves[index ^ 2].zw) < 1.5 * longer_side() / k_cells;
        float shapes = float(mine[i].kind != k_plain) + 256.0 * float(mine[i].kind == k_kept && together);
        vec3 information = agrees * s_coarse[index];
        mat2x3 within = agrees * place_terms(index), without = (1.0 - agrees) * place_terms(index);
        terms +=
            mat4(within[0], information.x, within[1], information.y, without[0], information.z, without[1], shapes);
    }
    mat4 sums = group_sum(terms);
    // The support in the direction that has the least: stripes do not tell a shift along them.
    float support = least_of(vec3(sums[0].w, sums[1].w, sums[2].w)) / float(k_patches);
    if (support >= k_least_support) {
        if (is_surrounded(mat2x3(sums[0].xyz, sums[1].xyz), mat2x3(sums[2].xyz, sums[3].xyz))) return k_unknown_motion;
        vec2 turn = vec2(1.0, 0.0) + guess.zw / longer_side();
        return Motion(guess.xy, turn, min(support / k_full_support, 1.0), 0u);
    }
    Motion motion = k_unknown_motion;
    float shapes = float(int(sums[3].w) & 255), kept = float(int(sums[3].w) >> 8);
    motion.cut = shapes > k_cut_shapes * float(k_patches) && kept < k_cut_kept * shapes ? 1u : 0u;
    return motion;
}
