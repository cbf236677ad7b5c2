#include "app/state/detector.h"

#include "app/state/gpu.h"
#include "tables/labels.h"

#include "gfx/onnx/onnx_detector.h"

#include <utility>

namespace fn::app {

void Detector::load(const std::string& model, glm::ivec2 picture_size, const std::optional<ModelOptions>& options) {
    if (options || model != m_asked) m_options = options.value_or(ModelOptions());
    m_asked = model;
    m_setup.reset();
    loader.start(model, [picture_size](const std::string& path) {
        return checked(gfx::onnx_load_detector(path, {.picture_size = picture_size}));
    });
}

void Detector::unload() {
    loader.cancel();
    m_name.clear();
    m_asked.clear();
    m_classes.clear();
    shapes = {};
    m_file = {};
    m_detector = {};
    m_info = {};
    m_found = 0;
    m_overflowed = false;
    m_in_flight = m_unwanted = 0;
}

Detector::Setup Detector::set_up(const ModelLoader::Loaded& read) const {
    Setup setup{.head = *checked(gfx::detector_head_for(std::get<gfx::Graph>(read.model), m_options.family))};
    const gfx::DetectorHeadDesc& head = setup.head;
    setup.labels = head.labels.empty() ? read.file.labels : head.labels;
    if (!m_options.labels.empty()) setup.labels = tables::labels_read(m_options.labels, head.classes);
    if (read.name == m_name && head.family == m_info.family) { // as for a picture of another shape
        setup.head.min_score = m_info.min_score;
        setup.classes = m_classes;
    } else if (m_options.classes) {
        setup.classes = tables::classes_parse(*m_options.classes, setup.labels, head.classes);
    }
    return setup;
}

bool Detector::advance() {
    gfx::GpuDetector detector;
    std::optional<ModelLoader::Loaded> loaded = loader.advance([&](const ModelLoader::Loaded& read) {
        if (!m_setup) m_setup = set_up(read);
        detector = checked(gfx::gpu_detector_create(std::get<gfx::Graph>(read.model),
                                                    {.network = {.precision = precision}, .head = &m_setup->head}));
        check(gfx::gpu_detector_set_classes(detector, m_setup->classes));
    });
    if (!loaded) return false;
    unload();
    m_name = m_asked = loaded->name;
    m_classes = m_setup->classes;
    m_file = std::move(loaded->file);
    m_file.labels = m_setup->labels;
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

void Detector::set_classes(const std::vector<int>& classes) {
    check(gfx::gpu_detector_set_classes(m_detector, classes));
    m_classes = classes;
    discard_runs();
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
    if (m_info.masks) shapes.draw_masks(m_detector);
}

std::optional<gfx::DetectorResult> Detector::collect() {
    while (waiting()) {
        auto result = gfx::gpu_detector_poll(m_detector);
        if (!arrived(result)) break;
        --m_in_flight;
        shapes.take(m_unwanted > 0 ? nullptr : &result.value);
        if (m_unwanted > 0) {
            --m_unwanted;
            continue;
        }
        m_overflowed |= result->overflowed;
        m_found = result->detections.size();
        return std::move(*result);
    }
    return {};
}

} // namespace fn::app
