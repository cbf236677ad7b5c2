// Plays a generated clip with its detections through a tracker, and judges the ids.
#pragma once

#include "vision/tracking.h"

#include <functional>
#include <map>
#include <set>

namespace tracking {

inline constexpr glm::vec3 k_red{1, 0.3f, 0.3f}, k_green{0.3f, 1, 0.3f}, k_blue{0.3f, 0.3f, 1};

/// One frame.
struct Shot {
    Scene scene{.size = {320, 128}};
    std::map<std::uint32_t, Box> truth; ///< By the sprite's seed.
    std::vector<Detection> detections;

    /// An object, which is true and detected if it is well in the picture.
    void show(const reference::Sprite& sprite, float score = 0.9f, int class_id = 0) {
        scene.sprites.push_back(sprite);
        const Box& box = sprite.box;
        if (box.x < -0.3f * box.w || box.x + 0.7f * box.w > static_cast<float>(scene.size.x)) return;
        truth[sprite.seed] = box;
        detections.push_back({box, score, class_id});
    }
};

struct Playing {
    int frames;
    int every = 1, delay = 0;
    TrackerDesc desc = {.max_tracks = 16};
};

struct Played {
    std::vector<TrackerResult> results;
    std::map<TrackId, std::set<std::uint32_t>> objects; ///< For each id that was ever tracked, those that it covered.
    int true_boxes = 0, covered = 0, doubled = 0, strays = 0;

    void judge(const Shot& shot, const TrackerResult& result) {
        std::map<std::uint32_t, int> covers;
        for (const Track& track : result.tracks) {
            if (track.state != TrackState::tracked) continue;
            std::set<std::uint32_t>& own = objects[track.id];
            bool stray = true;
            for (const auto& [object, box] : shot.truth) {
                if (box_iou(box, track.box) < 0.5f) continue;
                own.insert(object);
                doubled += ++covers[object] > 1 ? 1 : 0;
                stray = false;
            }
            strays += stray ? 1 : 0;
        }
        true_boxes += static_cast<int>(shot.truth.size());
        covered += static_cast<int>(covers.size());
        results.push_back(result);
    }

    /// No id is on two objects, no object has two boxes, and most true boxes are covered.
    void check(std::size_t most_ids, float least_covered = 0.8f) const {
        CHECK(objects.size() <= most_ids);
        for (const auto& each : objects) CHECK(each.second.size() <= 1);
        CHECK(doubled == 0);
        CHECK(static_cast<float>(covered) >= least_covered * static_cast<float>(true_boxes));
    }
};

inline Played play(Playing playing, const std::function<void(Shot&, float frame)>& direct) {
    playing.desc.rules = TrackerRules::identities;
    playing.desc.max_delay = playing.delay;
    GpuTracker tracker = make_tracker(playing.desc);
    std::vector<Shot> shots(playing.frames);
    Played played;
    for (int frame = 0; frame < playing.frames; ++frame) {
        direct(shots[frame], static_cast<float>(frame));
        REQUIRE_OK(gpu_tracker_update(tracker, picture(shots[frame].scene)));
        if (const int due = frame - playing.delay; due >= 0 && due % playing.every == 0)
            REQUIRE_OK(gpu_tracker_associate(tracker, due, shots[due].detections));
        played.judge(shots[frame], read(tracker));
    }
    return played;
}

} // namespace tracking
