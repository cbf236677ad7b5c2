#include "app/state/shapes.h"

#include "app/state/gpu.h"

#include <algorithm>

namespace fn::app {
namespace {

/// A track that has taken a detection lies on it, but for one frame's movement.
constexpr float k_least_shape_overlap = 0.3F;

Shapes::Shape shape_of(const gfx::DetectorResult& result, std::size_t index, bool has_masks) {
    Shapes::Shape shape;
    const gfx::Box& box = result.detections[index].box;
    const std::size_t count = result.points.size() / result.detections.size();
    for (const glm::vec4& point : std::span(result.points).subspan(index * count, count))
        shape.points.emplace_back((point.x - box.x) / box.w, (point.y - box.y) / box.h, point.z);
    if (has_masks && static_cast<int>(index) < Shapes::k_tiles.x * Shapes::k_tiles.y)
        shape.tile = static_cast<int>(index);
    return shape;
}

} // namespace

void Shapes::draw_masks(const gfx::GpuDetector& detector) {
    m_in_flight.emplace_back();
    if (!m_spare.empty()) {
        m_in_flight.back() = std::move(m_spare.back());
        m_spare.pop_back();
    }
    fit_image(m_in_flight.back(), k_tiles * k_mask_side);
    check(gfx::gpu_detector_draw_masks(detector, m_in_flight.back(), {.tiles = k_tiles}));
}

void Shapes::take(const gfx::DetectorResult* result) {
    if (result != nullptr) m_arrived = *result;
    if (m_in_flight.empty()) return;
    if (result != nullptr) std::swap(m_arrived_masks, m_in_flight.front());
    m_spare.push_back(std::move(m_in_flight.front()));
    m_in_flight.pop_front();
}

void Shapes::attach(std::span<const gfx::Track> tracks) {
    if (!m_arrived) return;
    std::swap(m_masks, m_arrived_masks);
    std::vector<std::tuple<float, gfx::TrackId, std::size_t>> pairs;
    for (const gfx::Track& track : tracks)
        for (std::size_t i = 0; i < m_arrived->detections.size(); ++i)
            if (const float overlap = gfx::box_iou(track.box, m_arrived->detections[i].box);
                overlap > k_least_shape_overlap)
                pairs.emplace_back(overlap, track.id, i);
    std::ranges::sort(pairs, std::greater());
    m_shapes.clear();
    std::vector<bool> taken(m_arrived->detections.size());
    for (const auto& [overlap, id, i] : pairs)
        if (!taken[i] && m_shapes.emplace(id, shape_of(*m_arrived, i, masks() != 0)).second) taken[i] = true;
    m_arrived.reset();
}

void Shapes::forget() {
    m_arrived.reset();
    m_shapes.clear();
}

const Shapes::Shape* Shapes::of(gfx::TrackId id) const {
    const auto found = m_shapes.find(id);
    return found != m_shapes.end() ? &found->second : nullptr;
}

} // namespace fn::app
