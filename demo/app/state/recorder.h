// Writes the frames that are shown to a video, with their boxes drawn in, on another thread.
#pragma once

#include "app/state/job.h"
#include "media/recording.h"
#include "models/models.h"

#include "gfx/vision/gpu_tracker.h"

namespace fn::app {

class Recorder {
public:
    /// Throws if the file cannot be made.
    void start(const std::string& path, const media::SourceInfo& source);
    /// The frames that are waiting are still written.
    void stop();
    bool recording() const { return m_recording != nullptr; }
    bool finishing() const { return !recording() && m_job.running(); }
    /// Whether the encoder is so far behind that the next frame should wait.
    bool full() const { return m_recording && m_recording->full(); }

    /// `model` names the tracks' classes.
    void write(const media::Frame& frame, std::span<const gfx::Track> tracks, const models::ModelFile& model);
    /// Once the file is finished, says what it holds. Throws if it could not be written.
    std::optional<std::string> collect();

private:
    std::string m_path;
    std::unique_ptr<media::Recording> m_recording;
    Job<std::string> m_job; ///< Finishes the file.
};

} // namespace fn::app
