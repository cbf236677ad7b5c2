// Sixteen sums over a group of 64, in a fixed order. reduce.glsl would pass whole matrices through every level of its
// tree, with a barrier each. Here an invocation adds a quarter of one sum, which takes a fifth of the shared accesses.

// Four more than the group, so that the invocations read from different banks.
const uint k_terms_pitch = 68u;

shared float s_terms[16u * k_terms_pitch], s_quarters[64], s_sums[16];

float sum_of_four(vec4 terms) {
    return (terms.x + terms.z) + (terms.y + terms.w);
}

// Gives every invocation the result. Call it in uniform control flow only.
mat4 group_sum(mat4 mine) {
    uint own = gl_LocalInvocationIndex;
    for (uint i = 0u; i < 16u; ++i) s_terms[i * k_terms_pitch + own] = mine[i / 4u][i % 4u];
    group_sync();
    mat4 terms;
    for (uint i = 0u; i < 16u; ++i) terms[i / 4u][i % 4u] = s_terms[own / 4u * k_terms_pitch + own % 4u + 4u * i];
    s_quarters[own] = sum_of_four((terms[0] + terms[2]) + (terms[1] + terms[3]));
    group_sync();
    if (own < 16u) {
        uint first = 4u * own;
        s_sums[own] = sum_of_four(
            vec4(s_quarters[first], s_quarters[first + 1u], s_quarters[first + 2u], s_quarters[first + 3u]));
    }
    group_sync();
    mat4 sums;
    for (uint i = 0u; i < 16u; ++i) sums[i / 4u][i % 4u] = s_sums[i];
    return sums;
}
