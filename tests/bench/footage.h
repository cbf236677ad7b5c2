// Two 1080p pictures between which every box moves, and a tracker that plays them in turn.
#pragma once

#include "bench.h"
#include "gfx/vision/gpu_tracker.h"
#include "reference/scene.h"

#include <array>

namespace bench {

using namespace fn::gfx;

inline const glm::ivec2 k_size(1920, 1080);
inline const glm::vec2 k_move(3, -2);

struct Footage {
    std::array<std::vector<Box>, 2> boxes;
    std::array<std::vector<std::uint8_t>, 2> pixels;
    std::array<GpuImage, 2> images;

    /// Boxes of `extent` in the middle of the cells of a grid.
    Footage(glm::ivec2 grid, glm::vec2 extent) {
        for (int i = 0; i < 2; ++i) {
            reference::Scene scene{.size = k_size};
            for (int n = 0; n < grid.x * grid.y; ++n) {
                const glm::vec2 cell = glm::vec2(n % grid.x, n / grid.x) + 0.5f;
                const glm::vec2 corner =
                    cell * glm::vec2(k_size / grid) - extent / 2.0f + static_cast<float>(i) * k_move;
                boxes[i].push_back({corner.x, corner.y, extent.x, extent.y});
                scene.sprites.push_back({boxes[i].back(), static_cast<std::uint32_t>(n + 1)});
            }
            pixels[i] = scene.draw();
            images[i] = gpu_image_create({.size = k_size});
            bench::check(gpu_image_upload(images[i], std::as_bytes(std::span(pixels[i]))));
        }
    }
};

/// A picture's first `count` boxes, laid out as by a detector with its default room of 256.
struct GpuDetections {
    struct Layout {
        std::uint32_t count = 0, truncated = 0;
        std::array<Detection, 256> detections;
    };

    GpuDetections(const Footage& footage, std::uint64_t picture, int count) {
        Layout layout{.count = static_cast<std::uint32_t>(count)};
        for (int i = 0; i < count; ++i) layout.detections[i].box = footage.boxes[picture % 2][i];
        buffer = ssbo_create(sizeof layout, &layout);
        constexpr int k_first = offsetof(Layout, detections);
        view = {buffer,
                256,
                sizeof(Detection),
                k_first,
                0,
                k_first + offsetof(Detection, score),
                k_first + offsetof(Detection, class_id)};
    }

    Ssbo buffer;
    BoxBuffer view;
};

/// A tracker that plays the footage.
class Player {
public:
    Player(const Footage& footage, const TrackerDesc& desc, int count)
        : m_footage(footage), m_tracker(gpu_tracker_create(desc)), m_count(count),
          m_least_overlap(desc.method == TrackerMethod::siamese ? 0.7f : 0.9f) {
        bench::check(m_tracker.status);
        std::vector<TrackDesc> tracks(count);
        for (int i = 0; i < count; ++i) tracks[i].box = footage.boxes[0][i];
        bench::check(gpu_tracker_add(m_tracker, footage.images[0], tracks).status);
        for (int frame = 0; frame < 2 + desc.max_delay; ++frame) update();
        check();
    }

    [[nodiscard]] ImageView next_picture() const { return m_footage.images[m_updates % 2]; }

    void update() {
        m_frame = *gpu_tracker_update(m_tracker, m_footage.images[m_updates++ % 2]);
        gpu_tracker_poll(m_tracker);
    }

    void associate(int delay) {
        std::vector<Detection> detections(m_count);
        for (int i = 0; i < m_count; ++i) detections[i].box = m_footage.boxes[(m_frame - delay) % 2][i];
        bench::check(gpu_tracker_associate(m_tracker, m_frame - delay, detections));
    }

    [[nodiscard]] GpuDetections detections() const { return {m_footage, m_frame, m_count}; }
    void associate(const BoxBuffer& boxes) { bench::check(gpu_tracker_associate_boxes(m_tracker, m_frame, boxes)); }

    void check() {
        const Result<TrackerResult> result = gpu_tracker_read(m_tracker);
        bench::check(std::ssize(result->tracks) == m_count, "tracks are missing");
        for (int i = 0; i < m_count; ++i) {
            const Track& track = result->tracks[i];
            bench::check(track.state == TrackState::tracked &&
                             box_iou(track.box, m_footage.boxes[m_frame % 2][i]) > m_least_overlap,
                         detail::text("track ", track.id, " is not on its object"));
        }
    }

private:
    const Footage& m_footage;
    GpuTracker m_tracker;
    int m_count;
    float m_least_overlap; ///< A network has its own idea of where a drawn square ends.
    std::uint64_t m_updates = 0, m_frame = 0;
};

} // namespace bench
