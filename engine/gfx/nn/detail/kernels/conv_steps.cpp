// Turns a convolution and its tile into a kernel's defines and packed weights.
#include "gfx/nn/detail/kernels/conv_choice.h"
#include "gfx/nn/detail/kernels/steps.h"
#include "gfx/nn/detail/tensor_state.h"

#include <algorithm>
#include <bit>
#include <cmath>

namespace fn::gfx::detail {

namespace {

// How one convolution's constants lie in the step's buffer, in vec4.
struct Packing {
    ConvGeometry conv;
    ConvTile tile;
    TileSteps steps;
    std::int64_t first = 0;
    std::int64_t weight_count = 0;

    Packing(const ConvGeometry& geometry, ConvTile used, std::int64_t start)
        : conv(geometry), tile(used), first(start) {
        steps = tile_steps(conv, tile);
        const bool depthwise = tile.kernel == ConvKernel::depthwise;
        weight_count =
            std::int64_t{steps.blocks} * input_slices() * taps().x * taps().y * tile.block() * (depthwise ? 1 : 4);
    }

    [[nodiscard]] glm::ivec2 taps() const { return tile.kernel == ConvKernel::winograd ? glm::ivec2(4) : conv.kernel; }
    [[nodiscard]] int input_slices() const { return tile.kernel == ConvKernel::winograd ? steps.packed : steps.span; }
    [[nodiscard]] int bias_at() const { return static_cast<int>(first + weight_count); }
    [[nodiscard]] std::int64_t end() const { return first + weight_count + vec4_count(conv.bias_shape()); }
};

// Nothing is baked in: one program packs for every layer.
Launch pack_launch(Gpu& gpu, const Packing& packing, bool has_bias) {
    const ConvGeometry& conv = packing.conv;
    Launch launch = element_launch(gpu.limits(), "nn/conv_pack.comp", packing.end() - packing.first);
    launch.vary({{"FIRST", static_cast<int>(packing.first)},
                 {"WEIGHT_COUNT", static_cast<int>(packing.weight_count)},
                 {"BIAS_COUNT", vec4_count(conv.bias_shape())},
                 {"HAS_BIAS", has_bias},
                 {"DEPTHWISE", packing.tile.kernel == ConvKernel::depthwise},
                 {"WINOGRAD_TAPS", packing.tile.kernel == ConvKernel::winograd ? 9 : 0},
                 {"TRANSPOSED", conv.transposed},
                 {"OUT_CHANNELS", conv.output.c},
                 {"IN_SLICES", slices_of(conv.input.c)},
                 {"GROUP_IN", conv.group_inputs()},
                 {"GROUP_OUT", conv.group_outputs()},
                 {"KERNEL_W", conv.kernel.x},
                 {"KERNEL_H", conv.kernel.y},
                 {"SLICES", packing.tile.slices},
                 {"SLICE_LANES", packing.tile.slice_lanes},
                 {"TAPS_X", packing.taps().x},
                 {"TAPS_Y", packing.taps().y},
                 {"STEPS", packing.input_slices()},
                 {"STEP_SLICES", packing.tile.step_slices()},
                 {"SPAN", packing.tile.kernel == ConvKernel::depthwise ? 1 : conv.span(packing.tile.block())}});
    launch.compile(gpu);
    return launch;
}

void run_pack(Gpu& gpu, const Launch& pack, const Step& step, const BufferView& weights, const BufferView& bias) {
    pack.dispatch(gpu, {step.constants, weights, bias.bytes > 0 ? bias : weights});
}

void pack_from_host(Gpu& gpu, const Launch& pack, const Step& step, const ConvGeometry& conv, const ConvDesc& desc) {
    const Tensor weights = make_tensor(gpu, conv.weight_shape(), desc.weights, "the weight tensor");
    const Tensor bias = desc.bias.empty() ? Tensor() : make_tensor(gpu, conv.bias_shape(), desc.bias, "the bias");
    run_pack(gpu, pack, step, tensor_buffer(weights), tensor_buffer(bias));
    gpu.barrier();
}

const char* shader_of(const ConvTile& tile) {
    switch (tile.kernel) {
    case ConvKernel::winograd: return "nn/winograd.comp";
    case ConvKernel::depthwise: return tile.stage ? "nn/depthwise_patch.comp" : "nn/depthwise.comp";
    case ConvKernel::depthwise_pointwise: return "nn/depthwise_pointwise.comp";
    case ConvKernel::pointwise_depthwise: return "nn/pointwise_depthwise.comp";
    default: return "nn/conv.comp";
    }
}

// For nn/conv_tile.glsl and nn/conv_product.glsl.
void add_register_tile(Launch& launch, const Limits& limits, const ConvGeometry& conv, const ConvTile& tile) {
    const TileSteps steps = tile_steps(conv, tile);
    launch.fix({{"THREADS", tile.threads()},
                {"ROWS", tile.rows},
                {"SLICES", tile.slices},
                {"SLICE_LANES", tile.slice_lanes},
                {"SPLIT", tile.split},
                {"CHUNK", tile.chunk},
                {"UNROLL", tile.unroll()},
                {"STAGE", tile.stage},
                {"BOARD", tile.board()},
                {"IN_LANES", std::min(4 * tile.step_slices(), limits.software ? INT32_MAX : conv.input.c)}});
    if (tile.half)
        launch.fix({{"HALF", true}, {"HALF_ARITHMETIC", limits.half_arithmetic}, {"CARRY_STEPS", tile.carry_steps()}});
    launch.size({{"BLOCKS", steps.blocks},
                 {"STEPS", steps.count},
                 {"PACKED_STEPS", steps.packed},
                 {"EVEN_STEPS", steps.count == steps.rounds * tile.depth()}});
    launch.loop("ROUNDS", steps.rounds).loop("PASSES", tile.chunk / tile.unroll());
}

// For nn/conv_statistics.glsl.
void add_statistics(Launch& launch, const Limits& limits, const ConvGeometry& conv, const ConvTile& tile,
                    float epsilon) {
    const int in_flight = limits.software ? 1 : limits.few_registers ? 4 : 8;
    const int loads = norm_loads(conv, tile), passes = ceil_div(loads, in_flight);
    launch.fix({{"NORM_CHUNK", ceil_div(loads, passes)}}).loop("NORM_PASSES", passes);
    launch.size({{"EPSILON_BITS", std::bit_cast<int>(epsilon)}});
}

// Of the dilation, modulo the period: what finds the first tap of a phase.
int dilation_inverse(const ConvGeometry& conv, int axis) {
    const int period = conv.period()[axis];
    const std::int64_t gap = conv.dilation[axis] / (conv.up[axis] / period);
    int inverse = 0;
    while (gap * inverse % period != 1 % period) ++inverse;
    return inverse;
}

void add_direct(Launch& launch, const ConvGeometry& conv, const ConvTile& tile) {
    add_window(launch, conv, false);
    add_columns(launch, conv, conv.grid(), 1, conv.spread());
    launch.fix({{"POINTWISE", conv.pointwise()}, {"SPREAD", conv.spread()}});
    launch.size({{"TAPS_X", conv.phase_taps().x},
                 {"TAPS_Y", conv.phase_taps().y},
                 {"SPAN", conv.span(tile.block())},
                 {"GROUP_IN", conv.group_inputs()},
                 {"GROUP_OUT", conv.group_outputs()}});
    if (!conv.spread()) return;
    launch.size({{"UP_X", conv.up.x}, {"SHIFT_X", conv.shift.x}, {"PERIOD_X", conv.period().x}});
    launch.size({{"UP_Y", conv.up.y}, {"SHIFT_Y", conv.shift.y}, {"PERIOD_Y", conv.period().y}});
    launch.size({{"INVERSE_X", dilation_inverse(conv, 0)}, {"INVERSE_Y", dilation_inverse(conv, 1)}});
}

void add_depthwise(Launch& launch, const ConvGeometry& conv, const ConvTile& tile) {
    add_window(launch, conv, tile.stage || tile.rows > 1);
    if (!tile.stage) return add_columns(launch, conv, conv.grid(), tile.rows);
    launch.fix({{"PATCH_W", tile.patch.x}, {"PATCH_H", tile.patch.y}, {"ROWS", tile.rows}});
    launch.loop("WINDOW_COLUMNS", conv.kernel.x);
}

Launch conv_launch(const Limits& limits, const ConvProblem& problem, const ConvTile& tile) {
    const ConvGeometry& mixing = problem.mixing();
    const ConvGeometry& sliding = problem.sliding();
    const std::int64_t groups = tile_groups(problem, tile);
    const std::int64_t work =
        static_cast<std::int64_t>(value_count(mixing.output)) * mixing.group_inputs() * mixing.taps();
    Launch launch(limits, shader_of(tile), groups, ceil_div(work, groups));
    add_shapes(launch, problem.input(), problem.last.output);
    launch.fix({{"LANES", tile.lanes}, {"POSITION_BIAS", problem.last.position_bias}});
    if (tile.kernel != ConvKernel::depthwise) add_register_tile(launch, limits, mixing, tile);
    if (problem.epsilon) add_statistics(launch, limits, mixing, tile, *problem.epsilon);

    switch (tile.kernel) {
    case ConvKernel::direct: add_direct(launch, sliding, tile); break;
    case ConvKernel::winograd:
        add_window(launch, sliding, true);
        launch.fix({{"EXCHANGE", tile.exchange()}});
        break;
    case ConvKernel::pointwise_depthwise:
        add_window(launch, sliding, true);
        launch.fix({{"PATCH_W", tile.patch.x}, {"PATCH_H", tile.patch.y}});
        launch.loop("OUTPUT_TURNS", ceil_div(tile.block() * tile.patch.x * tile.patch.y, tile.threads()));
        break;
    case ConvKernel::depthwise: add_depthwise(launch, sliding, tile); break;
    case ConvKernel::depthwise_pointwise:
        add_window(launch, sliding, false);
        add_columns(launch, sliding, sliding.grid(), 1);
    }
    return launch;
}

void require_conv_fits(const Limits& limits, const ConvGeometry& conv) {
    require_tensor_fits(limits, conv.input, "the input");
    require_tensor_fits(limits, conv.output, "the output");
    require_tensor_fits(limits, conv.weight_shape(), "the weight tensor");
}

Step start_step(Gpu& gpu, const ConvProblem& problem, const ConvTile& tile, std::int64_t constant_count) {
    require_at_most(constant_count * 16, gpu.limits().storage_block_bytes, "the size of the packed weights in bytes");
    Step step;
    step.output_shape = problem.last.output;
    step.label = describe(tile) + (problem.epsilon ? " after layer norm" : "");
    step.has_halves = tile.half;
    step.launch = conv_launch(gpu.limits(), problem, tile);
    step.constants = gpu.buffer(static_cast<std::size_t>(constant_count) * 16);
    return step;
}

ConvProblem pair_problem(const TensorShape& input, const ConvDesc& first, const ConvDesc& second,
                         const ConvOptions& options) {
    const ConvGeometry leading = conv_geometry(input, first);
    return {conv_geometry(leading.output, second), leading, options.items, options.half};
}

} // namespace

Defines activation_defines(const Activation& activation) {
    require(activation.kind <= ActivationKind::gelu, static_cast<int>(activation.kind), " is not an ActivationKind");
    require(!std::isnan(activation.alpha) && !std::isnan(activation.beta), "the activation's alpha or beta is NaN");
    require(activation.kind != ActivationKind::clip || activation.alpha <= activation.beta, "the clip's lower bound ",
            activation.alpha, " is above its upper bound ", activation.beta);
    return {{"ACTIVATION", activation.kind},
            {"ALPHA_BETA", text("vec2(", glsl_float(activation.alpha), ", ", glsl_float(activation.beta), ")")}};
}

void Step::compile_stock(Gpu& gpu, const Activation& activation, Residual residual) {
    Defines defines = activation_defines(activation);
    defines.emplace_back("RESIDUAL_BEFORE", residual == Residual::before_activation);
    defines.emplace_back("RESIDUAL_AFTER", residual == Residual::after_activation);
    launch.compile(gpu, defines);
}

void Step::dispatch(Gpu& gpu, const StepTensors& tensors) const {
    launch.dispatch(gpu, {constants ? constants : argmax, tensors.input, tensors.output, tensors.residual});
}

void Step::load_weights(Gpu& gpu, const BufferView& weights, const BufferView& bias) const {
    run_pack(gpu, pack, *this, weights, bias);
}

Step prepare_conv(Gpu& gpu, const ConvGeometry& conv, bool has_bias, const ConvOptions& options) {
    require_conv_fits(gpu.limits(), conv);
    const ConvProblem problem{conv, {}, options.items, options.half, options.epsilon};
    const Packing packing(conv, options.tile ? *options.tile : choose_tile(gpu.limits(), problem), 0);
    Step step = start_step(gpu, problem, packing.tile, packing.end());
    step.launch.size({{"BIAS_AT", packing.bias_at()}});
    step.pack = pack_launch(gpu, packing, has_bias);
    return step;
}

Step prepare_conv(Gpu& gpu, const TensorShape& input, const ConvDesc& desc, const ConvOptions& options) {
    const ConvGeometry conv = conv_geometry(input, desc);
    Step step = prepare_conv(gpu, conv, !desc.bias.empty(), options);
    if (!desc.weights.empty()) pack_from_host(gpu, step.pack, step, conv, desc);
    return step;
}

bool conv_pair_fuses(const Limits& limits, const TensorShape& input, const ConvDesc& first, const ConvDesc& second,
                     const ConvOptions& options) {
    return !first.weights.empty() && !second.weights.empty() &&
           fusing_wins(limits, pair_problem(input, first, second, options));
}

Step prepare_conv_pair(Gpu& gpu, const TensorShape& input, const ConvDesc& first, const ConvDesc& second,
                       const ConvOptions& options) {
    const ConvProblem problem = pair_problem(input, first, second, options);
    const ConvGeometry leading = conv_geometry(input, first);
    require_conv_fits(gpu.limits(), leading);
    require_conv_fits(gpu.limits(), problem.last);
    const ConvTile chosen = options.tile ? *options.tile : choose_tile(gpu.limits(), problem);
    const ConvTile depthwise{.kernel = ConvKernel::depthwise};
    const bool depthwise_first = chosen.kernel == ConvKernel::depthwise_pointwise;
    const Packing later(problem.last, depthwise_first ? chosen : depthwise, 0);
    const Packing earlier(leading, depthwise_first ? depthwise : chosen, round_up(later.end(), 8));

    Step step = start_step(gpu, problem, chosen, earlier.end());
    step.launch.size({{"BIAS_AT", later.bias_at()},
                      {"FIRST_AT", static_cast<int>(earlier.first)},
                      {"FIRST_BIAS_AT", earlier.bias_at()}});
    pack_from_host(gpu, pack_launch(gpu, later, !second.bias.empty()), step, problem.last, second);
    pack_from_host(gpu, pack_launch(gpu, earlier, !first.bias.empty()), step, leading, first);
    return step;
}

// Each item has weights of its own, so a group keeps to one.
Step prepare_product(const Limits& limits, const TensorShape& input, int channels, int items) {
    ConvGeometry conv;
    conv.input = {1, input.c, 1, input.w};
    conv.output = {1, channels, 1, input.w};
    const ConvProblem problem{conv, {}, items * input.n};
    const ConvTile tile = choose_tile(limits, problem);
    Step step;
    step.output_shape = {input.n, channels, 1, input.w};
    step.label = "product " + describe(tile);
    step.launch = Launch(limits, "nn/product.comp", tile_groups(problem, tile) * input.n,
                         std::int64_t{4} * tile.block() * tile.pixels() * input.c);
    add_shapes(step.launch, input, step.output_shape);
    add_register_tile(step.launch, limits, conv, tile);
    step.launch.fix({{"LANES", tile.lanes}}).size({{"DEPTH", input.c}});
    return step;
}

} // namespace fn::gfx::detail
