#include "gfx/vision/detail/tracker_camera.h"

namespace fn::gfx::detail {

namespace {

constexpr int k_camera_patches = 128; // As in fit.glsl.
constexpr std::size_t k_camera_patch_bytes = 32;

} // namespace

Camera::Camera(Gpu& gpu, int places)
    : m_patches(gpu.buffer(k_camera_patches * k_camera_patch_bytes)), m_finished(gpu.buffer(sizeof(glm::uvec4))),
      m_motions(gpu.buffer(places * sizeof(Motion))),
      m_kernel(
          gpu.kernel("vision/camera/camera.comp", {{"MIN_SIZE", k_min_track_size}, {"MAX_SIZE", k_max_track_size}})) {}

bool Camera::measure(Gpu& gpu, const Frames& frames, std::uint64_t frame, int count) {
    const int place = frames.place_of(frame);
    if (frame == 0 || frames.size_at(frames.place_of(frame - 1)) != frames.size_at(place)) {
        const Motion unknown;
        gpu.upload(m_motions.part(place * sizeof(Motion), sizeof(Motion)), &unknown);
        return false;
    }
    const Texture& now = frames.pyramid_at(place);
    gpu.use(m_kernel);
    gpu.bind_texture(0, now.id(), Filter::trilinear);
    gpu.bind_texture(1, frames.pyramid_at(frames.place_of(frame - 1)).id(), Filter::trilinear);
    gpu.bind(3, m_patches);
    gpu.bind(4, m_finished);
    gpu.bind(5, m_motions);
    gpu.uniform(0, glm::vec4(frames.size_at(place), 1.0f / glm::vec2(now.size)));
    gpu.uniform(1, glm::ivec2(place, count));
    gpu.dispatch(k_camera_patches);
    return true;
}

} // namespace fn::gfx::detail
