#include "reference/layer_cases.h"

#include "gfx/nn/detail/kernels/layer_geometry.h"

#include <array>
#include <cmath>

namespace reference {

using namespace fn::gfx;
using detail::text;

namespace {

// Most layers leave most options at their least.
glm::ivec2 random_pair(Random& random, int least, int most, int one_in = 1) {
    if (random.integer(1, one_in) != 1) return {least, least};
    const int x = random.integer(least, most);
    return {x, random.integer(least, most)};
}

template <class Desc>
std::string window_json(const TensorShape& input, const Desc& desc) {
    const auto pair = [](glm::ivec2 v) { return text("[", v.y, ", ", v.x, "]"); };
    return text(R"("input": )", detail::describe(input), R"(, "kernel": )", pair(desc.kernel), R"(, "stride": )",
                pair(desc.stride), R"(, "dilation": )", pair(desc.dilation), R"(, "pad": [)", desc.pad.top, ", ",
                desc.pad.left, ", ", desc.pad.bottom, ", ", desc.pad.right, "]");
}

} // namespace

Array random_array(Random& random, TensorShape shape) {
    return Array(shape, random.floats(detail::value_count(shape)));
}

ConvDesc square_conv(int out_channels, int kernel, int stride, int groups) {
    const int pad = kernel / 2;
    return {.out_channels = out_channels,
            .kernel = {kernel, kernel},
            .stride = {stride, stride},
            .pad = {pad, pad, pad, pad},
            .groups = groups};
}

ConvCase::ConvCase(Random& random, TensorShape shape, const ConvDesc& geometry, Bias kind)
    : input_shape(shape), output_shape(conv_shape(shape, geometry)), desc(geometry) {
    const std::size_t count = conv_weight_count(shape, desc);
    const float bound = std::sqrt(6.0f * static_cast<float>(desc.out_channels) / static_cast<float>(count));
    weights = random.floats(count, -bound, bound);
    const std::size_t positions = kind == Bias::position ? output_shape.h * output_shape.w : 1;
    if (kind != Bias::none) bias = random.floats(desc.out_channels * positions);
    desc.weights = weights;
    desc.bias = bias;
}

ConvCase random_conv(Random& random) {
    for (;;) {
        const bool depthwise = random.integer(0, 4) == 0;
        ConvDesc desc{.kernel = random_pair(random, 1, 5),
                      .stride = random_pair(random, 1, 3, 2),
                      .dilation = random_pair(random, 1, 3, 3),
                      .pad = {random.integer(0, 3), random.integer(0, 3), random.integer(0, 3), random.integer(0, 3)},
                      .groups = depthwise ? random.integer(1, 13) : random_pair(random, 1, 4, 3).x,
                      .transposed = random.integer(0, 3) == 0};
        const glm::ivec2 per_group = depthwise ? glm::ivec2(1) : random_pair(random, 1, 22 / desc.groups);
        desc.out_channels = desc.groups * per_group.y;
        if (desc.transposed) desc.output_padding = random_pair(random, 0, 2) % desc.stride;
        const TensorShape input{random.integer(1, 3), desc.groups * per_group.x, random.integer(1, 15),
                                random.integer(1, 19)};
        const TensorShape output = conv_shape(input, desc);
        if (output.h >= 1 && output.w >= 1) return {random, input, desc, static_cast<Bias>(random.integer(0, 2))};
    }
}

PoolCase random_pool(Random& random) {
    for (;;) {
        constexpr std::array k_kinds{PoolKind::max,     PoolKind::max,        PoolKind::average,
                                     PoolKind::average, PoolKind::global_max, PoolKind::global_average};
        PoolDesc desc{.kind = k_kinds.at(random.integer(0, 5)),
                      .kernel = random_pair(random, 1, 5),
                      .stride = random_pair(random, 0, 3),
                      .dilation = random_pair(random, 1, 3, 3),
                      .ceil_mode = random.integer(0, 1) == 1,
                      .count_include_pad = random.integer(0, 1) == 1};
        const glm::ivec2 most = desc.kernel / 2;
        desc.pad = {random.integer(0, most.y), random.integer(0, most.x), random.integer(0, most.y),
                    random.integer(0, most.x)};
        desc.argmax = desc.kind == PoolKind::max || desc.kind == PoolKind::global_max;
        const TensorShape input{random.integer(1, 3), random.integer(1, 10), random.integer(1, 17),
                                random.integer(1, 21)};
        if (!pool(Array(input), desc).output.values.empty()) return {input, desc};
    }
}

std::span<const Activation> all_activations() {
    using enum ActivationKind;
    static constexpr std::array<Activation, 10> k_all{{{relu},
                                                       {leaky_relu, 0.1f},
                                                       {clip, -0.5f, 1.5f},
                                                       {sigmoid},
                                                       {tanh},
                                                       {silu},
                                                       {hard_sigmoid, 0.2f, 0.5f},
                                                       {hard_swish},
                                                       {elu, 0.7f},
                                                       {gelu}}};
    return k_all;
}

std::string describe(const ConvCase& conv) {
    const ConvDesc& desc = conv.desc;
    return text("{", window_json(conv.input_shape, desc), R"(, "output": )", detail::describe(conv.output_shape),
                R"(, "groups": )", desc.groups, R"(, "transposed": )", desc.transposed, R"(, "output_padding": [)",
                desc.output_padding.y, ", ", desc.output_padding.x, R"(], "biases": )", conv.bias.size(),
                R"(, "activation": [)", static_cast<int>(desc.activation.kind), ", ", desc.activation.alpha, ", ",
                desc.activation.beta, R"(], "residual": )", static_cast<int>(desc.residual), "}");
}

std::string describe(const PoolCase& pool) {
    return text("{", window_json(pool.input_shape, pool.desc), R"(, "kind": )", static_cast<int>(pool.desc.kind),
                R"(, "ceil_mode": )", pool.desc.ceil_mode, R"(, "count_include_pad": )", pool.desc.count_include_pad,
                "}");
}

} // namespace reference
