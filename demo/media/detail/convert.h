// A decoded picture, whatever its pixel format and orientation, to an upright RGBA Frame.
#pragma once

#include "media/detail/ffmpeg.h"
#include "media/frame.h"

namespace fn::media::detail {

/// How stored pixels become upright ones: first the transposition, then the mirrors.
struct Orientation {
    bool transpose = false;
    bool mirror_x = false;
    bool mirror_y = false;
};

/// From EXIF's and TIFF's numbers 1 to 8.
Orientation orientation_from_exif(long tag);

/// From the picture's own EXIF data or display matrix, or else from its stream's.
Orientation orientation_of(const AVFrame& picture, const AVStream& stream);

bool is_full_range(const AVFrame& picture);

/// Whether the picture is RGB or grey with integer samples of more than 8 bits.
bool is_deep(const AVFrame& picture);

class Converter {
public:
    /// Fills `frame.rgba` at the size and depth that `frame` already states. False if the format cannot be converted.
    bool convert(const AVFrame& picture, Orientation orientation, Frame& frame);

    /// As convert_to_rgba.
    void to_rgba(Frame& frame);

    /// Scales a frame to this size and depth, unless it has them.
    void fit(Frame& frame, int width, int height, int bits);

private:
    bool scale(const AVFrame& picture);

    Owned<AVFrame> m_rgba; ///< The picture as RGBA, not yet upright.
    Owned<SwsContext> m_scaler;
    PixelLayout m_scaler_input;
};

} // namespace fn::media::detail
