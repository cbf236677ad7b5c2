// Which of a tracker's tracks are drawn, and with what score: the same in a written video and in the window.
#pragma once

#include "gfx/vision/gpu_tracker.h"

#include <map>

namespace fn::media {

struct ShownTracks {
    /// To be drawn, the lost ones too. By rising id.
    std::vector<gfx::Track> visible = {};
    /// These wait out of sight for their objects to come back, so there is nothing to draw where they were.
    std::vector<gfx::Track> hidden = {};
    std::map<gfx::TrackId, float> detection_scores = {};

    /// That of its last detection, if it has had one.
    float label_score(const gfx::Track& track) const;
    /// The visible tracks with those scores.
    std::vector<gfx::Track> labelled() const;
};

/// `rules` are those of the tracker that gave the result.
ShownTracks shown_tracks(const gfx::TrackerResult& result, gfx::TrackerRules rules);

} // namespace fn::media
