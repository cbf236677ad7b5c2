// A second network, which finds points in a crop of each track. The boxes reach it on the GPU.
#pragma once

#include "app/state/model_loader.h"
#include "app/state/tracking.h"

#include "gfx/nn/gpu_points.h"
#include "gfx/nn/network.h"

namespace fn::app {

/// How a model's first output lists its points. Nothing in a file says so.
enum class PointLayout {
    xyz, ///< In the crop's pixels, with a depth.
    xy,  ///< In the crop's pixels.
    uv,  ///< From 0 to 1 across the crop.
};

class Landmarks {
public:
    static constexpr int k_max_tracks = 16;

    ModelLoader loader;
    gfx::Precision precision = gfx::Precision::fp32; ///< For the next model that is loaded.
    PointLayout layout = PointLayout::xyz;           ///< For the next model that is loaded.

    /// `model` is a path or a listed name. The model in use stays until the new one is ready.
    void load(const std::string& model);
    void unload();
    /// Takes the load one step further. Throws if it fails.
    void advance();

    bool ready() const { return static_cast<bool>(m_stages.network); }
    /// As given to load(): the model that is on its way, or else the one in use.
    const std::string& model() const { return loader.busy() ? loader.name() : m_name; }

    /// Asks for a pass over the picture on show, as its tracks have changed.
    void request() { m_requested = true; }
    bool requested() const { return m_requested && ready(); }
    /// After the tracker's update for `image`.
    void run(const gfx::ImageView& image, const Tracking& tracking);
    /// Takes the last run's points, and says whether it is over.
    bool collect(const Tracking& tracking);

    /// In the picture; empty if the track has none.
    std::span<const glm::vec4> of(gfx::TrackId id) const;
    /// The tracks with the lowest scores that there was no room for.
    std::uint32_t left_out() const { return m_left_out; }
    /// Whether a half has overflowed in the model in use.
    bool overflowed() const { return m_stages.overflowed; }

private:
    struct Stages {
        gfx::Network network;
        gfx::Tensor batch;
        gfx::GpuCrops crops;
        gfx::GpuPoints points;
        std::uint64_t runs = 0, collected = 0;
        bool has_halves = false, overflowed = false;
    };

    Stages make_stages(const gfx::Graph& graph) const;

    std::string m_name;
    Stages m_stages;
    std::map<gfx::TrackId, std::vector<glm::vec4>> m_points;
    std::uint32_t m_left_out = 0;
    bool m_requested = false;
};

} // namespace fn::app
