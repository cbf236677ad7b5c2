#include "gfx/nn/detail/kernels/layer_passes.h"

#include "gfx/nn/detail/kernels/steps.h"

namespace fn::gfx::detail {

namespace {

// llvmpipe ends an invocation's loops after 65,535 turns.
constexpr int k_max_summed_items = 1 << 15;
constexpr int k_max_softmax_channels = 1 << 20;

} // namespace

Launch element_pass(Gpu& gpu, ElementPass pass, const TensorShape& shape, const Activation& activation, int items,
                    int bands) {
    require_at_most(items, k_max_summed_items, "the batch of a trainable layer");
    Launch launch = element_launch(gpu.limits(), "nn/layer_elements.comp", vec4_count(shape));
    launch.fix({{"PASS", pass}, {"BANDS", bands}});
    launch.vary({{"COUNT", vec4_count(shape)}, {"PLANE", shape.h * shape.w}, {"CHANNELS", shape.c}, {"ITEMS", items}});
    launch.compile(gpu, activation_defines(activation));
    return launch;
}

void dispatch_scaled(Gpu& gpu, const Launch& pass, float factor, const BufferView& result, const BufferView& a) {
    gpu.use(pass.kernel());
    gpu.uniform(0, factor);
    pass.dispatch(gpu, {result, a});
}

Launch softmax_pass(Gpu& gpu, SoftmaxPass pass, const TensorShape& shape) {
    require_at_most(shape.c, k_max_softmax_channels, "the number of a softmax's channels");
    const int pixels = shape.n * shape.h * shape.w;
    const bool wide = shape.c > 64;
    const int lanes = wide ? 8 : 64, split = wide ? 32 : 1;
    Launch launch(gpu.limits(), "nn/layer_softmax.comp", ceil_div(pixels, lanes), 32 * lanes * std::int64_t{shape.c});
    launch.fix({{"PASS", pass}, {"LANES", lanes}, {"SPLIT", split}, {"THREADS", lanes * split}});
    launch.vary({{"PIXELS", pixels}, {"PLANE", shape.h * shape.w}, {"CHANNELS", shape.c}});
    launch.compile(gpu);
    return launch;
}

} // namespace fn::gfx::detail
