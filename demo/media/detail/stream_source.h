// What files and cameras share: a Decoder's pictures become numbered, timed Frames of one size.
#pragma once

#include "media/detail/convert.h"
#include "media/detail/decoder.h"
#include "media/source.h"

namespace fn::media::detail {

class StreamSource : public Source {
public:
    bool read(Frame& frame) override;
    std::int64_t skip_to(std::int64_t index) override;

protected:
    /// Decodes the first picture and fills the size, rate and format of `m_info`, whose name is set. Throws Error.
    void start(std::unique_ptr<Decoder> decoder, const FileDesc& desc);

    /// Decodes the next picture into `m_pending` unless one is waiting. False at the end.
    bool peek();

    /// A time stamp of the stream in milliseconds.
    double to_ms(std::int64_t timestamp) const;

    std::unique_ptr<Decoder> m_decoder;
    const AVFrame* m_pending = nullptr;

    struct Position {
        std::int64_t index = -1; ///< Of the last picture decoded; -1 before the first.
        double time_ms = 0;
        double origin_ms = 0; ///< What the stream's clock shows at time 0.
        bool steady = true;   ///< The frames have come at the nominal rate.
    } m_position;

private:
    void advance(const AVFrame& picture);
    Orientation orientation(const AVFrame& picture) const;

    Converter m_converter;
    int m_bits = 8;
    bool m_keep_planes = false;
};

} // namespace fn::media::detail
