// A network that makes the picture on show of each frame: a mask, a depth map, or the frame with another background.
#pragma once

#include "app/state/model_loader.h"
#include "effects/effect.h"

namespace fn::app {

/// The usual ways of showing a model's result. The command line has more.
enum class EffectView { output, depth, classes, mask, blur, replaced };

inline constexpr std::array k_effect_view_names{"Output", "Depth", "Classes", "Mask", "Blur", "Replace"};

class PictureEffect {
public:
    ModelLoader loader;
    gfx::Precision precision = gfx::Precision::fp32; ///< For the next model that is loaded.

    /// For frames of this size. The model in use stays until the new one is ready.
    void load(effects::Settings settings, glm::ivec2 size);
    /// For a new source. Some models take their size from its frames.
    void begin_source(glm::ivec2 size);
    /// The model in use goes in the next advance(), as the window may be about to draw its result.
    void unload();
    bool unloading() const { return m_unloading; }
    /// Takes the load one step further, and says whether the model in use was replaced. Throws if the load fails.
    bool advance();

    bool ready() const { return m_effect.has_value(); }
    /// As given to load(): the model that is on its way, or else the one in use.
    const std::string& model() const { return loader.busy() ? loader.name() : m_used.settings.model; }
    EffectView view() const;
    /// Starts a load, which fails and changes nothing if the model's output does not allow the view.
    void set_view(EffectView view);

    /// Queues the next frame, which after a `jump` does not follow from the last.
    void run(const gfx::GpuImage& frame, bool jump);
    const gfx::GpuImage& result() const { return m_result; }
    /// Whether a half has overflowed in the model in use. Without `wait` it tells a frame or two late.
    bool overflowed(bool wait);

private:
    struct Choice {
        effects::Settings settings;
        std::optional<EffectView> view = {}; ///< Laid over the settings.
    };

    void start(Choice choice);

    Choice m_used, m_loading;
    std::optional<effects::Effect> m_effect;
    gfx::GpuImage m_result;
    bool m_is_new_source = false;
    bool m_unloading = false;
    bool m_overflowed = false;
    bool m_has_unchecked_run = false;
};

} // namespace fn::app
