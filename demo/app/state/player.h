// Decides which frame of the source comes next, and when.
#pragma once

#include "media/reader.h"

#include <optional>

namespace fn::app {

/// A file's frames come at the file's own pace, and none is left out: if they are taken late, playback slows down.
/// Of a camera's frames the newest comes.
class Player {
public:
    /// Starts to play, and ends for good after `frame_limit` frames. Only the built-in scene loops at first.
    void open(std::unique_ptr<media::Source> source, std::int64_t frame_limit);
    /// Lets go of the file or the camera. info() stays.
    void close();

    const media::SourceInfo& info() const { return m_info; }
    bool live() const { return m_info.kind == media::SourceKind::camera; }
    bool seekable() const { return m_reader && !live() && m_info.kind != media::SourceKind::picture; }
    bool ended() const { return !m_reader || m_frames_left == 0 || (!m_has_ahead && !m_seeking && m_reader->ended()); }
    bool playing() const { return m_playing && !ended(); }
    bool loops() const { return m_loop; }
    /// The time of the last frame given, or of a seek that is under way.
    double position_ms() const { return m_position_ms; }

    /// At the end, playing starts again from the first frame.
    void set_playing(bool playing);
    void toggle_playing() { set_playing(!playing()); }
    void set_loop(bool loop);
    /// Keeps a file still for as long as the user drags something, without pausing it.
    void set_held(bool held) { m_held = held && !live(); }
    /// The steps also pause.
    void step_forward();
    void step_back();
    void seek(double time_ms);

    /// Whether a frame will come without the user's doing anything.
    bool expects_frame() const { return !ended() && (m_owed > 0 || (m_playing && !m_held)); }
    /// Swaps the next frame into `frame` if it is due. Never waits.
    bool next(media::Frame& frame);
    /// How long the caller may sleep before next() could give a frame; infinite while nothing is to come.
    double seconds_to_next() const;

    /// The damage that decoding has met. Each cause is given once; otherwise it is empty.
    std::string take_damage();
    bool has_damage_to_take() const { return m_reader && m_reader->damage() != m_damage; }

private:
    /// The search for the frame before another: time stamps may be uneven, so it reads up to that one.
    struct StepBack {
        double from_ms = 0;
        double lead_ms = 0; ///< How far before that the reading began.
        std::optional<media::Frame> latest;
    };

    void restart(double time_ms);
    bool find_earlier(media::Frame& frame);
    bool take_due(media::Frame& frame);
    double due() const;

    std::unique_ptr<media::Reader> m_reader;
    media::SourceInfo m_info;
    media::Frame m_ahead;
    bool m_has_ahead = false;
    bool m_playing = false;
    bool m_loop = false;
    bool m_held = false;
    int m_owed = 0; ///< Frames to give at once, whatever the pace: the first, a step's or a seek's.
    std::int64_t m_frames_left = 0;
    double m_position_ms = 0;
    double m_last_due = 0;
    bool m_seeking = false;
    std::optional<double> m_next_seek_ms; ///< It waits for the seek under way, so that a drag shows frames.
    std::optional<StepBack> m_step_back;
    std::string m_damage;
};

} // namespace fn::app
