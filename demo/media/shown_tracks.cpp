#include "media/shown_tracks.h"

namespace fn::media {

float ShownTracks::label_score(const gfx::Track& track) const {
    const auto detected = detection_scores.find(track.id);
    return detected != detection_scores.end() ? detected->second : track.score;
}

std::vector<gfx::Track> ShownTracks::labelled() const {
    std::vector<gfx::Track> tracks = visible;
    for (gfx::Track& track : tracks) track.score = label_score(track);
    return tracks;
}

ShownTracks shown_tracks(const gfx::TrackerResult& result, gfx::TrackerRules rules) {
    ShownTracks shown;
    for (std::size_t i = 0; i < result.tracks.size(); ++i) {
        const gfx::Track& track = result.tracks[i];
        const bool detected = result.details[i].detections > 0;
        if (detected) shown.detection_scores[track.id] = result.details[i].detection_score;
        // The rules of overlap remember nothing: there, a track that is lost and missed still searches around its box.
        const bool hidden = rules == gfx::TrackerRules::identities && detected &&
                            track.state == gfx::TrackState::lost && track.missed > 0;
        (hidden ? shown.hidden : shown.visible).push_back(track);
    }
    return shown;
}

} // namespace fn::media
