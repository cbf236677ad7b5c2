// Webcams, through libavdevice.
#include "media/camera.h"

#include "media/detail/stream_source.h"
#include "media/detail/v4l2.h"

extern "C" {
#include <libavdevice/avdevice.h>
}

#include <algorithm>
#include <cmath>
#include <locale>
#include <sstream>
#include <tuple>

namespace fn::media {
namespace {

using namespace detail;

constexpr int k_device_numbers = 64; // as many as Video4Linux gives to capture devices by default

std::string number_text(double value) {
    std::ostringstream text;
    text.imbue(std::locale::classic());
    text << value;
    return text.str();
}

/// The mode to ask for; nothing leaves it to the device.
std::optional<CameraMode> choose_mode(const CameraDesc& desc) {
    const auto camera = desc.driver == "v4l2" ? v4l2_camera(desc.device) : std::nullopt;
    if (!camera || camera->modes.empty()) return desc.mode;
    if (!desc.mode) return camera->modes.front();

    // A driver would silently give its nearest mode.
    std::string offered;
    for (const CameraMode& mode : camera->modes) {
        if (camera_mode_text(mode) == camera_mode_text(*desc.mode)) return mode;
        offered += " " + camera_mode_text(mode);
    }
    throw Error(desc.device + ": the camera has no mode " + camera_mode_text(*desc.mode) + "; it has" + offered);
}

Owned<AVFormatContext> open_device(const CameraDesc& desc, const std::optional<CameraMode>& mode) {
    clear_log();
    avdevice_register_all();
    const AVInputFormat* driver = av_find_input_format(desc.driver.c_str());
    if (!driver) throw Error(desc.device + ": this FFmpeg has no capture driver named " + desc.driver);

    Options options;
    if (mode) {
        options.set("input_format", mode->format);
        options.set("video_size", std::to_string(mode->width) + "x" + std::to_string(mode->height));
        options.set("framerate", number_text(mode->fps));
    }
    AVFormatContext* opened = own(avformat_alloc_context()).release(); // a failed open frees it
    opened->flags |= AVFMT_FLAG_NONBLOCK; // so that a camera that sends nothing can be closed
    const int code = avformat_open_input(&opened, desc.device.c_str(), driver, &options.dictionary);
    if (code < 0) throw Error(desc.device + ": " + camera_failure(code));
    return Owned<AVFormatContext>(opened);
}

class CameraSource final : public StreamSource {
public:
    explicit CameraSource(const CameraDesc& desc) {
        m_info.kind = SourceKind::camera;
        m_info.name = desc.device;
        start(std::make_unique<Decoder>(Input{.format = open_device(desc, choose_mode(desc))}, desc.device,
                                        Decoding::camera),
              {.keep_planes = true});
    }

    void seek(double) override {}
    void interrupt() override { m_decoder->interrupt(); }
};

} // namespace

std::string detail::camera_failure(int code) {
    switch (code) {
    case AVERROR(ENOENT):
    case AVERROR(ENODEV):
    case AVERROR(ENXIO): return "there is no such camera";
    case AVERROR(EBUSY): return "the camera is busy: another program is using it";
    case AVERROR(EACCES): return "no permission to use the camera; is your user in the group 'video'?";
    case AVERROR(ENOTTY): return "not a camera";
    default: return "the camera cannot be opened: " + error_text(code);
    }
}

std::string camera_device(int number) {
    return "/dev/video" + std::to_string(number);
}

std::vector<Camera> camera_list() {
    std::vector<Camera> cameras;
    for (int number = 0; number < k_device_numbers; ++number)
        if (auto camera = v4l2_camera(camera_device(number))) cameras.push_back(std::move(*camera));
    return cameras;
}

void camera_sort_modes(std::span<CameraMode> modes) {
    const auto merit = [](const CameraMode& mode) {
        constexpr std::int64_t k_full_hd = 1920 * 1080;
        const std::int64_t area = std::int64_t{mode.width} * mode.height;
        const int directness = mode.format == "h264" ? 0 : mode.format == "mjpeg" ? 1 : 2;
        return std::tuple(std::lround(mode.fps), area <= k_full_hd ? area : -area, directness);
    };
    std::stable_sort(modes.begin(), modes.end(), [&](const auto& a, const auto& b) { return merit(a) > merit(b); });
}

std::string camera_mode_text(const CameraMode& mode) {
    return mode.format + ":" + std::to_string(mode.width) + "x" + std::to_string(mode.height) + "@" +
           number_text(mode.fps);
}

CameraMode camera_mode_parse(const std::string& text) {
    std::istringstream in(text);
    in.imbue(std::locale::classic());
    CameraMode mode;
    char by = 0, at = 0;
    std::getline(in, mode.format, ':') >> mode.width >> by >> mode.height >> at >> mode.fps;
    if (!in || !in.eof() || by != 'x' || at != '@' || mode.width <= 0 || mode.height <= 0 || mode.fps <= 0)
        throw Error("'" + text + "' is not a camera mode; write it as mjpeg:1280x720@30");
    return mode;
}

std::unique_ptr<Source> open_camera(const CameraDesc& desc) {
    return std::make_unique<CameraSource>(desc);
}

} // namespace fn::media
