#include "gfx/vision/detail/tracker_frames.h"

#include <algorithm>
#include <cmath>

namespace fn::gfx::detail {

namespace {

constexpr int k_pyramid_levels = 7;
constexpr int k_pyramid_tile = 1 << (k_pyramid_levels - 1); // What one group of pyramid.comp owns.

Texture make_pyramid(Gpu& gpu, glm::ivec2 size) {
    return gpu.texture({round_up(size.x, k_pyramid_tile), round_up(size.y, k_pyramid_tile)}, PixelFormat::rgba8,
                       k_pyramid_levels);
}

/// The camera's motion needs the picture before the last.
int pictures_kept(const TrackerDesc& desc) {
    return std::max(desc.max_delay, desc.rules == TrackerRules::identities ? 1 : 0) + 1;
}

} // namespace

Frames::Frames(Gpu& gpu, const TrackerDesc& desc)
    : m_desc(desc), m_spare(pictures_kept(desc)), m_places(m_spare + 1),
      m_uniforms(gpu.buffer(m_places.size() * sizeof(FrameBlock))) {}

void Frames::store(Gpu& gpu, int place, const Picture& picture) {
    const Format format{picture.encode_srgb, picture.depth == Picture::Depth::other};
    if (m_format != format) {
        m_kernel = gpu.kernel("vision/tracker/pyramid.comp", {{"SRGB", format.srgb}, {"HDR", format.hdr}});
        m_format = format;
    }
    if (picture.size != m_places[place].size || (place != spare() && picture.size != m_size))
        resize(gpu, place, picture.size);

    const Texture& pyramid = m_places[place].pyramid;
    gpu.use(m_kernel);
    gpu.bind_picture(0, 0, picture);
    for (int level = 0; level < k_pyramid_levels; ++level) gpu.bind_image(level, pyramid, level);
    gpu.dispatch(pyramid.size.x / k_pyramid_tile, pyramid.size.y / k_pyramid_tile);
}

void Frames::bind(Gpu& gpu, int place) const {
    gpu.bind_texture(0, m_places[place].pyramid.id(), Filter::trilinear);
    gpu.bind_uniform_block(0, m_uniforms.part(place * sizeof(FrameBlock), sizeof(FrameBlock)));
}

// A new size allocates for every place at once, so that later frames do not. Older pictures stay until their turn.
void Frames::resize(Gpu& gpu, int place, glm::ivec2 size) {
    if (size != m_size && (place != spare() || m_size.x == 0)) {
        std::vector<Texture> pyramids;
        for (const Place& other : m_places) {
            if (other.size != size) pyramids.push_back(make_pyramid(gpu, size));
        }
        m_unused = std::move(pyramids);
        m_size = size;
    }
    Place& resized = m_places[place];
    if (resized.size != size && size == m_size && !m_unused.empty()) {
        resized = {std::move(m_unused.back()), size};
        m_unused.pop_back();
    } else if (resized.size != size) {
        resized = {make_pyramid(gpu, size), size};
    }
    upload_uniforms(gpu);
}

void Frames::upload_uniforms(Gpu& gpu) const {
    std::vector<FrameBlock> blocks(m_places.size());
    for (int place = 0; place <= spare(); ++place) {
        if (!m_places[place].pyramid) continue;
        const glm::vec2 stretch = scale(place);
        blocks[place] = {.frame_size = m_size,
                         .texel = 1.0f / (stretch * glm::vec2(m_places[place].pyramid.size)),
                         .pixel_level = -0.5f * std::log2(stretch.x * stretch.y),
                         .lost_below = m_desc.lost_below,
                         .follow_size = m_desc.follow_size ? 1u : 0u};
    }
    gpu.upload(m_uniforms, blocks.data());
}

} // namespace fn::gfx::detail
