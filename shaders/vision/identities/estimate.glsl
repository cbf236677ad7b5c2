// Where an object is. A Kalman filter on each of its centre's coordinates and sides follows its detections. The
// method's box is a second opinion, which counts for less the longer and the more doubtfully it has been followed.
//
// This file, life.glsl and gain.glsl are also C++, for tests/accuracy/replay.cpp. So they have no swizzles, no
// constructors of structs and no `out` parameters.
#include "vision/identities/settings.glsl"

// Each vector is of the centre and the sides, in pixels.
struct Estimate {
    vec4 place, pace;
    vec4 place_variance, shared_variance, pace_variance;
    vec4 sight, sight_variance; // The method's box, and the variance that it started with.
    float drift;                // The variance that poor sights have added since, in sides.
    float score;                // The method's.
    float since;                // Frames since the last detection.
    float unseen;               // Frames in a row that the method has not found it.
};

const float k_lost_drift = 1.0; // In a frame with no sight: enough that the method's box no longer counts.
const float k_least_noise = -2.0, k_most_noise = 1.0, k_noise_inertia = 60.0;
// In variances of the last sure box. Most of the wander is a detector's own slow error, which exact boxes do not have.
const float k_most_wander = 16.0;
const float k_least_side = 4.0;      // k_min_track_size.
const float k_least_variance = 1e-6; // Or one frame's detections, given again and again, would take it to zero.

float squared(float x) {
    return x * x;
}

vec4 squared(vec4 v) {
    return v * v;
}

vec4 both(float centre, float sides) {
    return vec4(centre, centre, sides, sides);
}

vec4 sides_of(vec4 place) {
    return vec4(place.z, place.w, place.z, place.w);
}

vec4 place_of(vec4 box) {
    return box + 0.5 * vec4(box.z, box.w, 0.0, 0.0);
}

vec4 box_of(vec4 place) {
    return place - 0.5 * vec4(place.z, place.w, 0.0, 0.0);
}

float common_area(vec4 a, vec4 b) {
    vec2 reach = 0.5 * vec2(a.z + b.z, a.w + b.w) - abs(vec2(a.x - b.x, a.y - b.y));
    return clamp(reach.x, 0.0, min(a.z, b.z)) * clamp(reach.y, 0.0, min(a.w, b.w));
}

float overlap_of(vec4 a, vec4 b) {
    float area = common_area(a, b);
    return area / (a.z * a.w + b.z * b.w - area);
}

// `error` is 1 for a sure box of a usual detector.
vec4 detection_variance(vec4 place, float error) {
    return squared(sides_of(place) *
                   vec4(k_centre_noise, k_centre_noise * k_upright, k_side_noise, k_side_noise * k_upright) * error);
}

// The method starts again from the estimate.
Estimate anchored(Estimate e) {
    e.sight = e.place;
    e.sight_variance = k_inherited * e.place_variance;
    e.drift = e.since = e.unseen = 0.0;
    e.score = 1.0;
    return e;
}

Estimate first_estimate(vec4 place, float error) {
    Estimate e;
    e.place = place;
    e.pace = e.shared_variance = vec4(0.0);
    e.place_variance = detection_variance(place, error);
    e.pace_variance = squared(sides_of(place) * both(k_first_pace, k_growth));
    return anchored(e);
}

Estimate corrected(Estimate e, vec4 measured, vec4 variance) {
    vec4 total = e.place_variance + variance, surprise = (measured - e.place) / total;
    e.place = max(e.place + e.place_variance * surprise, both(-1e9, k_least_side));
    e.pace += e.shared_variance * surprise;
    e.pace_variance = max(e.pace_variance - squared(e.shared_variance) / total, 0.0);
    e.shared_variance *= variance / total;
    e.place_variance = max(e.place_variance * variance / total, k_least_variance);
    return e;
}

// With the method's opinion. Where the two differ, either the object has changed its pace since its last detection, or
// the method has slipped, which a clear sight does not.
Estimate fused(Estimate e) {
    float frames = max(e.since, 1.0);
    vec4 apart = squared(e.sight - e.place), swerve = both(k_surprise, 0.0) * apart;
    vec4 drift = (e.drift + e.since * squared(k_drift)) * squared(sides_of(e.place) * both(1.0, k_side_drift));
    e.place_variance += swerve;
    e.shared_variance += swerve / frames;
    e.pace_variance += swerve / squared(frames);
    return corrected(e, e.sight, e.sight_variance + drift + k_slip * sqrt(e.drift) * apart);
}

// Sides and paces are turned and zoomed about nothing, and a centre about the picture's.
vec4 turned_by(vec2 turn, vec4 v) {
    return vec4(turn.x * v.x - turn.y * v.y, turn.y * v.x + turn.x * v.y, length(turn) * v.z, length(turn) * v.w);
}

vec4 carried_place(vec4 place, vec2 shift, vec2 turn, vec2 picture) {
    vec4 middle = vec4(0.5 * picture, 0.0, 0.0);
    return turned_by(turn, place - middle) + middle + vec4(shift, 0.0, 0.0);
}

// One frame on, in which the camera moved by `shift` and `turn`. An object that leaves waits at the edge, where it
// would come back.
Estimate advanced(Estimate e, vec2 shift, vec2 turn, vec2 picture) {
    vec4 carried = carried_place(e.place, shift, turn, picture), sides = sides_of(carried);
    float swept = length(vec2(carried.x - e.place.x, carried.y - e.place.y)), speed = length(vec2(e.pace.x, e.pace.y));
    vec4 kept = 1.0 - both(e.unseen > 0.0 ? k_slowing : 0.0, k_settling);
    e.pace = turned_by(turn, e.pace);
    e.place = clamp(carried + e.pace, vec4(-0.5 * sides.x, -0.5 * sides.y, k_least_side, k_least_side),
                    vec4(picture.x + 0.5 * sides.x, picture.y + 0.5 * sides.y, 1e5, 1e5));
    if (abs(2.0 * (carried.x + e.pace.x) - picture.x) > picture.x + sides.x) e.pace.x = 0.0;
    if (abs(2.0 * (carried.y + e.pace.y) - picture.y) > picture.y + sides.y) e.pace.y = 0.0;
    e.pace *= kept;
    vec4 wander = min(squared(sides * both(k_wander, 0.0)), k_most_wander * e.sight_variance);
    e.place_variance += 2.0 * e.shared_variance + e.pace_variance + wander + squared(sides * both(0.0, k_stretch)) +
                        both(squared(k_parallax * swept), 0.0);
    e.shared_variance = kept * (e.shared_variance + e.pace_variance);
    e.pace_variance = squared(kept) * e.pace_variance + squared(sides * both(k_swerve, k_growth)) +
                      both(squared(k_turning * speed), 0.0);
    e.since += 1.0;
    return e;
}

// The method found it at `place`. `crowding` is the most of it that another object covers.
Estimate sighted(Estimate e, vec4 place, float score, float crowding) {
    e.sight = place;
    e.drift += squared(k_poor_drift * (1.0 - score)) + squared(k_crowd_drift * crowding);
    e.score = score;
    e.unseen = 0.0;
    return e;
}

Estimate unsighted(Estimate e, float score) {
    e.sight = e.place;
    e.drift += k_lost_drift;
    e.score = score;
    e.unseen += 1.0;
    return e;
}

// `expected` is the estimate that the detection was matched with.
Estimate detected(Estimate expected, vec4 place, float error) {
    vec4 odd = squared(both(0.0, k_odd_sides) * (place - expected.place));
    return anchored(corrected(expected, place, detection_variance(expected.place, error) + odd));
}

// Detectors differ severalfold in how their boxes tremble. This says by how much a match finds the error too small.
float error_surprise(Estimate expected, vec4 place, float error) {
    vec4 off = squared(place - expected.place) / (expected.place_variance + detection_variance(expected.place, error));
    return clamp(log(0.25 * (off.x + off.y + off.z + off.w) / k_usual_surprise + 1e-3), -2.0, 2.0);
}

// The logarithm of the detector's error, after a keyframe with `count` matches whose surprises add up to `sum`.
float learned_noise(float noise, float sum, float count) {
    return clamp(noise + sum / (count + k_noise_inertia), k_least_noise, k_most_noise);
}
