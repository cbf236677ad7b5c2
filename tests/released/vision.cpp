// FROZEN: a user's program, written against release 0.1.0. Never edit it to make a change pass: mend the change.
// The correlator, the matcher and the tracker.
#include "released.h"

namespace released {

namespace {

Floats sides(const Box& box) {
    return {box.x, box.y, box.w, box.h};
}

void check_correlator(int frames_in_flight) {
    const Floats values{0, 0, 1, 0, 0, 0, 0, 0, 0, 1, 0, 0};
    const Ssbo signals = made(ssbo_create(48, values.data())), pattern = made(ssbo_create(12, &values[1]));
    GpuCorrelator correlator = made(gpu_correlator_create({6, 3, 2, SignalMean::window, frames_in_flight}));
    if (frames_in_flight > 0) expect(gpu_correlator_poll(correlator).status.code == StatusCode::not_ready);
    for (int frame = 0; frame < 2; ++frame) ok(gpu_correlator_update(correlator, signals, pattern));
    finish();
    if (frames_in_flight > 0) expect(made(gpu_correlator_poll(correlator))->frame == 0);
    const CorrelationResult result = *made(gpu_correlator_read(correlator));
    expect(result.frame == 1 && result.peaks.at(0).offset == 1 && result.peaks.at(1).offset == 2);
    expect(!gpu_correlator_poll(correlator));
    expect_near(*made(gpu_correlator_read_scores(correlator)), {-0.5F, 1, -0.5F, 0, 0, -0.5F, 1, -0.5F});
    expect_near(through_shader(gpu_correlator_scores(correlator),
                               "layout(std430, binding = 0) readonly buffer All { float s[]; };", "s[0], s[1], s[6]"),
                {-0.5F, 1, 1});
    expect_near(through_shader(gpu_correlator_buffer(correlator), R"(
        struct Peak { int offset; float fraction; float score; };
        layout(std430, binding = 0) readonly buffer All { Peak p[]; };)",
                               "p[0].offset, p[1].offset, p[1].fraction, p[1].score"),
                {1, 2, 0, 1});
    gpu_correlator_destroy(correlator);
    expect(!correlator);
}

void check_matcher(int frames_in_flight) {
    const GpuImage first = square_image({32, 32}), second = square_image({50, 20});
    GpuMatcher matcher = made(gpu_matcher_create({MatchScore::correlation, false, 2, {}, 0.99F, frames_in_flight}));
    ok(gpu_matcher_set_template(matcher, {first, Rect{32, 32, 16, 12}}));
    if (frames_in_flight > 0) expect(gpu_matcher_poll(matcher).status.code == StatusCode::not_ready);
    ok(gpu_matcher_update(matcher, first));
    ok(gpu_matcher_update(matcher, second));
    finish();
    if (frames_in_flight > 0) expect(made(gpu_matcher_poll(matcher))->peaks.at(0).box == Box{32, 32, 16, 12});
    const MatchResult result = *made(gpu_matcher_read(matcher));
    const MatchPeak peak = result.peaks.at(0);
    expect(result.frame == 1 && result.peaks.size() == 1 && peak.box == Box{50, 20, 16, 12} && peak.found == 1);
    expect(!gpu_matcher_poll(matcher));
    expect_near(through_shader(gpu_matcher_buffer(matcher), R"(
        struct Peak { vec4 box; vec2 offset; float score; uint found; };
        layout(std430, binding = 0) readonly buffer All { Peak p[]; };)",
                               "p[0].box.x, p[0].box.y, p[0].box.z, p[0].box.w, p[0].offset.x, p[0].offset.y, "
                               "p[0].score, p[0].found, p[1].box.z, p[1].found, p.length()"),
                {50, 20, 16, 12, peak.offset.x, peak.offset.y, 1, 1, 0, 0, 2}, 1e-3F);
    const ScoreMap map = *made(gpu_matcher_read_scores(matcher));
    expect(map.size == glm::ivec2(113, 117));
    Tensor score = made(tensor_create({}));
    made(tensor_from_image(score, gpu_matcher_scores(matcher), {{50, 20, 1, 1}}));
    expect_near({map.scores.at(20 * 113 + 50), tensor_read(score)->at(0)}, {1, 1}, 1e-3F);
    gpu_matcher_destroy(matcher);
    expect(!matcher);
}

void check_tracker(TrackerMethod method, int frames_in_flight) {
    const GpuImage first = square_image({32, 32}), second = square_image({35, 34});
    GpuTracker tracker = made(gpu_tracker_create({method, 3, 1, 2, 0.3F, 0.3F, false, frames_in_flight}));
    if (frames_in_flight > 0) expect(gpu_tracker_poll(tracker).status.code == StatusCode::not_ready);
    const std::vector<TrackDesc> others{{{90, 90, 20, 20}, {}, 5}};
    expect(*made(gpu_tracker_add(tracker, first, others)) == std::vector<TrackId>{1});
    expect(*made(gpu_tracker_add(tracker, first, {32, 32, 32, 32})) == 2);
    ok(gpu_tracker_remove(tracker, 1));
    expect(*made(gpu_tracker_update(tracker, first)) == 0);
    const std::vector<Detection> detections{{{32, 32, 32, 32}, 0.9F, 7}, {{500, 500, 9, 9}, 0.8F, 7}};
    expect(*made(gpu_tracker_update(tracker, second)) == 1);
    finish();
    if (frames_in_flight > 0) {
        expect(made(gpu_tracker_poll(tracker))->frame == 0);
        const Track moved = made(gpu_tracker_poll(tracker))->tracks.at(0);
        expect_near({moved.shift.x, moved.shift.y}, {3, 2}, 1);
    }
    ok(gpu_tracker_associate(tracker, 0, detections));
    ok(gpu_tracker_associate(tracker, 1, {}));

    const TrackerResult result = *made(gpu_tracker_read(tracker));
    expect(!gpu_tracker_poll(tracker));
    expect(result.frame == 1 && result.tracks.size() == 1 && result.unplaced == 1);
    const Track track = result.tracks.at(0);
    expect_near(sides(track.box), {35, 34, 32, 32}, 1);
    expect(track.state == TrackState::tracked && track.id == 2 && track.class_id == 7 && track.missed == 1);
    expect_near(through_shader(gpu_tracker_buffer(tracker), R"(
        struct Track { vec4 box; vec2 shift; float score; uint state; uint id; int class_id; uint age; uint missed; };
        layout(std430, binding = 0) readonly buffer Tracks { vec2 pan; uint live_count; uint unplaced; Track tracks[]; };
        #define T tracks[tracks[0].id == 2u ? 0 : tracks[1].id == 2u ? 1 : 2])",
                               "pan.x, pan.y, live_count, unplaced, tracks.length(), T.box.x, T.box.y, T.box.z, "
                               "T.box.w, T.shift.x, T.shift.y, T.score, T.state, T.id, T.class_id, T.age, T.missed"),
                {result.pan.x, result.pan.y, 1, 1, 3, track.box.x, track.box.y, track.box.w, track.box.h, track.shift.x,
                 track.shift.y, track.score, 1, 2, 7, 2, 1});

    ok(gpu_tracker_refresh(tracker, 2, second, {36, 36, 24, 20}));
    expect_near(sides(made(gpu_tracker_read(tracker))->tracks.at(0).box), {36, 36, 24, 20});
    const TrackPictures pictures = *made(gpu_tracker_inspect(tracker, 2));
    expect(pictures.appearance.texture != 0 && pictures.response.texture != 0);
    gpu_tracker_destroy(tracker);
    expect(!tracker);
}

} // namespace

void check_vision() {
    for (const int frames_in_flight : {4, 0}) {
        check_correlator(frames_in_flight);
        check_matcher(frames_in_flight);
        check_tracker(TrackerMethod::ncc, frames_in_flight);
    }
    check_tracker(TrackerMethod::dcf, 4);
}

} // namespace released
