// The wait for a source's next frame, for the commands that go through a whole video.
#pragma once

#include "cli/console.h"
#include "media/reader.h"

namespace fn::cli {

/// False at the end. A pipe may stall for any time, so the wait is broken to look for signals.
inline bool await_frame(media::Reader& reader, media::Frame& frame) {
    while (!reader.wait(frame, std::chrono::milliseconds(50))) {
        stop_if_signalled();
        if (reader.ended()) return false;
    }
    return true;
}

} // namespace fn::cli
