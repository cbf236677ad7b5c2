// The video stream of an opened input as numbered packets, with what the container says is wrong with them.
#pragma once

#include "media/detail/pipe.h"

#include <deque>

namespace fn::media::detail {

struct Input {
    std::shared_ptr<Pipe> pipe; ///< What `format` reads from, if that is no file.
    Owned<AVFormatContext> format;
};

struct Packet {
    Owned<AVPacket> data;
    std::string skipped; ///< Why the demuxer passed over bytes before it, if it did.
    bool shown = false;  ///< For the decoder: its picture has been given.
    bool repeat = false; ///< For the decoder: its picture was given before the codec was last restarted.
};

/// Packets count from 0 at the start or at a seek, and stay until they are forgotten.
class Packets {
public:
    /// Chooses the stream. With `probe`, it first reads ahead to learn what the header leaves out. Throws Error.
    Packets(Input input, const std::string& name, bool probe);

    /// Reads as far as need be. Null past the end. The packet stays where it is until it is forgotten.
    Packet* read(std::int64_t number);
    /// Null unless the packet has been read and not forgotten.
    Packet* kept(std::int64_t number);
    std::int64_t first_kept() const { return m_run.first; }
    std::int64_t kept_bytes() const { return m_run.kept_bytes; }
    void forget_before(std::int64_t number);

    /// What is wrong with a kept packet or missing before it; empty if nothing is.
    std::string fault(std::int64_t number);
    /// Once read() has given null: why the input ended early; empty if it did not.
    const std::string& end_fault() const { return m_run.end_fault; }

    /// Goes to a keyframe at or before `timestamp`, in the stream's time base. False if the input cannot.
    bool seek(std::int64_t timestamp);

    /// Makes a wait for a camera end the input. The one call that another thread may make.
    void interrupt() { m_interrupted = true; }

    AVFormatContext& input() const { return *m_input.format; }
    AVStream& stream() const { return *m_stream; }
    double fps() const { return m_fps; }

private:
    int read_one();
    bool is_at_joint(std::int64_t number);
    std::string explain_end(int code) const;

    Input m_input;
    AVStream* m_stream = nullptr;
    double m_fps = 0;
    std::atomic<bool> m_interrupted = false;

    struct Run {
        std::deque<Packet> packets;
        std::int64_t first = 0;
        std::int64_t kept_bytes = 0;
        std::int64_t bytes_used = 0; ///< Where in the file the last packet ended.
        bool ended = false;
        std::string end_fault;
    } m_run;
};

} // namespace fn::media::detail
