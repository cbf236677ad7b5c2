#pragma once

#include "media/annotate.h"
#include "media/error.h"

#include <memory>
#include <string>

namespace fn::media {

/// Writes frames to a video file of the kind that its extension names (.mp4, .m4v, .mov, .mkv, .webm), keeping
/// their times. An odd width or height gains a copy of the last column or row. Every call throws Error on failure.
class VideoWriter {
public:
    VideoWriter(const std::string& path, int width, int height, double fps, double pixel_aspect = 1,
                gfx::YuvMatrix matrix = gfx::YuvMatrix::bt709);
    /// Finishes the file if finish() has not, so that it plays whatever ended the run.
    ~VideoWriter();
    VideoWriter(const VideoWriter&) = delete;
    VideoWriter& operator=(const VideoWriter&) = delete;

    /// `frame` has the size given at the start, and is neither HDR nor 16-bit RGBA. A time that does not advance (a
    /// seek, a loop) moves on by one frame. Upright 8-bit 4:2:0 planes of the writer's matrix are drawn on as they are.
    void write(Frame frame, std::span<const Annotation> annotations = {});
    void finish();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

/// Saves an 8-bit frame as a PNG. Throws Error on failure.
void write_png(const std::string& path, const Frame& frame, bool with_alpha = false);

/// Throws Error unless VideoWriter knows the extension.
void require_video_name(const std::string& path);

} // namespace fn::media
