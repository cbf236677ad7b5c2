// The list that decoding fills and suppression empties. Its order varies from run to run, so `index` breaks ties.
struct Candidate {
    vec4 box;    // x, y, w, h in the network's input pixels
    float score; // 0 once suppressed
    int class_id;
    uint index; // Its place in the model's output
};

layout(std430, binding = 1) buffer Candidates {
    uint candidate_count;
    uint candidates_lost; // 1 if the model's own suppression reached our bound on it
    Candidate candidates[];
};
