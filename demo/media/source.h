#pragma once

#include "media/error.h"
#include "media/frame.h"

#include "gfx/geometry.h"

#include <memory>
#include <string>
#include <vector>

namespace fn::media {

/// The rate of frames that have none, such as those of a folder. It is FFmpeg's.
constexpr double k_assumed_fps = 25;

enum class SourceKind { video, picture, camera, scene };

struct SourceInfo {
    SourceKind kind = SourceKind::video;
    std::string name;   ///< The path, the camera's device or "built-in scene".
    std::string format; ///< For display: "h264 1920x1080 30 fps". A camera's is the mode in use.
    int width = 0;      ///< Of every frame: one of another size is scaled to the first one's.
    int height = 0;
    double pixel_aspect = 1;                       ///< A pixel's width over its height, as it should be shown.
    double fps = 0;                                ///< Nominal, always above 0.
    std::int64_t frame_count = 0;                  ///< What the header promises or implies; 0 if unknown.
    double duration_ms = 0;                        ///< 0 if unknown.
    std::vector<gfx::Box> start_boxes;             ///< The scene's objects in frame 0; empty for other sources.
    gfx::YuvMatrix matrix = gfx::YuvMatrix::bt709; ///< That in which its frames are written most cheaply.
};

/// A sequence of frames, decoded on the calling thread. Reader runs one on a thread of its own.
class Source {
public:
    virtual ~Source() = default;

    /// Fixed once the source is open.
    const SourceInfo& info() const { return m_info; }

    /// Fills `frame`, reusing its memory. False at the end. Damage does not end a source: see damage().
    virtual bool read(Frame& frame) = 0;

    /// Passes over the frames before number `index`, and gives the number of the last of them; -1 if there is none.
    virtual std::int64_t skip_to(std::int64_t index) = 0;

    /// The next read gives the frame that is shown at `time_ms`. A camera ignores it.
    virtual void seek(double time_ms) = 0;

    /// Makes a read that is waiting for a camera or a pipe return false. The one call that another thread may make.
    virtual void interrupt() {}

    /// "FILE: cause" if the reads so far stopped short of the end, or else of the first damage that they went past.
    const std::string& damage() const { return m_damage; }

protected:
    SourceInfo m_info;
    std::string m_damage;
};

struct FileDesc {
    bool keep_16_bits = false; ///< RGB or grey data of more than 8 bits comes as 16-bit frames.
    bool keep_planes = false;  ///< YUV of the usual kinds comes as planes. HDR does so in any case.
};

/// Opens a video, a picture or a folder of numbered pictures. `path` is only ever a name, never a URL or a pattern.
/// Throws Error unless at least one frame can be decoded.
std::unique_ptr<Source> open_file(const std::string& path, const FileDesc& desc = {});

/// Frame `index` of a video, or a still picture. Throws Error if there is no such frame.
Frame read_picture(const std::string& path, std::int64_t index = 0, const FileDesc& desc = {});

} // namespace fn::media
