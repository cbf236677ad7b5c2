// What folders and files of several pages share: pictures that are read one by one become a video.
#pragma once

#include "media/detail/convert.h"
#include "media/source.h"

#include <optional>

namespace fn::media::detail {

class NumberedSource : public Source {
public:
    /// A picture that cannot be read is a lost frame.
    bool read(Frame& frame) override;
    std::int64_t skip_to(std::int64_t index) override;
    void seek(double time_ms) override;

protected:
    /// Reads the first picture and fills `m_info`, whose name is set. Throws Error if that picture cannot be read.
    void start(const std::string& format, std::int64_t count, double fps = k_assumed_fps);

    /// Upright, at its own size. Throws Error.
    virtual Frame picture(std::int64_t index) = 0;
    /// When a picture is shown; for the one past the last, when all is over.
    virtual double time_ms(std::int64_t index) const { return 1000.0 * index / m_info.fps; }

private:
    std::int64_t m_next = 0;
    std::optional<Frame> m_first; ///< Until it is read.
    int m_bits = 8;
    Converter m_converter;
};

} // namespace fn::media::detail
