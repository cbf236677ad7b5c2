#pragma once

#include "media/annotate.h"
#include "media/source.h"

namespace fn::media {

/// Draws on frames and writes them to a video, on a thread of its own.
class Recording {
public:
    /// Makes the file, for frames of this source. Throws Error.
    Recording(const std::string& path, const SourceInfo& source);
    /// Writes the frames that are waiting and finishes the file, so that it plays whatever ended the run.
    ~Recording();
    Recording(const Recording&) = delete;
    Recording& operator=(const Recording&) = delete;

    /// Whether the encoder is so far behind that write() would wait.
    bool full() const;
    /// Whether writing has failed; finish() says why.
    bool failed() const;

    /// An HDR frame first waits for the GPU to bring it to ordinary range. Once writing has failed, frames are dropped.
    void write(Frame frame, std::vector<Annotation> annotations);

    /// Waits until the file is whole, and gives its number of frames. Throws Error if it could not be written.
    std::int64_t finish();

private:
    struct State;
    std::unique_ptr<State> m_state;
};

} // namespace fn::media
