#include "app/state/views.h"

namespace fn::app {
namespace {

// On a software renderer, the frames from one refresh of a panel to the next.
constexpr int k_software_levels_interval = 4;
constexpr int k_software_bank_interval = 5;
constexpr int k_software_network_interval = 30;

} // namespace

bool Views::Freshness::take_turn(std::int64_t frames_shown, int interval) {
    if (!stale || (made_at > 0 && frames_shown - made_at < interval)) return false;
    *this = {false, frames_shown};
    return true;
}

Views::Views(bool software, Pipeline& pipeline, Networks& networks, Timings& timings)
    : m_software(software), m_pipeline(pipeline), m_detector(networks.detector), m_effect(networks.effect),
      m_timings(timings) {}

void Views::take(const Pipeline::News& news) {
    if (news.added != 0) select(news.added);
    if (news.method) m_selected_pictures = {};
    m_of_effect.stale |= news.picture;
    m_of_display.stale |= news.tracks;
    m_of_levels.stale |= news.tracks;
    m_of_features.stale |= m_detector.ready() ? news.keyframe : news.picture;
}

void Views::source_changed() {
    m_of_effect = m_of_display = m_of_features = {};
    select(0);
}

void Views::detector_changed() {
    features.use(m_detector.object());
    m_of_features = {.stale = !m_detector.ready()}; // A network has nothing to show before its first run.
}

void Views::effect_changed() {
    m_of_effect.stale = m_of_display.stale = true;
}

void Views::select(gfx::TrackId id) {
    m_selected = id;
    m_selected_pictures = {};
    m_of_display = m_of_levels = {.stale = true};
}

void Views::set_tone(Tone tone) {
    m_tone = tone;
    m_of_display.stale = true;
}

const gfx::GpuImage& Views::untoned() const {
    return m_effect.result() ? m_effect.result() : m_pipeline.shown().image;
}

unsigned Views::texture() const {
    return m_toned != 0 ? m_toned : gfx::gpu_image_texture(untoned());
}

bool Views::refresh(bool playing) {
    const std::int64_t frames_shown = m_pipeline.frames_shown();
    if (frames_shown == 0) return false;
    const Picture& shown = m_pipeline.shown();
    bool made = false;
    const auto due = [&](Freshness& view, int software_interval = 0) {
        const bool is_due = view.take_turn(frames_shown, m_software && playing ? software_interval : 0);
        made |= is_due;
        return is_due;
    };

    if (due(m_of_levels, m_tone == Tone::unchanged ? k_software_levels_interval : 0)) {
        const auto box = selected() ? std::optional(selected()->box) : std::nullopt;
        m_timings.measure(Stage::histograms, [&] { m_levels.count(shown.image, box); });
    }
    if (due(m_of_effect) && m_effect.ready())
        m_timings.measure(Stage::effect, [&] { m_effect.run(shown.image, shown.frame.jump); });
    if (due(m_of_display)) {
        m_toned = 0;
        if (m_tone != Tone::unchanged)
            m_timings.measure(Stage::tone, [&] { m_toned = m_levels.correct(untoned(), m_tone).texture; });
        m_selected_pictures = m_pipeline.inspect(m_selected);
    }
    if (features.choice_changed()) m_of_features = {.stale = true};
    if (due(m_of_features, m_detector.ready() ? k_software_network_interval : k_software_bank_interval))
        m_timings.measure(Stage::feature_maps, [&] { features.draw(m_detector.object(), shown.image); });
    return made;
}

bool Views::busy(bool playing) const {
    // During playback, what was skipped waits for a later frame.
    const bool stale =
        m_of_display.stale || features.choice_changed() || (!playing && (m_of_levels.stale || m_of_features.stale));
    return m_levels.waiting() || (stale && m_pipeline.frames_shown() > 0);
}

} // namespace fn::app
