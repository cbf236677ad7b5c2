// HLG and PQ of BT.2100, brought to the range and the primaries of ordinary BT.709 video.

const int k_hlg = 1; // As Transfer.

// In nits: the white of paper in BT.2408, and the peak that HLG is defined for and most PQ video is graded to.
const float k_paper_white = 203.0, k_peak = 1000.0;
// The share of paper white's light up to which nothing is changed. It takes in faces and most coloured objects, and
// leaves the top 35 of 255 levels to what is brighter.
const float k_knee = 0.7;

// GLSL leaves pow undefined at 0.
vec3 raised(vec3 base, float exponent) {
    return mix(vec3(0.0), pow(base, vec3(exponent)), greaterThan(base, vec3(0.0)));
}

vec3 hlg_nits(vec3 signal) {
    vec3 upper = (exp((signal - 0.55991073) / 0.17883277) + 0.28466892) / 12.0;
    vec3 scene = mix(signal * signal / 3.0, upper, greaterThan(signal, vec3(0.5)));
    return k_peak * scene * raised(vec3(dot(scene, vec3(0.2627, 0.6780, 0.0593))), 0.2);
}

vec3 pq_nits(vec3 signal) {
    vec3 root = raised(signal, 1.0 / 78.84375);
    return 10000.0 * raised((root - 0.8359375) / (18.8515625 - 18.6875 * root), 1.0 / 0.1593017578125);
}

// Leaves the knee with a slope of 1, and reaches 1 at the peak.
float shoulder(float light) {
    const float end = (k_peak / k_paper_white - k_knee) / (1.0 - k_knee);
    float x = min((light - k_knee) / (1.0 - k_knee), end);
    return k_knee + (1.0 - k_knee) * x * (1.0 + x / (end * end)) / (1.0 + x);
}

vec3 ordinary_range(vec3 signal, int transfer) {
    // Row by row.
    const mat3 to_bt709 = mat3(1.660491, -0.587641, -0.072850, //
                               -0.124550, 1.132900, -0.008350, //
                               -0.018151, -0.100579, 1.118730);
    signal = clamp(signal, 0.0, 1.0);
    vec3 light = ((transfer == k_hlg ? hlg_nits(signal) : pq_nits(signal)) / k_paper_white) * to_bt709;
    // One gain for all three channels keeps the hue.
    float brightest = max(light.r, max(light.g, light.b));
    if (brightest > k_knee) light *= shoulder(brightest) / brightest;
    return raised(light, 1.0 / 2.4); // BT.1886
}
