// The one place where the matcher reads the host's textures.
#include "gfx/vision/detail/match.h"

namespace fn::gfx::detail {

namespace {

constexpr glm::ivec2 k_copy_threads{32, 8};

} // namespace

ValueCopier::ValueCopier(Gpu& gpu, const MatcherDesc& desc, bool masked, bool with_alpha)
    : m_colour(desc.colour), m_kernel(gpu.kernel("vision/match/values.comp", {{"THREADS_X", k_copy_threads.x},
                                                                              {"THREADS_Y", k_copy_threads.y},
                                                                              {"CHANNELS", match_channels(desc)},
                                                                              {"MASK", masked},
                                                                              {"ALPHA", with_alpha}})) {}

double ValueCopier::copy(Gpu& gpu, const Picture& picture, const std::optional<Picture>& mask, glm::ivec2 corner,
                         const Texture& values) const {
    gpu.use(m_kernel);
    gpu.bind_picture(0, 0, picture);
    if (mask) gpu.bind_picture(1, 3, *mask);
    gpu.bind_image(0, values);
    gpu.uniform(1, glm::ivec4(corner, values.size));
    gpu.uniform(2, static_cast<float>(picture.levels()));
    gpu.dispatch(ceil_div(values.size.x, k_copy_threads.x), ceil_div(values.size.y, k_copy_threads.y));
    gpu.barrier_images();
    return picture.levels() == 0 ? 1 : 1.0 / picture.levels() / (m_colour ? 1 : 1000);
}

} // namespace fn::gfx::detail
