// What the commands that go through a whole video share: the wait for a frame, and the warnings of damage.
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

/// Warns of damage once, however many frames in a row report it.
class DamageWarnings {
public:
    void note(const std::string& damage) {
        if (!damage.empty() && damage != m_last) warn(m_last = damage);
    }

private:
    std::string m_last;
};

} // namespace fn::cli
