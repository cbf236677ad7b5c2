#include "gfx/nn/detail/kernels/conv_backward.h"

#include "gfx/nn/detail/kernels/layer_passes.h"

#include <algorithm>
#include <bit>

namespace fn::gfx::detail {

namespace {

// Pixels that one invocation sums: few enough for rounding, and for llvmpipe's loops.
constexpr int k_most_pixels = 2048;
// In vec4: the shared memory that OpenGL 4.3 promises.
constexpr int k_most_board = 2048;

int power_of_two_from(int value) {
    return static_cast<int>(std::bit_ceil(static_cast<unsigned>(value)));
}

// A kernel as large as its input is a 1x1 one over all the input's vec4, and both tensors lie the same either way.
// Backwards, that spares each pixel a walk over the taps that miss it.
ConvGeometry flattened_if_dense(const ConvGeometry& conv) {
    const bool dense = conv.kernel == glm::ivec2(conv.input.w, conv.input.h) && conv.grid() == glm::ivec2(1) &&
                       conv.pad == glm::ivec2(0) && conv.dilation == glm::ivec2(1) && conv.groups == 1 &&
                       !conv.transposed;
    if (!dense || conv.taps() == 1) return conv;
    return {{{conv.input.n, 4 * slices_of(conv.input.c) * conv.taps(), 1, 1}, conv.output}};
}

// The sizes of nn/conv_weight_gradient.comp.
struct GradientTiles {
    int slices = 1, slice_lanes = 1, terms = 2, term_lanes = 8, split = 1, depth = 4;
    int span, term_tiles, blocks, rounds, parts;

    GradientTiles(const Limits& limits, const ConvGeometry& conv) {
        const int pixels = conv.output.n * conv.output.h * conv.output.w;
        const int group_slices = slices_of(conv.group_outputs());
        if (group_slices > 1) {
            slices = 2;
            slice_lanes = limits.software ? 2 : std::min(8, power_of_two_from(group_slices) / 2);
        }
        span = conv.span(block());
        if (!limits.software) fit_to_gpu(span * conv.taps(), pixels, limits.few_registers);
        term_tiles = ceil_div(span * conv.taps(), tile_terms());
        blocks = ceil_div(slices_of(conv.output.c), block());
        const int wanted_parts = limits.software ? 8 : (slices == 1 ? 6 : terms == 3 ? 1 : 2) * limits.processors;
        const int turns = ceil_div(pixels, depth);
        rounds =
            std::min(ceil_div(turns, std::max(1, wanted_parts / (blocks * term_tiles))), k_most_pixels * split / depth);
        parts = ceil_div(turns, rounds);
    }

    // Up to 256 invocations, and rounds as deep as shared memory and the length of the code allow.
    void fit_to_gpu(int all_terms, int pixels, bool few_registers) {
        terms = few_registers ? 2 / slices : all_terms % 3 == 0 ? 3 : 2;
        terms = std::min(terms, all_terms);
        term_lanes = ceil_div(all_terms, terms * ceil_div(all_terms, 16 * terms));
        while (2 * threads() <= 256 && split < std::min(32, pixels)) split *= 2;
        depth = split;
        while (threads() % (2 * depth) == 0 && depth < std::min(8 * split, pixels) &&
               rows() * (2 * depth + 1) <= k_most_board)
            depth *= 2;
    }

    [[nodiscard]] int block() const { return slices * slice_lanes; }
    [[nodiscard]] int tile_terms() const { return terms * term_lanes; }
    [[nodiscard]] int rows() const { return block() + tile_terms(); }
    [[nodiscard]] int threads() const { return slice_lanes * term_lanes * split; }
    [[nodiscard]] int board() const { return std::max(rows() * (depth + 1), split > 1 ? 4 * slices * threads() : 0); }
    [[nodiscard]] std::int64_t part_floats() const {
        return std::int64_t{16} * blocks * block() * term_tiles * tile_terms();
    }
};

// Into how many equal bands to cut each plane, so that their means keep a GPU busy.
int band_count(const Limits& limits, const TensorShape& shape) {
    const int plane = shape.h * shape.w;
    int bands = std::clamp(std::min(plane / 2048, limits.processors / (shape.n * slices_of(shape.c))), 1,
                           limits.software ? 2 : 16);
    while (plane % bands != 0) --bands;
    return bands;
}

} // namespace

ConvBackward::ConvBackward(Gpu& gpu, const Limits& limits, const ConvGeometry& conv, bool has_bias)
    : m_transposed(conv.transposed) {
    const ConvGeometry forward = flattened_if_dense(conv);
    const ConvGeometry adjoint = adjoint_of(forward);
    m_input_gradient = prepare_conv(gpu, adjoint, false);
    m_input_gradient.compile_stock(gpu);
    // A transposed convolution has the weights, and so the weights' gradient, of its adjoint.
    prepare_weight_gradient(gpu, limits, m_transposed ? adjoint : forward);
    if (has_bias) prepare_bias_gradient(gpu, conv);
}

void ConvBackward::prepare_weight_gradient(Gpu& gpu, const Limits& limits, const ConvGeometry& conv) {
    const GradientTiles tiles(limits, conv);
    const std::int64_t bytes = 4 * tiles.parts * tiles.part_floats();
    require_at_most(bytes, limits.storage_block_bytes, "the size of the weight gradient's scratch in bytes");
    m_partials = gpu.buffer(static_cast<std::size_t>(bytes));

    m_partial_sums =
        Launch(limits, "nn/conv_weight_gradient.comp", std::int64_t{tiles.parts} * tiles.blocks * tiles.term_tiles,
               std::int64_t{16} * tiles.rounds * tiles.depth * tiles.block() * tiles.tile_terms());
    m_partial_sums.fix({{"THREADS", tiles.threads()},
                        {"SLICES", tiles.slices},
                        {"SLICE_LANES", tiles.slice_lanes},
                        {"TERMS", tiles.terms},
                        {"TERM_LANES", tiles.term_lanes},
                        {"SPLIT", tiles.split},
                        {"DEPTH", tiles.depth},
                        {"BOARD", tiles.board()}});
    m_partial_sums.size({{"TERM_TILES", tiles.term_tiles}, {"BLOCKS", tiles.blocks}}).loop("ROUNDS", tiles.rounds);

    const int chunk = limits.software ? 1 : even_share(tiles.parts, 24);
    m_gather = element_launch(limits, "nn/conv_weight_gather.comp", std::int64_t{4} * vec4_count(conv.weight_shape()));
    m_gather.fix({{"CHUNK", chunk}}).loop("ROUNDS", ceil_div(tiles.parts, chunk));
    m_gather.size({{"BLOCK", tiles.block()},
                   {"ALL_TERMS", tiles.term_tiles * tiles.tile_terms()},
                   {"PARTS", tiles.parts},
                   {"PART_FLOATS", static_cast<int>(tiles.part_floats())}});

    for (Launch* launch : {&m_partial_sums, &m_gather}) {
        add_shapes(*launch, conv.input, conv.output);
        add_window(*launch, conv, false);
        launch->size({{"SPAN", tiles.span}, {"GROUP_IN", conv.group_inputs()}, {"GROUP_OUT", conv.group_outputs()}});
        launch->compile(gpu);
    }
}

void ConvBackward::prepare_bias_gradient(Gpu& gpu, const ConvGeometry& conv) {
    const int plane = conv.output.h * conv.output.w;
    const bool pooled = !conv.position_bias && plane > 1;
    const int bands = pooled ? band_count(gpu.limits(), conv.output) : 1;
    m_sum_items = element_pass(gpu, ElementPass::sum_items, conv.bias_shape(), {}, conv.output.n, bands);
    if (!pooled) return;
    const TensorShape cut{conv.output.n, 4 * slices_of(conv.output.c) * bands, 1, plane / bands};
    m_plane_means = prepare_pool(gpu, cut, {.kind = PoolKind::global_average});
    m_plane_means.compile_stock(gpu);
    m_means = gpu.buffer(tensor_bytes(m_plane_means.output_shape));
    m_bias_factor = static_cast<float>(cut.w);
}

void ConvBackward::load_weights(Gpu& gpu, const BufferView& weights) const {
    m_input_gradient.load_weights(gpu, weights, {});
}

void ConvBackward::dispatch(Gpu& gpu, const BufferView& input, const BufferView& output_gradient,
                            const Gradients& to) const {
    const bool bias = to.bias.bytes > 0;
    if (bias && m_means) m_plane_means.dispatch(gpu, {output_gradient, m_means});
    m_partial_sums.dispatch(
        gpu, {m_partials, m_transposed ? output_gradient : input, m_transposed ? input : output_gradient});
    if (to.input.bytes > 0) m_input_gradient.dispatch(gpu, {output_gradient, to.input});
    gpu.barrier();
    m_gather.dispatch(gpu, {m_partials, to.weights});
    if (bias) dispatch_scaled(gpu, m_sum_items, m_bias_factor, to.bias, m_means ? m_means : output_gradient);
}

std::size_t ConvBackward::bytes() const {
    return m_input_gradient.constants.bytes() + m_partials.bytes() + m_means.bytes();
}

} // namespace fn::gfx::detail
