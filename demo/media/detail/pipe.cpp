#include "media/detail/pipe.h"

#include "media/error.h"

#include <poll.h>
#include <unistd.h>

#include <cerrno>

namespace fn::media::detail {

Pipe::Pipe(const std::string& path) : m_pipe(std::fopen(path.c_str(), "rbe")) {
    if (!m_pipe) check(AVERROR(errno), path);
    m_kept.reset(std::tmpfile());
    if (!m_kept) check(AVERROR(errno), path + ": a pipe needs a temporary file");

    constexpr int k_buffer_bytes = 1 << 16; // what a pipe holds
    m_io = avio_alloc_context(
        static_cast<unsigned char*>(av_malloc(k_buffer_bytes)), k_buffer_bytes, 0, this,
        [](void* self, std::uint8_t* bytes, int count) { return static_cast<Pipe*>(self)->read(bytes, count); },
        nullptr, [](void* self, std::int64_t to, int whence) { return static_cast<Pipe*>(self)->seek(to, whence); });
    if (!m_io) throw std::bad_alloc();
    m_io->seekable = 0; // so that no demuxer goes looking for the end
}

Pipe::~Pipe() {
    av_freep(&m_io->buffer);
    avio_context_free(&m_io);
}

int Pipe::read(std::uint8_t* bytes, int count) {
    int got = 0;
    if (m_position < m_kept_bytes) {
        got = static_cast<int>(pread(fileno(m_kept.get()), bytes, count, m_position));
        if (got <= 0) return AVERROR(EIO);
    } else {
        got = read_new(bytes, count);
        if (got < 0) return got;
        for (int done = 0; m_keeping && done < got;) {
            const ssize_t written = pwrite(fileno(m_kept.get()), bytes + done, got - done, m_kept_bytes);
            if (written < 0) return AVERROR(errno);
            done += static_cast<int>(written);
            m_kept_bytes += written;
        }
    }
    m_position += got;
    return got;
}

int Pipe::read_new(std::uint8_t* bytes, int count) {
    constexpr int k_interrupt_check_ms = 50;
    pollfd readable{.fd = fileno(m_pipe.get()), .events = POLLIN};
    while (!m_interrupted) {
        if (poll(&readable, 1, k_interrupt_check_ms) <= 0) continue;
        const ssize_t got = ::read(readable.fd, bytes, count);
        if (got >= 0) return got > 0 ? static_cast<int>(got) : AVERROR_EOF;
        if (errno != EINTR && errno != EAGAIN) return AVERROR(errno);
    }
    return AVERROR_EXIT;
}

std::int64_t Pipe::seek(std::int64_t position, int whence) {
    const bool has_gap = m_position > m_kept_bytes; // between what was kept and where the pipe now is
    if (whence != SEEK_SET || has_gap || position > m_kept_bytes) return AVERROR(ESPIPE);
    return m_position = position;
}

} // namespace fn::media::detail
