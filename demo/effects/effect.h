// A picture model and what is done with its result, as the command and the window both offer it.
#pragma once

#include "gfx/nn/gpu_picture_model.h"
#include "gfx/onnx/onnx_picture_model.h"
#include "gfx/vision/gpu_background.h"
#include "gfx/vision/gpu_mask_refiner.h"

#include <glm/vec3.hpp>

namespace fn::effects {

/// A level from 0 to 1 is spread over `range`, less `mean`, over `deviation`. Those two are in the model's order.
/// What is not given is a listed model's own, or else changes nothing.
struct Normalisation {
    bool bgr = false;
    std::optional<glm::vec2> range = {};
    std::optional<glm::vec3> mean = {}, deviation = {};
};

enum class Background { unchanged, blurred, colour, picture };

struct Settings {
    std::string model; ///< A path or a name.
    gfx::OnnxPictureModelDesc load = {};
    Normalisation normalisation = {};
    std::string output = {};         ///< Its name or its number; empty for the usual one.
    gfx::PictureModelDesc desc = {}; ///< The two above replace their parts of it.

    std::optional<bool> refine = {}; ///< By default, if it is to part the background and is smaller than the picture.
    std::optional<float> steadiness = {}; ///< By default the library's if it is refined, and otherwise none.

    Background background = Background::unchanged; ///< Then the model's own output is shown.
    std::optional<float> blur = {};                ///< In pixels; by default a fiftieth of the shorter side.
    std::array<std::uint8_t, 4> colour = {};
    std::string picture = {}; ///< A file.
};

/// Fills in the settings that this listed model needs, if any, wherever `settings` has the defaults.
Settings with_named_settings(const std::string& name, Settings settings);

/// Every call throws std::runtime_error if it fails.
class Effect {
public:
    /// `graph` is from onnx_load_picture_model.
    Effect(const gfx::Graph& graph, const Settings& settings);

    const gfx::PictureModelInfo& info() const { return m_info; }
    gfx::Network& network() { return *gfx::gpu_picture_model_network(m_model); }
    bool has_alpha() const;

    /// Queues the next frame. `result` becomes an RGBA8 image of its size.
    void run(const gfx::GpuImage& frame, gfx::GpuImage& result);
    /// Whether a half has overflowed so far. Without `wait` it tells a frame or two late.
    bool overflowed(bool wait);
    /// The next frame does not follow from the last.
    void reset();

private:
    void make_mask(const gfx::GpuImage& frame, const gfx::GpuImage& target);

    Settings m_settings;
    gfx::GpuPictureModel m_model;
    gfx::PictureModelInfo m_info;
    gfx::GpuMaskRefiner m_refiner;
    gfx::GpuBackground m_background;
    gfx::GpuImage m_coarse, m_mask, m_behind;
};

} // namespace fn::effects
