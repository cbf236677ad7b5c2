// Video files and still pictures: opening, saying why a file does not open, and seeking.
#include "media/detail/folder.h"
#include "media/detail/pages.h"
#include "media/detail/stream_source.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <string_view>

namespace fn::media {
namespace {

using namespace detail;

Owned<AVIOContext> open_for_reading(const std::string& path) {
    AVIOContext* opened = nullptr;
    check(avio_open(&opened, file_url(path).c_str(), AVIO_FLAG_READ), path);
    return Owned<AVIOContext>(opened);
}

/// Judges by content alone: under the name "x.mp4", FFmpeg takes any text for an MP4 without an index.
const AVInputFormat* format_by_content(const std::string& path) {
    const auto file = open_for_reading(path);
    const AVInputFormat* format = nullptr;
    av_probe_input_buffer2(file.get(), &format, "", nullptr, 0, 0);
    return format;
}

bool is_regular(const std::string& path) {
    std::error_code unused;
    return std::filesystem::is_regular_file(path, unused);
}

void refuse_if_not_media(const std::string& path) {
    if (is_regular(path) && !format_by_content(path)) throw Error(path + ": not a video file or a picture");
}

Input open_input(const std::string& path, const std::shared_ptr<Pipe>& pipe) {
    Options options;
    options.set("protocol_whitelist", "file"); // a playlist must not reach the network
    options.set("pattern_type", "none");       // "%d" in a picture's name is not a frame number
    clear_log();
    AVFormatContext* input = own(avformat_alloc_context()).release(); // a failed open frees it
    if (pipe) input->pb = &pipe->io();
    const int code = avformat_open_input(&input, file_url(path).c_str(), nullptr, &options.dictionary);
    if (pipe) pipe->forget();
    if (code >= 0) return {pipe, Owned<AVFormatContext>(input)};

    const std::string logged = logged_errors().any;
    if (logged.starts_with("moov atom not found"))
        throw Error(path + ": incomplete MP4: its index (the moov atom) is missing, as when a recording is cut short");
    throw Error(path + ": " + (logged.empty() ? error_text(code) : "the header is truncated or corrupt: " + logged));
}

class FileSource final : public StreamSource {
public:
    FileSource(const std::string& path, std::shared_ptr<Pipe> pipe, const FileDesc& desc, Decoding decoding)
        : m_pipe(std::move(pipe)), m_decoding(decoding) {
        m_info.name = path;
        start(open_decoder(), desc);
        m_first_origin_ms = m_position.origin_ms;
        describe_length();
    }

    void interrupt() override {
        if (m_pipe) m_pipe->interrupt();
    }

    void seek(double time_ms) override {
        if (m_pipe) throw Error(m_info.name + ": a pipe can be read only once, from start to end");
        m_damage.clear();
        if (m_info.duration_ms > 0) time_ms = std::min(time_ms, m_info.duration_ms - period_ms());
        // Without an index FFmpeg lands on any packet, and the first whole picture may come after the one wanted.
        bool landed = false;
        for (double lead_ms = 0; !landed && lead_ms < time_ms; lead_ms = 2 * lead_ms + 1000)
            landed = jump(time_ms - lead_ms) && m_position.time_ms <= time_ms;
        if (!landed) rewind();
        while (peek() && m_position.time_ms + period_ms() <= time_ms + k_clock_rounding_ms) m_pending = nullptr;
    }

private:
    static constexpr double k_clock_rounding_ms = 1; // Matroska keeps whole milliseconds

    double period_ms() const { return 1000 / m_info.fps; }

    std::unique_ptr<Decoder> open_decoder() const {
        return std::make_unique<Decoder>(open_input(m_info.name, m_pipe), m_info.name, m_decoding);
    }

    void describe_length() {
        const AVFormatContext& input = m_decoder->input();
        const AVStream& stream = m_decoder->stream();
        if (stream.duration > 0)
            m_info.duration_ms = to_ms(stream.duration);
        else if (input.duration > 0)
            m_info.duration_ms = static_cast<double>(input.duration) * 1000 / AV_TIME_BASE;
        m_info.frame_count = stream.nb_frames > 0 ? stream.nb_frames : std::llround(m_info.duration_ms / period_ms());

        const std::string_view container = input.iformat->name;
        if (container == "image2" || container.ends_with("_pipe") || m_info.frame_count == 1) {
            m_info.kind = SourceKind::picture;
            m_info.frame_count = 1;
            m_info.format.erase(m_info.format.rfind(' ', m_info.format.rfind(' ') - 1)); // the frame rate
        }
    }

    void rewind() {
        auto reopened = open_decoder();
        m_pending = nullptr;
        m_decoder = std::move(reopened);
        m_position = {};
    }

    /// Makes the keyframe before `time_ms` the pending picture.
    bool jump(double time_ms) {
        m_pending = nullptr;
        if (!m_decoder->seek(std::llround((m_first_origin_ms + time_ms) / to_ms(1)))) return false;
        m_pending = m_decoder->next();
        if (!m_pending || m_pending->best_effort_timestamp == AV_NOPTS_VALUE) return false;
        const double found_ms = to_ms(m_pending->best_effort_timestamp) - m_first_origin_ms;
        m_position = {
            .index = std::llround(found_ms / period_ms()), .time_ms = found_ms, .origin_ms = m_first_origin_ms};
        return found_ms >= 0;
    }

    std::shared_ptr<Pipe> m_pipe;
    Decoding m_decoding;
    double m_first_origin_ms = 0;
};

std::unique_ptr<Source> open_by_content(const std::string& path, const FileDesc& desc, Decoding decoding) {
    clear_log();
    const auto pipe = is_regular(path) ? nullptr : std::make_shared<Pipe>(path);
    const Owned<AVIOContext> file = pipe ? nullptr : open_for_reading(path);
    AVIOContext& bytes = pipe ? pipe->io() : *file;
    std::string head(k_signature_bytes, '\0');
    const int count = avio_read(&bytes, reinterpret_cast<unsigned char*>(head.data()), k_signature_bytes);
    if (count == AVERROR_EOF) throw Error(path + ": the file is empty");
    check(count, path);
    check(static_cast<int>(avio_seek(&bytes, 0, SEEK_SET)), path);
    if (auto pages = open_tiff_or_heif(path, head, bytes, desc)) return pages;
    if (auto animation = open_webp_animation(path, head, bytes)) return animation;

    try {
        return std::make_unique<FileSource>(path, pipe, desc, decoding);
    } catch (const TooLarge&) {
        throw;
    } catch (const Error&) {
        refuse_if_not_media(path);
        throw;
    }
}

} // namespace

std::unique_ptr<Source> open_file(const std::string& path, const FileDesc& desc) {
    std::error_code unused;
    if (!std::filesystem::is_directory(path, unused)) return open_by_content(path, desc, Decoding::video);
    return open_folder(path,
                       [desc](const std::string& file) { return open_by_content(file, desc, Decoding::picture); });
}

Frame read_picture(const std::string& path, std::int64_t index, const FileDesc& desc) {
    const auto source = open_file(path, desc);
    const std::int64_t last = source->skip_to(index);
    if (Frame frame; source->read(frame) && frame.index == index) return frame;
    const std::string missing = "there is no frame " + std::to_string(index);
    if (!source->damage().empty()) throw Error(source->damage() + "; " + missing);
    throw Error(path + ": " + missing + "; the last is frame " + std::to_string(last));
}

} // namespace fn::media
