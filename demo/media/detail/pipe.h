// A pipe, or anything else that can be read only once and may stall, as an input of FFmpeg's.
#pragma once

#include "media/detail/ffmpeg.h"

#include <atomic>
#include <cstdio>

namespace fn::media::detail {

/// Until forget(), all that is read is also kept in a temporary file, so that a demuxer can go back: most MP4s have
/// their index after their frames.
class Pipe {
public:
    /// Throws Error.
    explicit Pipe(const std::string& path);
    ~Pipe();
    Pipe(const Pipe&) = delete;
    Pipe& operator=(const Pipe&) = delete;

    AVIOContext& io() const { return *m_io; }

    /// Keeps no more than it has, so that an endless stream does not fill the disk.
    void forget() { m_keeping = false; }

    /// Makes a read that waits fail. The one call that another thread may make.
    void interrupt() { m_interrupted = true; }

private:
    struct Close {
        void operator()(std::FILE* file) const { std::fclose(file); }
    };

    int read(std::uint8_t* bytes, int count);
    int read_new(std::uint8_t* bytes, int count);
    std::int64_t seek(std::int64_t position, int whence);

    std::unique_ptr<std::FILE, Close> m_pipe, m_kept;
    AVIOContext* m_io = nullptr;
    std::int64_t m_position = 0;
    std::int64_t m_kept_bytes = 0;
    bool m_keeping = true;
    std::atomic<bool> m_interrupted = false;
};

} // namespace fn::media::detail
