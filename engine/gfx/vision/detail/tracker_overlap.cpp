// TrackerRules::overlap. The method moves the very tracks that the host sees.
#include "gfx/vision/detail/tracker_rules.h"

namespace fn::gfx::detail {

namespace {

class OverlapRules final : public Rules {
public:
    OverlapRules(Gpu& gpu, const TrackerParts& parts)
        : m_parts(parts), m_history(gpu.buffer(sizeof(Box) * parts.desc.max_tracks * parts.frames.spare())),
          m_edit(gpu.kernel("vision/tracker/edit.comp")),
          m_associate(gpu.kernel("vision/tracker/associate.comp",
                                 {{"MIN_SIZE", k_min_track_size}, {"MAX_SIZE", k_max_track_size}})),
          m_report(gpu.kernel("vision/tracker/report.comp")) {}

    [[nodiscard]] BufferView followers() const override {
        return m_parts.results.part(0, ResultLayout(m_parts.desc.max_tracks).tracks_bytes);
    }

    void use_editor(Gpu& gpu, const BufferView& requests) override {
        use_roster_kernel(gpu, m_edit, m_parts.updates - 1);
        gpu.bind(4, requests);
    }

    void associate(Gpu& gpu, std::uint64_t frame, const BoxSource& detections, int /*fresh*/) override {
        const int place = m_parts.frames.place_of(frame);
        use_roster_kernel(gpu, m_associate, frame);
        gpu.uniform(2, place);
        gpu.uniform(3, m_parts.desc.min_iou);
        gpu.uniform(4, static_cast<unsigned>(m_parts.desc.max_missed));
        gpu.uniform(5, glm::vec4(m_parts.frames.size_at(place), m_parts.frames.scale(place)));
        detections.bind(gpu, 4, 6);
        gpu.dispatch(1);
    }

    void end_step(Gpu& gpu, const TrackerStep& step) override {
        gpu.use(m_report);
        gpu.bind(3, m_history);
        gpu.uniform(0, step.all_tracks ? 1 : 0);
        gpu.uniform(1, static_cast<unsigned>(step.frame));
        gpu.uniform(2, m_parts.frames.place_of(step.frame));
        gpu.dispatch(1);
    }

private:
    void use_roster_kernel(Gpu& gpu, Kernel kernel, std::uint64_t frame) const {
        gpu.use(kernel);
        gpu.bind(3, m_history);
        gpu.bind(5, m_parts.fresh);
        gpu.bind(6, m_parts.results);
        gpu.uniform(1, static_cast<unsigned>(frame));
    }

    const TrackerParts& m_parts;
    Buffer m_history;
    Kernel m_edit, m_associate, m_report;
};

} // namespace

std::unique_ptr<Rules> make_overlap_rules(Gpu& gpu, const TrackerParts& parts) {
    return std::make_unique<OverlapRules>(gpu, parts);
}

} // namespace fn::gfx::detail
