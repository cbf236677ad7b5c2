// libfngfx-replay: plays the rules for identities on what fngfx-record wrote down, for tune_identities.py.
//
// dcf was recorded from each detection, where the tracker starts it from its estimate. So a sight here is that
// estimate, moved and stretched as the recorded box was.
#include "accuracy/hota.h"
#include "reference/identities.h"

#include <cmath>
#include <optional>

namespace {

constexpr std::size_t k_colours = 256, k_network = 512, k_camera = 6, k_row = 6, k_sight = 5;

glm::dvec4 box_at(const float* values) {
    return {values[0], values[1], values[2], values[3]};
}

glm::dvec4 place_at(const float* values) {
    return box_at(values) + 0.5 * glm::dvec4(values[2], values[3], 0, 0);
}

} // namespace

/// As `Run` in recordings.py.
struct Run {
    int width, height, frames, detection_count, truth_count, followed_for, every, phase, delay;
    float top_score;
    const float* camera;            ///< A CameraMotion for each frame.
    const float* detections;        ///< Rows of frame, score and box, by frame.
    const float* truth;             ///< Rows of frame, id and box.
    const float* sights;            ///< For each detection, `followed_for` boxes with their scores.
    const float *colours, *network; ///< For each detection. The second may be null.
};

extern "C" [[gnu::visibility("default")]] void set_constant(const char* name, double value) {
    *reference::identity_constants().at(name) = value;
}

/// Gives the HOTA.
extern "C" [[gnu::visibility("default")]] double replay(const Run* run) {
    const auto method = [&](int tag, const glm::dvec4& anchor, int frames) -> reference::Identities::Sight {
        if (frames > run->followed_for) return {anchor, 0};
        const float* sight = run->sights + k_sight * (tag * run->followed_for + frames - 1);
        const glm::dvec4 from = place_at(run->detections + k_row * tag + 2), to = place_at(sight);
        return {
            {anchor.x + to.x - from.x, anchor.y + to.y - from.y, anchor.z * to.z / from.z, anchor.w * to.w / from.w},
            sight[4]};
    };
    reference::Identities identities({run->width, run->height}, 0, run->top_score);
    std::optional<reference::Identities> unaware; // Of a keyframe that has not arrived yet. It is what the host sees.
    accuracy::Labels truth(run->frames), found(run->frames);
    for (int frame = 0, next = 0; frame < run->frames; ++frame) {
        const float* camera = run->camera + k_camera * frame;
        const glm::dvec2 turn(camera[2] * std::cos(camera[3]), camera[2] * std::sin(camera[3]));
        identities.update({camera[0], camera[1]}, turn, camera[5] != 0, method);
        if (unaware) unaware->update({camera[0], camera[1]}, turn, camera[5] != 0, method);
        std::vector<reference::Identities::Detection> detections;
        for (; next < run->detection_count && static_cast<int>(run->detections[k_row * next]) == frame; ++next) {
            const float* row = run->detections + k_row * next;
            detections.push_back({box_at(row + 2), row[1], 0, {run->colours + k_colours * next, k_colours}, {}, next});
            if (run->network != nullptr) detections.back().network = {run->network + k_network * next, k_network};
        }
        const int since_keyframe = (frame + run->every - run->phase) % run->every;
        if (since_keyframe == 0 && run->delay > 0) unaware.emplace(identities);
        if (since_keyframe == 0) identities.associate(detections);
        if (since_keyframe == run->delay) unaware.reset();
        for (const auto& track : (unaware ? *unaware : identities).tracks())
            if (track.shown) found[frame].push_back({static_cast<int>(track.id), track.box});
    }
    for (const float* row = run->truth; row < run->truth + k_row * run->truth_count; row += k_row)
        truth[static_cast<int>(row[0])].push_back({static_cast<int>(row[1]), box_at(row + 2)});
    return accuracy::hota(std::move(truth), std::move(found));
}
