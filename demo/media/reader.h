#pragma once

#include "media/source.h"

#include <chrono>

namespace fn::media {

/// Decodes a source on a thread of its own, a few frames ahead. Every frame of a file is delivered, in order; of a
/// camera's only the newest is kept. The caller sets the pace, by Frame::time_ms.
class Reader {
public:
    explicit Reader(std::unique_ptr<Source> source);
    ~Reader();
    Reader(const Reader&) = delete;
    Reader& operator=(const Reader&) = delete;

    const SourceInfo& info() const;

    /// Swaps the next frame into `frame`, whose old memory is reused. False if none is ready; never waits.
    bool poll(Frame& frame);

    /// As poll(), but waits for the frame. False at the end, or if none has come within `patience`.
    bool wait(Frame& frame, std::chrono::milliseconds patience = std::chrono::hours(24));

    /// Discards what was decoded ahead; the next frame is the one shown at `time_ms`. Works after the end too.
    void seek(double time_ms);

    /// Whether a video or the scene starts again after its last frame. Off at first.
    void set_loop(bool loop);

    /// Whether every frame has been delivered.
    bool ended() const;

    /// "FILE: cause" once decoding has met damage or stopped short of the end (a camera unplugged); otherwise empty.
    std::string damage() const;

    /// How many of a camera's frames were replaced by a newer one before they were taken.
    std::int64_t dropped() const;

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace fn::media
