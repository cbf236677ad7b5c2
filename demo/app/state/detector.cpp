#include "app/state/detector.h"

#include "app/state/gpu.h"

#include "gfx/onnx/onnx_detector.h"

#include <utility>

namespace fn::app {

void Detector::load(const std::string& model, glm::ivec2 picture_size) {
    loader.start(model, [picture_size](const std::string& path) {
        return checked(gfx::onnx_load_detector(path, {.picture_size = picture_size}));
    });
}

void Detector::unload() {
    loader.cancel();
    m_name.clear();
    m_file = {};
    m_detector = {};
    m_info = {};
    m_found = 0;
    m_in_flight = m_unwanted = 0;
}

bool Detector::advance() {
    gfx::GpuDetector detector;
    std::optional<ModelLoader::Loaded> loaded = loader.advance([&](const ModelLoader::Loaded& read) {
        gfx::DetectorDesc desc;
        if (read.name == m_name) desc.min_score = m_info.min_score;
        detector = checked(gfx::gpu_detector_create(std::get<gfx::Graph>(read.model), desc));
    });
    if (!loaded) return false;
    unload();
    m_name = loaded->name;
    m_file = std::move(loaded->file);
    m_detector = std::move(detector);
    m_info = gfx::gpu_detector_info(m_detector);
    request();
    return true;
}

void Detector::set_threshold(float min_score) {
    if (!gfx::gpu_detector_set_thresholds(m_detector, min_score, m_info.nms_iou)) return;
    m_info.min_score = min_score;
    request();
}

bool Detector::take_turn() {
    if (!ready() || (++m_since_keyframe < interval && !m_requested)) return false;
    m_since_keyframe = 0;
    m_requested = false;
    return true;
}

void Detector::run(const gfx::ImageView& image, std::uint64_t update) {
    check(gfx::gpu_detector_run(m_detector, image, update));
    ++m_in_flight;
}

std::optional<gfx::DetectorResult> Detector::collect() {
    while (waiting()) {
        auto result = gfx::gpu_detector_poll(m_detector);
        if (!arrived(result)) break;
        --m_in_flight;
        if (m_unwanted > 0) {
            --m_unwanted;
            continue;
        }
        m_found = result->detections.size();
        return std::move(*result);
    }
    return {};
}

} // namespace fn::app
