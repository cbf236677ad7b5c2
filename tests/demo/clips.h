// Small videos and pictures that the tests make for themselves, through FFmpeg's encoders.
#pragma once

#include "media/source.h"

#include <array>
#include <functional>
#include <optional>

namespace test {

namespace gfx = fn::gfx;
namespace media = fn::media;

/// The clips show a textured patch that moves over a textured background.
constexpr int k_clip_width = 160;
constexpr int k_clip_height = 120;
constexpr int k_clip_fps = 25;

gfx::Box clip_box(int index);
media::Frame clip_frame(int index, int width = k_clip_width, int height = k_clip_height);

struct ClipDesc {
    std::string encoder = "libx264";
    std::string options = "crf=12"; ///< The encoder's and the container's: "name=value:name=value".
    std::string pixel_format = "yuv420p";
    std::string matrix = "unknown"; ///< "bt709", "bt2020nc", ...
    bool full_range = false;
    std::string transfer = "unknown"; ///< "arib-std-b67", "smpte2084": only a tag, which changes no sample.
    int width = k_clip_width;
    int height = k_clip_height;
    int first = 0; ///< The number of the first frame shown.
    int frames = 20;
    std::optional<std::array<int, 4>> display_matrix; ///< a, b, c, d: (x, y) is shown at (a x + c y, b x + d y).
    bool audio_first = false;
    bool cover_only = false;                  ///< The video stream is an album's cover.
    std::function<int(int index)> tick;       ///< A frame's time in frame periods, if it is not its number.
    std::function<media::Frame(int)> picture; ///< Instead of clip_frame; 8 or 16 bits.
};

inline const ClipDesc k_hevc{.encoder = "libx265", .options = "crf=10:preset=ultrafast:x265-params=log-level\\=none"};
inline const ClipDesc k_vp9{.encoder = "libvpx-vp9", .options = "crf=8:deadline=realtime:cpu-used=8"};
inline const ClipDesc k_mjpeg{
    .encoder = "mjpeg", .options = "qmin=1:qmax=2", .pixel_format = "yuvj422p", .full_range = true};

/// EXIF's orientations 1 to 8.
constexpr std::array<std::array<int, 4>, 8> k_orientations{{{1, 0, 0, 1},
                                                            {-1, 0, 0, 1},
                                                            {-1, 0, 0, -1},
                                                            {1, 0, 0, -1},
                                                            {0, 1, 1, 0},
                                                            {0, 1, -1, 0},
                                                            {0, -1, -1, 0},
                                                            {0, -1, 1, 0}}};

/// The picture that shows as `upright` under the display matrix (a, b, c, d).
media::Frame stored_under(const media::Frame& upright, const std::array<int, 4>& m);

/// The clip with its frames stored so.
ClipDesc turned(ClipDesc desc, const std::array<int, 4>& matrix);

/// The container is the one that the extension names. Gives `path` back.
std::string write_clip(const std::string& path, const ClipDesc& desc = {});

/// A picture saved as it is.
std::string write_still(const std::string& path, const std::string& encoder, const std::string& format,
                        const media::Frame& picture, bool full_range = true);

/// The byte range of each packet of the video, in stored order.
std::vector<std::array<std::size_t, 2>> packet_ranges(const std::string& path);

std::vector<media::Frame> read_all(media::Source& source);

/// The mean absolute difference of R, G and B, in levels; infinite if the sizes differ.
double frame_difference(const media::Frame& a, const media::Frame& b);

std::array<double, 3> mean_colour(const media::Frame& frame, const gfx::Box& box);

/// Lossy coding leaves less than this; the frame before or after differs by more.
constexpr double k_coding_error = 2.0;

/// Checks that the frames are the clip's own, from the first and with none left out.
void check_frames(const std::vector<media::Frame>& frames);

/// Checks that the file is the undamaged clip, in its true colours.
void check_whole(const std::string& path, std::size_t count = 20);

/// The text of the exception that `call` throws; empty if it throws none.
std::string thrown_by(const std::function<void()>& call);

} // namespace test
