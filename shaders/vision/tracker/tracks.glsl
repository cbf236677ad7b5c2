// The buffers that every tracker kernel shares.
//
// A track lives in a slot. Which slots are in use is decided on the GPU, so a kernel runs over a list of slots whose
// length the CPU can only bound.
#include "box.glsl"

const int k_no_class = -1;
const uint k_empty = 0u, k_tracked = 1u, k_lost = 2u;

struct Track {
    vec4 box;
    vec2 shift;
    float score;
    uint state;
    uint id;
    int class_id;
    uint age;
    uint missed;
};

// What the host does not see of a track.
struct Course {
    vec4 source;      // The box that a fresh track takes its appearance from.
    vec2 expected;    // The object's centre, which may move on while the track is lost.
    vec2 velocity;    // In pixels a frame.
    vec2 detected_at; // The centre of its last detection.
    uint detected_on; // That detection's frame plus one; 0 if it has had none.
    uint born_on;
    vec2 pace;      // The velocity between its detections.
    float interval; // Frames between the last two; 0 until there are two.
    float swerve;   // How much the pace usually changes, in box sizes a frame squared.
    uint hidden;    // Frames in a row that the method has not found it.
};

layout(std430, binding = 0) buffer Results {
    vec2 pan;
    uint live_count;
    uint unplaced;
    Track tracks[];
};

// The slots to work on, in any order, and then -1.
layout(std430, binding = 1) buffer List {
    int listed[];
};

layout(std430, binding = 2) buffer Courses {
    Course courses[];
};
