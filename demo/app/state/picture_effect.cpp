#include "app/state/picture_effect.h"

#include "app/state/gpu.h"

#include <stdexcept>
#include <utility>

namespace fn::app {
namespace {

constexpr std::array<std::uint8_t, 4> k_key_green{0, 177, 64, 255};

} // namespace

void PictureEffect::load(effects::Settings settings, glm::ivec2 size) {
    settings.load.picture_size = size;
    m_loading = std::move(settings);
    loader.start(m_loading.model, [desc = m_loading.load](const std::string& path) {
        return checked(gfx::onnx_load_picture_model(path, desc));
    });
}

void PictureEffect::begin_source(glm::ivec2 size) {
    m_is_new_source = true;
    const effects::Settings& latest = loader.busy() ? m_loading : m_settings;
    if (!latest.model.empty() && latest.load.picture_size != size) load(latest, size);
}

void PictureEffect::unload() {
    loader.cancel();
    m_settings = {};
    m_graph = {};
    m_effect.reset();
    m_result = {};
}

void PictureEffect::use(const gfx::Graph& graph, const effects::Settings& settings) {
    try {
        m_effect = effects::Effect(graph, settings);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error(settings.model + ": " + error.what());
    }
    m_graph = graph;
    m_settings = settings;
}

bool PictureEffect::advance() {
    const std::optional<ModelLoader::Loaded> loaded = loader.advance();
    if (!loaded) return false;
    // The dialog cannot give a listed model's settings, so its file gets them too.
    use(std::get<gfx::Graph>(loaded->model), effects::with_named_settings(loaded->file.name, m_loading));
    m_given = m_settings.desc;
    return true;
}

EffectView PictureEffect::view() const {
    using effects::Background;
    if (m_settings.background != Background::unchanged)
        return m_settings.background == Background::blurred ? EffectView::blur : EffectView::replaced;
    if (m_settings.desc.palette != gfx::Palette::grey)
        return m_settings.desc.palette == gfx::Palette::heat ? EffectView::depth : EffectView::classes;
    return m_settings.refine.value_or(false) ? EffectView::mask : EffectView::output;
}

void PictureEffect::set_view(EffectView view) {
    if (!ready()) return;
    effects::Settings settings = m_settings;
    gfx::PictureModelDesc& desc = settings.desc;
    settings.background = effects::Background::unchanged;
    settings.refine.reset();
    desc = m_given;
    desc.palette = gfx::Palette::grey;
    switch (view) {
    case EffectView::output: break;
    case EffectView::depth:
        desc.palette = gfx::Palette::heat;
        desc.own_range = !desc.range;
        break;
    case EffectView::classes:
        desc = {.input = desc.input,
                .output = desc.output,
                .values = gfx::PictureValues::argmax,
                .palette = gfx::Palette::classes,
                .input_layout = desc.input_layout,
                .output_layout = desc.output_layout};
        break;
    case EffectView::mask: settings.refine = true; break;
    case EffectView::blur: settings.background = effects::Background::blurred; break;
    case EffectView::replaced:
        settings.background = settings.picture.empty() ? effects::Background::colour : effects::Background::picture;
        if (settings.colour[3] == 0) settings.colour = k_key_green;
        break;
    }
    use(m_graph, settings);
}

void PictureEffect::run(const gfx::GpuImage& frame, bool jump) {
    if (!m_effect) return;
    if (std::exchange(m_is_new_source, false) || jump) m_effect->reset();
    m_effect->run(frame, m_result);
}

} // namespace fn::app
