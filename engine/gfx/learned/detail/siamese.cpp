#include "gfx/learned/detail/siamese.h"

#include "gfx/nn/detail/network_state.h"
#include "gfx/nn/detail/tensor_state.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

/// So many tracks fill a large GPU. More take turns, and share the activations.
constexpr int k_max_siamese_batch = 32;
/// Of one track, a little more than NanoTrack's largest tensor.
constexpr std::size_t k_track_tensor_bytes = 3 << 19;
constexpr int k_siamese_tile = 16, k_siamese_lanes = k_siamese_tile * k_siamese_tile;

int siamese_batch(const Limits& limits, int tracks) {
    return std::min({tracks, k_max_siamese_batch, static_cast<int>(limits.storage_block_bytes / k_track_tensor_bytes)});
}

Tensor input_for(Gpu& gpu, const Network& network, int input = 0) {
    return make_tensor(gpu, network_info(network).input_shapes[input]);
}

} // namespace

std::vector<KernelSource> Siamese::kernels() {
    return {{"learned/siamese/lend.comp", {{"LANES", k_siamese_lanes}}},
            {"learned/siamese/crop.comp", {{"TILE", k_siamese_tile}, {"SEARCH", false}}},
            {"learned/siamese/keep.comp", {{"LANES", k_siamese_lanes}}},
            {"learned/siamese/crop.comp", {{"TILE", k_siamese_tile}, {"SEARCH", true}}},
            {"learned/siamese/decide.comp", {}},
            {"learned/siamese/remember.comp", {{"LANES", k_siamese_lanes}}}};
}

Siamese::Siamese(Gpu& gpu, const TrackerDesc& desc, const TrackBlocks& blocks, const SiameseLayout& layout,
                 const SiameseGraphs& graphs, const BufferView& overflow)
    : m_blocks(blocks), m_layout(layout), m_batch(siamese_batch(gpu.limits(), desc.max_tracks)),
      m_filter(make_dcf(gpu, desc)) {
    const std::size_t templates = 2 * tensor_bytes(as_tensor_shape(graphs.head.inputs[0].shape)) * desc.max_tracks;
    require_at_most(templates, gpu.limits().storage_block_bytes, "the size in bytes of all tracks' templates");
    const NetworkDesc network{.frames_in_flight = 0, .max_items = m_batch, .precision = graphs.precision};
    m_template_features = make_network(gpu, graphs.template_features, network);
    m_search_features = make_network(gpu, graphs.search_features, network);
    m_head = make_network(gpu, graphs.head, network);
    for (Network* each : {&m_template_features, &m_search_features, &m_head}) share_overflow_words(*each, overflow);
    m_template_crops = input_for(gpu, m_template_features);
    m_search_crops = input_for(gpu, m_search_features);
    m_features = {input_for(gpu, m_head, 0), input_for(gpu, m_head, 1)};
    m_joints = gpu.buffer(sizeof(SiameseJoint) * desc.max_tracks);
    m_templates = gpu.buffer(templates);
    m_count = gpu.buffer(sizeof(std::uint32_t));
    m_restarts = gpu.buffer(sizeof(std::int32_t) * desc.max_tracks);
    const std::vector<KernelSource> sources = kernels();
    gpu.compile_together(sources);
    for (const KernelSource& source : sources) m_kernels.push_back(gpu.kernel(source.file, source.defines));
}

/// The kernel's items are the listed tracks from `first` on.
void Siamese::use(Gpu& gpu, Step step, int first) const {
    gpu.use(m_kernels[static_cast<int>(step)]);
    m_blocks.bind(gpu);
    gpu.bind(3, m_joints);
    gpu.uniform(0, first);
    if (step != Step::lend && step != Step::keep && step != Step::remember)
        gpu.uniform(1, glm::vec4(m_layout.square, m_layout.margin,
                                 step == Step::crop_template ? 1 : m_layout.search_scale, m_layout.search_side));
}

void Siamese::crop(Gpu& gpu, Step step, int first, int count, const Tensor& crops) const {
    const int side = tensor_shape(crops).w, tiles = ceil_div(side, k_siamese_tile);
    use(gpu, step, first);
    gpu.bind(4, tensor_buffer(crops));
    gpu.bind(5, m_count);
    gpu.uniform(2, glm::vec4(side, m_layout.white, m_layout.order == ChannelOrder::bgr, 0));
    if (step == Step::crop_search) {
        gpu.bind(6, m_templates);
        gpu.bind(7, tensor_buffer(m_features[0]));
    }
    gpu.dispatch(tiles, tiles, std::min(count - first, m_batch));
    gpu.barrier();
}

/// Only where a part of the search's features can stand for a template's: with as many channels, at the same scale.
void Siamese::remember(Gpu& gpu, int first, int count) const {
    const TensorShape kept = tensor_shape(m_features[0]), searched = tensor_shape(m_features[1]);
    const float zoom =
        m_layout.search_scale * static_cast<float>(m_layout.template_side) / static_cast<float>(m_layout.search_side);
    if (kept.c != searched.c || kept.w != kept.h || searched.w != searched.h || kept.w > searched.w ||
        std::abs(zoom - 1) > 0.01f)
        return;
    use(gpu, Step::remember, first);
    gpu.bind(4, tensor_buffer(m_features[1]));
    gpu.bind(5, m_templates);
    gpu.uniform(1, glm::ivec4(slices_of(kept.c), kept.w, searched.w, 0));
    gpu.dispatch(ceil_div(vec4_count(kept) / m_batch, k_siamese_lanes), std::min(count - first, m_batch));
}

void Siamese::start(Gpu& gpu, int count) {
    m_filter->start(gpu, count);
    const TensorShape features = tensor_shape(m_features[0]);
    for (int first = 0; first < count; first += m_batch) {
        crop(gpu, Step::crop_template, first, count, m_template_crops);
        pass_on(network_run_items(m_template_features, m_template_crops, m_count));
        use(gpu, Step::keep, first);
        gpu.bind(4, network_info(m_template_features).outputs[0]);
        gpu.bind(5, m_templates);
        gpu.uniform(1, glm::ivec2(features.c, features.h * features.w));
        gpu.dispatch(ceil_div(vec4_count(features) / m_batch, k_siamese_lanes), std::min(count - first, m_batch));
    }
}

void Siamese::move(Gpu& gpu, int count) {
    use(gpu, Step::lend, 0);
    gpu.dispatch(ceil_div(count, k_siamese_lanes));
    gpu.barrier();
    m_filter->move(gpu, count);
    gpu.barrier_images();

    const NetworkInfo& head = network_info(m_head);
    for (int first = 0; first < count; first += m_batch) {
        crop(gpu, Step::crop_search, first, count, m_search_crops);
        pass_on(network_run_items(m_search_features, m_search_crops, m_count));
        pass_on(network_output_to_tensor(m_search_features, 0, m_features[1]));
        pass_on(network_run_items(m_head, m_features, m_count));
        use(gpu, Step::decide, first);
        gpu.bind(4, head.outputs[0]);
        gpu.bind(5, head.outputs[1]);
        gpu.bind(6, m_restarts);
        gpu.uniform(2, glm::vec4(head.output_shapes[0].w, head.output_shapes[0].c, m_layout.stride, 0));
        gpu.dispatch(std::min(count - first, m_batch));
        gpu.barrier();
        remember(gpu, first, count);
    }

    gpu.bind(1, m_restarts);
    m_filter->start(gpu, count);
    m_blocks.bind(gpu);
}

} // namespace fn::gfx::detail
