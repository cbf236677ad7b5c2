// Chooses and specialises the pooling kernels.
#include "gfx/nn/detail/kernels/steps.h"

#include <algorithm>
#include <bit>

namespace fn::gfx::detail {

namespace {

// An argmax is kept as a float.
constexpr int k_max_argmax_pixels = 1 << 24;

bool takes_maximum(const PoolDesc& desc) {
    return desc.kind == PoolKind::max || desc.kind == PoolKind::global_max;
}

bool is_global(const Window& window, const PoolDesc& desc) {
    return desc.kind == PoolKind::global_max || desc.kind == PoolKind::global_average ||
           (window.kernel == glm::ivec2(window.input.w, window.input.h) && desc.pad == Padding{} &&
            window.dilation == glm::ivec2(1));
}

// For nn/pool_window.glsl.
void add_counted_range(Launch& launch, const Window& window, const PoolDesc& desc) {
    const Padding counted = desc.count_include_pad && !is_global(window, desc) ? desc.pad : Padding{};
    launch.size({{"COUNT_FROM_X", -counted.left},
                 {"COUNT_FROM_Y", -counted.top},
                 {"COUNT_TO_X", window.input.w + counted.right},
                 {"COUNT_TO_Y", window.input.h + counted.bottom}});
}

ConvTile global_tile(const Limits& limits, const Window& window) {
    const int pixels = window.taps();
    if (limits.software) return {.lanes = pixels > 1 << 14 ? 1024 : 32, .chunk = 1};
    const int lanes = std::clamp(static_cast<int>(std::bit_ceil(static_cast<unsigned>(pixels))) / 4, 32, 1024);
    const int turns = ceil_div(pixels, lanes);
    return {.lanes = lanes, .chunk = even_share(turns, 8)};
}

// A taller column shares the rows where windows overlap, once there are invocations enough to fill a GPU.
ConvTile window_tile(const Limits& limits, const Window& window) {
    const bool shares_rows = !limits.software && window.dilation.y == 1 && window.kernel.y > window.stride.y &&
                             window.taps() <= 49 && vec4_count(window.output) >= 1 << 18;
    return {.lanes = 128, .rows = shares_rows ? 2 : 1};
}

Launch global_launch(const Limits& limits, const Window& window, const ConvTile& tile) {
    Launch launch(limits, "nn/pool_global.comp", vec4_count(window.output), std::int64_t{4} * window.taps());
    launch.fix({{"CHUNK", tile.chunk}}).loop("ROUNDS", ceil_div(window.taps(), tile.lanes * tile.chunk));
    return launch;
}

Launch window_launch(const Limits& limits, const Window& window, const PoolDesc& desc, const ConvTile& tile) {
    const glm::ivec2 grid(window.output.w, window.output.h);
    const std::int64_t columns = column_count(window.input.n, grid, tile.rows) * slices_of(window.input.c);
    Launch launch(limits, "nn/pool.comp", ceil_div(columns, tile.lanes), 16 * tile.lanes * tile.rows * window.taps());
    add_window(launch, window, tile.rows > 1);
    add_columns(launch, window, grid, tile.rows);
    add_counted_range(launch, window, desc);
    return launch;
}

} // namespace

Step prepare_pool(Gpu& gpu, const TensorShape& input, const PoolDesc& desc, const std::optional<ConvTile>& tile) {
    const Limits& limits = gpu.limits();
    const Window window = pool_window(input, desc);
    require_tensor_fits(limits, input, "the input");
    require_tensor_fits(limits, window.output, "the output");
    require(!desc.argmax || takes_maximum(desc), "only a max pool has an argmax");
    if (desc.argmax) require_at_most(input.h * input.w, k_max_argmax_pixels, "the number of pixels under an argmax");

    const bool global = is_global(window, desc);
    const ConvTile chosen = tile ? *tile : global ? global_tile(limits, window) : window_tile(limits, window);
    Step step;
    step.output_shape = window.output;
    step.label =
        global ? text("global pool ", chosen.lanes, "x", chosen.chunk) : text("pool ", chosen.lanes, "x", chosen.rows);
    step.launch = global ? global_launch(limits, window, chosen) : window_launch(limits, window, desc, chosen);
    step.launch.fix({{"LANES", chosen.lanes}, {"MAXIMUM", takes_maximum(desc)}, {"ARGMAX", desc.argmax}});
    add_shapes(step.launch, input, window.output);
    return step;
}

Launch pool_backward_launch(const Limits& limits, const TensorShape& input, const PoolDesc& desc) {
    const Window window = pool_window(input, desc);
    Launch launch = element_launch(limits, "nn/pool_backward.comp", vec4_count(input));
    launch.fix({{"MAXIMUM", takes_maximum(desc)}});
    add_shapes(launch, input, window.output);
    add_window(launch, window, false);
    add_counted_range(launch, window, desc);
    return launch;
}

} // namespace fn::gfx::detail
