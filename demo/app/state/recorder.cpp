#include "app/state/recorder.h"

namespace fn::app {

void Recorder::start(const std::string& path, const media::SourceInfo& source) {
    stop();
    m_recording = std::make_unique<media::Recording>(path, source);
    m_path = path;
}

void Recorder::stop() {
    if (!m_recording) return;
    m_job.start([path = m_path, recording = std::move(m_recording)](const std::stop_token&) {
        return "Saved " + std::to_string(recording->finish()) + " frames to " + path;
    });
}

void Recorder::write(const media::Frame& frame, std::span<const gfx::Track> tracks, const models::ModelFile& model) {
    m_recording->write(frame, media::track_annotations(tracks, [&](int class_id) { return model.label(class_id); }));
}

std::optional<std::string> Recorder::collect() {
    if (m_recording && m_recording->failed()) stop();
    return m_job.take();
}

} // namespace fn::app
