// The camera's motion between two updates, as camera.comp leaves it.

// A point at `p` from the picture's centre moves to `shift + turned(turn, p)` from it.
struct Motion {
    vec2 shift;
    vec2 turn; // The zoom times the cosine and the sine of the roll.
    float confidence;
    uint cut;
};

const Motion k_unknown_motion = Motion(vec2(0.0), vec2(1.0, 0.0), 0.0, 0u);

vec2 turned(vec2 turn, vec2 p) {
    return vec2(turn.x * p.x - turn.y * p.y, turn.y * p.x + turn.x * p.y);
}
