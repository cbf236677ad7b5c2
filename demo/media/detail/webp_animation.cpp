#include "media/detail/numbered_source.h"
#include "media/detail/pages.h"

#include <glm/vec2.hpp>
#include <webp/demux.h>

namespace fn::media::detail {
namespace {

/// Each picture is drawn over the one before, so going back starts again from the first.
class WebPAnimation final : public NumberedSource {
public:
    WebPAnimation(const std::string& path, std::string bytes, const WebPBitstreamFeatures& features)
        : m_bytes(std::move(bytes)), m_size(features.width, features.height) {
        m_info.name = path;
        refuse_oversize(m_size.x, m_size.y, path);
        const WebPData data{reinterpret_cast<const std::uint8_t*>(m_bytes.data()), m_bytes.size()};
        m_decoder.reset(WebPAnimDecoderNew(&data, nullptr));
        if (!m_decoder) fail();

        WebPIterator each{};
        for (int number = 1; WebPDemuxGetFrame(WebPAnimDecoderGetDemuxer(m_decoder.get()), number, &each) != 0;
             ++number)
            m_times_ms.push_back(m_times_ms.back() + (each.duration > 0 ? each.duration : 1000 / k_assumed_fps));
        const std::int64_t count = std::ssize(m_times_ms) - 1;
        if (count == 0) fail();
        start("webp", count, 1000 * static_cast<double>(count) / m_times_ms.back());
    }

private:
    [[noreturn]] void fail() const { throw Error(m_info.name + ": the WebP animation is truncated or corrupt"); }

    Frame picture(std::int64_t index) override {
        if (index < m_decoded) {
            WebPAnimDecoderReset(m_decoder.get());
            m_decoded = 0;
        }
        std::uint8_t* rgba = nullptr;
        for (int end_ms = 0; m_decoded <= index; ++m_decoded)
            if (WebPAnimDecoderGetNext(m_decoder.get(), &rgba, &end_ms) == 0) fail();
        return {.width = m_size.x, .height = m_size.y, .rgba = {rgba, rgba + std::size_t{4} * m_size.x * m_size.y}};
    }

    double time_ms(std::int64_t index) const override { return m_times_ms[index]; }

    std::string m_bytes;
    glm::ivec2 m_size;
    std::unique_ptr<WebPAnimDecoder, void (*)(WebPAnimDecoder*)> m_decoder{nullptr, WebPAnimDecoderDelete};
    std::vector<double> m_times_ms{0};
    std::int64_t m_decoded = 0;
};

} // namespace

std::unique_ptr<Source> open_webp_animation(const std::string& path, std::string_view head, AVIOContext& file) {
    WebPBitstreamFeatures features{};
    WebPGetFeatures(reinterpret_cast<const std::uint8_t*>(head.data()), head.size(), &features);
    if (features.has_animation == 0) return nullptr;
    std::string bytes;
    read_rest(file, path, [&](std::string_view piece) { bytes += piece; });
    return std::make_unique<WebPAnimation>(path, std::move(bytes), features);
}

} // namespace fn::media::detail
