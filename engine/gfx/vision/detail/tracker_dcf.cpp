#include "gfx/vision/detail/tracker_dcf.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

// As in model.glsl.
constexpr int k_planes = 48, k_plane_width = 64, k_plane_height = 16;
constexpr int k_slices = 4, k_strips = 4;
constexpr int k_wide_windows = 4;
constexpr int k_axes = 3;
constexpr int k_mosaics = 2;
constexpr std::size_t k_dcf_model_bytes = 272, k_findings_bytes = 160;
constexpr std::size_t k_counts_bytes = 12; // The size of one indirect dispatch.

/// Up to this many tracks leave a GPU so idle that searching all their windows at once costs less than the two barriers
/// of asking which need it. The result is the same.
constexpr int k_few_tracks = 2;

/// As in search.glsl.
enum class Purpose { near, wide, everywhere, start };

Buffer no_searches(Gpu& gpu, int slots) {
    std::vector<std::uint32_t> words{0, k_wide_windows, k_strips, 0, k_wide_windows, 1};
    words.resize(round_up(words.size() + slots, 4));
    return gpu.buffer(words.size() * sizeof(std::uint32_t), words.data());
}

glm::ivec2 atlas_size(int slots) {
    return {k_planes * k_plane_width, slots * k_plane_height};
}

} // namespace

std::vector<KernelSource> Dcf::kernels(const Limits& limits) {
    // Four slices at once halve a track's wait, but take more shared memory than OpenGL promises.
    constexpr std::size_t k_shared_bytes_for_four = 42 << 10;
    const bool has_room = !limits.software && !limits.few_registers && limits.shared_bytes >= k_shared_bytes_for_four;
    const Define layers{"LAYERS", has_room ? k_slices : 2};
    return {{"vision/dcf/features.comp", {{"MOSAIC", false}}},
            {"vision/dcf/features.comp", {{"MOSAIC", true}}},
            {"vision/dcf/locate.comp", {layers}},
            {"vision/dcf/remember.comp", {}},
            {"vision/dcf/filter.comp", {layers}},
            {"vision/dcf/shape.comp", {}},
            {"vision/dcf/colours.comp", {}},
            {"vision/dcf/review.comp", {}},
            {"vision/dcf/inspect.comp", {}}};
}

Dcf::Dcf(Gpu& gpu, int slots)
    : m_models(gpu.buffer(k_dcf_model_bytes * slots)), m_findings(gpu.buffer(k_findings_bytes * slots)),
      m_searches(no_searches(gpu, slots)), m_atlas(gpu.texture(atlas_size(slots), PixelFormat::rgba16f)) {
    const std::vector<KernelSource> sources = kernels(gpu.limits());
    gpu.compile_together(sources);
    for (const KernelSource& source : sources) m_kernels.push_back(gpu.kernel(source.file, source.defines));
}

/// Each kernel has one uniform: its purpose, or whether the tracks are new.
template <class Mode>
void Dcf::use(Gpu& gpu, Step step, Mode mode) const {
    gpu.use(m_kernels[static_cast<int>(step)]);
    gpu.uniform(0, static_cast<int>(mode));
}

void Dcf::start(Gpu& gpu, int count) {
    bind(gpu);
    use(gpu, Step::colours, true);
    gpu.dispatch(count);
    gpu.barrier_images();
    use(gpu, Step::window, Purpose::start);
    gpu.dispatch(count, 1, k_strips);
    gpu.barrier_images();
    learn_object(gpu, count, true);
}

void Dcf::move(Gpu& gpu, int count) {
    bind(gpu);
    const bool at_once = count <= k_few_tracks && !gpu.limits().software;
    const Purpose purpose = at_once ? Purpose::everywhere : Purpose::near;
    const int windows = at_once ? 1 + k_wide_windows : 1;
    use(gpu, Step::window, purpose);
    gpu.dispatch(count, windows, k_strips);
    gpu.barrier_images();
    use(gpu, Step::locate, purpose);
    gpu.dispatch(count, windows);
    if (!at_once) search_widely(gpu);
    gpu.barrier_images();
    learn_object(gpu, count, false);
}

// Kernels that do not need each other share a barrier, with the longest first. A new track has its colours by now.
void Dcf::learn_object(Gpu& gpu, int count, bool fresh) const {
    const int mosaics = fresh ? k_axes : k_mosaics;
    use(gpu, Step::remember, fresh);
    gpu.dispatch(count, k_slices);
    use(gpu, Step::mosaic, Purpose::near);
    gpu.dispatch(count, mosaics, k_strips / 2);
    gpu.barrier_images();
    use(gpu, Step::filter, fresh);
    gpu.dispatch(count);
    if (!fresh) {
        use(gpu, Step::colours, false);
        gpu.dispatch(count);
    }
    use(gpu, Step::shape, fresh);
    gpu.dispatch(count, mosaics);
    use(gpu, Step::review, fresh);
    gpu.dispatch(count);
}

void Dcf::use_inspector(Gpu& gpu) {
    bind(gpu);
    gpu.use(m_kernels[static_cast<int>(Step::inspect)]);
}

void Dcf::bind(Gpu& gpu) const {
    gpu.bind(3, m_models);
    gpu.bind(4, m_findings);
    gpu.bind(5, m_searches);
    gpu.bind_image(0, m_atlas);
    gpu.bind_texture(1, m_atlas.id(), Filter::nearest);
}

// Only the GPU knows which tracks need this, and on a software renderer a group that leaves early is far from free.
void Dcf::search_widely(Gpu& gpu) const {
    gpu.barrier_commands();
    use(gpu, Step::window, Purpose::wide);
    gpu.dispatch_indirect(m_searches);
    gpu.barrier_images();
    use(gpu, Step::locate, Purpose::wide);
    gpu.dispatch_indirect(m_searches.part(k_counts_bytes, k_counts_bytes));
}

std::unique_ptr<Method> make_dcf(Gpu& gpu, const TrackerDesc& desc) {
    return std::make_unique<Dcf>(gpu, desc.max_tracks);
}

} // namespace fn::gfx::detail
