#include "app/state/picture_effect.h"

#include "app/state/gpu.h"

#include <utility>

namespace fn::app {
namespace {

constexpr std::array<std::uint8_t, 4> k_key_green{0, 177, 64, 255};

effects::Settings with_view(effects::Settings settings, EffectView view) {
    gfx::PictureModelDesc& desc = settings.desc;
    settings.background = effects::Background::unchanged;
    desc.palette = gfx::Palette::grey;
    if (view < EffectView::mask) {
        settings.refine.reset();
        settings.steadiness.reset();
    }
    switch (view) {
    case EffectView::output: break;
    case EffectView::depth:
        desc.palette = gfx::Palette::heat;
        desc.own_range = !desc.range;
        break;
    case EffectView::classes:
        desc.values = gfx::PictureValues::argmax;
        desc.palette = gfx::Palette::classes;
        desc.channel.reset();
        desc.own_range = false;
        break;
    case EffectView::mask: settings.refine = true; break;
    case EffectView::blur: settings.background = effects::Background::blurred; break;
    case EffectView::replaced:
        settings.background = settings.picture.empty() ? effects::Background::colour : effects::Background::picture;
        if (settings.colour[3] == 0) settings.colour = k_key_green;
        break;
    }
    return settings;
}

} // namespace

void PictureEffect::start(Choice choice) {
    m_loading = std::move(choice);
    m_loading.settings.desc.network.precision = precision;
    loader.start(m_loading.settings.model, [desc = m_loading.settings.load](const std::string& path) {
        return checked(gfx::onnx_load_picture_model(path, desc));
    });
}

void PictureEffect::load(effects::Settings settings, glm::ivec2 size) {
    settings.load.picture_size = size;
    start({std::move(settings)});
}

void PictureEffect::begin_source(glm::ivec2 size) {
    m_is_new_source = true;
    Choice latest = loader.busy() ? m_loading : m_used;
    if (!latest.settings.model.empty() && std::exchange(latest.settings.load.picture_size, size) != size) start(latest);
}

void PictureEffect::unload() {
    loader.cancel();
    m_used = {};
    m_unloading = true;
}

bool PictureEffect::advance() {
    if (std::exchange(m_unloading, false)) {
        m_effect.reset();
        m_result = {};
        return true;
    }
    std::optional<effects::Effect> effect;
    const auto create = [&](const ModelLoader::Loaded& read) {
        // The dialog cannot give a listed model's settings, so its file gets them too.
        const effects::Settings settings = effects::with_named_settings(read.file.name, m_loading.settings);
        effect.emplace(std::get<gfx::Graph>(read.model),
                       m_loading.view ? with_view(settings, *m_loading.view) : settings);
    };
    if (!loader.advance(create)) return false;
    m_effect = std::move(effect);
    m_used = m_loading;
    m_overflowed = false;
    return true;
}

EffectView PictureEffect::view() const {
    using effects::Background;
    if (m_used.view) return *m_used.view;
    const effects::Settings& settings = m_used.settings;
    if (settings.background != Background::unchanged)
        return settings.background == Background::blurred ? EffectView::blur : EffectView::replaced;
    if (settings.desc.palette != gfx::Palette::grey)
        return settings.desc.palette == gfx::Palette::heat ? EffectView::depth : EffectView::classes;
    return settings.refine.value_or(false) ? EffectView::mask : EffectView::output;
}

void PictureEffect::set_view(EffectView view) {
    if (ready()) start({m_used.settings, view});
}

void PictureEffect::run(const gfx::GpuImage& frame, bool jump) {
    if (!m_effect) return;
    if (std::exchange(m_is_new_source, false) || jump) m_effect->reset();
    m_effect->run(frame, m_result);
    m_has_unchecked_run = true;
}

bool PictureEffect::overflowed(bool wait) {
    if (!m_effect || m_unloading) return false;
    if (m_has_unchecked_run) m_overflowed = m_effect->overflowed(wait);
    m_has_unchecked_run &= !wait;
    return m_overflowed;
}

} // namespace fn::app
