// Dead reckoning: where a track's detections say that its object is, and how far that can be trusted. It is a second
// opinion beside the method's, which slips onto whatever passes in front of an object.
#include "vision/tracker/tracks.glsl"

const float k_first_swerve = 0.03; // An object is taken to be agile until it has shown otherwise.
const float k_swerve_rate = 0.5;

bool can_reckon(int slot) {
    return courses[slot].interval > 0.0;
}

float frames_since_detection(int slot, uint frame) {
    return float(frame + 1u - courses[slot].detected_on);
}

vec2 reckoned_centre(int slot, uint frame) {
    return courses[slot].detected_at + courses[slot].pace * frames_since_detection(slot, frame);
}

// How many pixels a steady swerve of 1, begun at the last detection but one, takes the object from there.
float reckoning_error(int slot, uint frame) {
    float frames = frames_since_detection(slot, frame);
    return 0.5 * frames * (frames + courses[slot].interval) * box_size(tracks[slot].box);
}

void note_detection(int slot, vec2 centre, uint frame) {
    float frames = frames_since_detection(slot, frame);
    if (courses[slot].detected_on != 0u && frames > 0.0) {
        vec2 pace = (centre - courses[slot].detected_at) / frames;
        float swerve = k_first_swerve;
        if (can_reckon(slot)) {
            swerve = distance(centre, reckoned_centre(slot, frame)) / reckoning_error(slot, frame);
            swerve = mix(courses[slot].swerve, swerve, k_swerve_rate);
            // The closer two detections are in time, the more of their difference is noise.
            pace = mix(courses[slot].pace, pace, frames / (frames + 1.0));
        }
        courses[slot].pace = courses[slot].velocity = pace;
        courses[slot].swerve = swerve;
        courses[slot].interval = frames;
    }
    courses[slot].detected_at = centre;
    courses[slot].detected_on = frame + 1u;
}

void forget_detections(int slot) {
    courses[slot].detected_on = 0u;
    courses[slot].interval = 0.0;
}
