// The pictures that a tracker samples, as pyramids: the last updates', and one for boxes that are added.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/vision/gpu_tracker.h"

#include <vector>

namespace fn::gfx::detail {

/// The Frame block of frame.glsl.
struct alignas(k_max_alignment) FrameBlock {
    glm::vec2 frame_size, texel;
    float pixel_level, lost_below;
    std::uint32_t follow_size;
};

class Frames {
public:
    Frames(Gpu& gpu, const TrackerDesc& desc);

    /// The place of an update's picture, until more than `max_delay` have followed.
    [[nodiscard]] int place_of(std::uint64_t frame) const { return static_cast<int>(frame % spare()); }
    /// The place of a picture that is not an update's.
    [[nodiscard]] int spare() const { return m_spare; }

    /// The size of picture that boxes are measured in: the last update's, or before that the first that was stored.
    [[nodiscard]] glm::ivec2 size() const { return m_size; }
    [[nodiscard]] glm::ivec2 size_at(int place) const { return m_places[place].size; }
    [[nodiscard]] const Texture& pyramid_at(int place) const { return m_places[place].pyramid; }
    /// What turns pixels of the picture at `place` into those.
    [[nodiscard]] glm::vec2 scale(int place) const { return glm::vec2(m_size) / glm::vec2(m_places[place].size); }

    /// Replaces the picture at `place`. A failure changes nothing.
    void store(Gpu& gpu, int place, const Picture& picture);
    /// For frame.glsl.
    void bind(Gpu& gpu, int place) const;

private:
    struct Place {
        Texture pyramid;
        glm::ivec2 size{0};
    };

    /// What the kernel is specialised for.
    struct Format {
        bool srgb, hdr;

        bool operator==(const Format&) const = default;
    };

    void resize(Gpu& gpu, int place, glm::ivec2 size);
    void upload_uniforms(Gpu& gpu) const;

    TrackerDesc m_desc;
    int m_spare;
    glm::ivec2 m_size{0};
    std::vector<Place> m_places;
    std::vector<Texture> m_unused; ///< Of the present size, for places that have had no such picture yet.
    Buffer m_uniforms;             ///< A block for each place.
    std::optional<Format> m_format;
    Kernel m_kernel;
};

} // namespace fn::gfx::detail
