// MatchPeak.
struct Peak {
    vec4 box;
    vec2 offset;
    float score;
    uint found;
};
