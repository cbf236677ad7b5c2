// Packets to pictures, for files and cameras alike, on all cores and through damage.
//
// Threads that work on several frames at once make something else of a damaged stream on every run, and lose track of
// which frame was damaged. So the packets since the last keyframe are kept. At the first sign of damage one thread
// decodes them again and goes on, and the threads take over again at the next sound keyframe.
#pragma once

#include "media/detail/packets.h"

namespace fn::media::detail {

enum class Decoding {
    video,
    picture, ///< One of many that are decoded side by side: it is not probed, and gets no frame threads.
    camera,  ///< The same, as both would hold frames back. Bad frames are left out in silence.
};

class Decoder {
public:
    /// Decodes the video stream of an opened input. Throws Error, which begins with `name`.
    Decoder(Input input, const std::string& name, Decoding decoding);

    /// The next picture in display order, valid until the next call. Null at the end, or once interrupted. A damaged
    /// picture comes as the codec has patched it up, unless the input ends in it.
    const AVFrame* next();

    /// Goes to a keyframe at or before `timestamp`, in the stream's time base. False if the input cannot.
    bool seek(std::int64_t timestamp);

    /// Makes a wait for a camera end. The one call that another thread may make.
    void interrupt() { m_packets.interrupt(); }

    /// The cause of the first damage that next() went past; empty if there was none.
    const std::string& damage() const { return m_run.damage; }
    /// Why the pictures end early; empty if they do not, or if the end is not yet in sight.
    const std::string& cut() const { return m_run.cut; }

    AVFormatContext& input() const { return m_packets.input(); }
    AVStream& stream() const { return m_packets.stream(); }
    double fps() const { return m_packets.fps(); }
    /// The EXIF orientation of a PNG, which FFmpeg does not read; 0 if there is none.
    int png_orientation() const { return m_png_orientation; }

private:
    enum class Threads { frames, slices, one };

    void open_codec(Threads threads);
    void restart(Threads threads);
    bool retry_on_one_thread();
    void feed();
    void drain(const std::string& cause);
    bool fail(const std::string& cause);
    bool accept(AVFrame& picture);
    bool is_overtaken(const AVFrame& picture) const;
    bool follows_cut(const AVFrame& picture) const;

    std::string m_name;
    Decoding m_decoding;
    Packets m_packets;
    CodecWatch m_watch;
    Owned<AVCodecContext> m_codec;
    Threads m_threads = Threads::one;
    Owned<AVFrame> m_picture = own(av_frame_alloc());
    int m_png_orientation = 0;

    /// Since the start or the last seek.
    struct Run {
        std::int64_t next_packet = 0;
        bool can_retry = true; ///< The kept packets begin where the codec can.
        bool has_keyframe = false;
        bool has_picture = false;
        bool trusts_pts = true;
        bool draining = false;
        bool ended = false;
        std::int64_t last_shown = AV_NOPTS_VALUE;
        std::int64_t first_cut = AV_NOPTS_VALUE; ///< The time of the packet in which the input ends.
        std::string damage;
        std::string cut;
    } m_run;
};

} // namespace fn::media::detail
