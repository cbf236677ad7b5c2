#include "gfx/nn/detail/graph/graph_builder.h"
#include "reference/layers.h"
#include "reference/onnx/graphs.h"
#include "reference/random.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace reference {

using namespace fn::gfx;
using namespace fn::gfx::detail;

namespace {

/// Every value that it keeps has rank 4 and a magnitude near 1.
class GraphMaker {
public:
    explicit GraphMaker(std::uint64_t seed) : m_random(seed) {}

    Graph make(int operators) {
        Shape shape = {chance(4) ? 2 : 1, 0, m_random.integer(3, 13), m_random.integer(3, 13)};
        for (int inputs = chance(4) ? m_random.integer(2, 5) : 1; inputs > 0; --inputs) {
            shape[1] = channels();
            m_values.push_back({&m_graph, m_graph.input(shape)});
        }
        for (int i = 0; i < operators; ++i) {
            const Term value = next(chance(3) ? any_value() : m_values.back());
            if (product(value.shape()) <= 1 << 15) m_values.push_back(value);
        }
        std::vector<ValueId> outputs;
        const auto is_read = [&](Term value) {
            for (ValueId id = value.id + 1; id <= m_values.back().id; ++id)
                if (std::ranges::count(m_graph.node(id).operands, value.id) > 0) return true;
            return false;
        };
        for (const Term value : m_values) {
            m_graph.name(value.id, "named");
            if (!is_read(value) || chance(8)) outputs.push_back(value.id);
        }
        return {.data = std::make_shared<GraphData>(m_graph.finish(outputs))};
    }

private:
    bool chance(int one_in) { return m_random.integer(1, one_in) == 1; }
    int below(std::int64_t count) { return m_random.integer(0, static_cast<int>(count) - 1); }
    int channels() { return chance(2) ? 4 * m_random.integer(1, 4) : m_random.integer(1, 14); }
    Term any_value() { return m_values[below(std::ssize(m_values))]; }

    /// An earlier value whose shape is x's but for `axis`; x itself if there is none.
    Term partner(Term x, int axis) {
        for (int tries = 0; tries < 8; ++tries) {
            const Term other = any_value();
            Shape shape = other.shape();
            if (axis >= 0) shape[axis] = x.shape()[axis];
            if (shape == x.shape() && other.id != x.id) return other;
        }
        return x;
    }

    Term constant(const Shape& shape) {
        return {&m_graph, m_graph.constant(shape, ElementType::float32, {m_random.floats(product(shape))})};
    }

    Term convolve(Term x, int outputs, int kernel, int groups, int stride = 1) {
        const int pad = kernel / 2;
        const ConvDesc desc{.out_channels = outputs,
                            .kernel = {kernel, kernel},
                            .stride = {stride, stride},
                            .pad = {pad, pad, pad, pad},
                            .groups = groups};
        const TensorShape input = as_tensor_shape(x.shape());
        const float scale = 2 / std::sqrt(static_cast<float>(input.c * kernel * kernel) / static_cast<float>(groups));
        const auto weights =
            std::make_shared<Values>(Values{m_random.floats(conv_weight_count(input, desc), -scale, scale)});
        const auto [n, c, h, w] = conv_shape(input, desc);
        return x.with(m_graph.layer(ConvOp{desc, weights, m_random.floats(outputs)}, x.id, {n, c, h, w}));
    }

    Term depthwise(Term x, int stride = 1) {
        return convolve(x, static_cast<int>(x.shape()[1]), 3, static_cast<int>(x.shape()[1]), stride);
    }

    Term activate(Term x) {
        const Shape by_channel = {1, x.shape()[1], 1, 1};
        switch (m_random.integer(0, 5)) {
        case 0: return x;
        case 1: return x * x.apply(Function::sigmoid);
        case 2: return (x * constant(by_channel) + constant(by_channel)).apply(Function::max, 0);
        case 3: return (x < 0).select(x * constant(by_channel), x);
        case 4: return (x + partner(x, -1)).apply(Function::tanh);
        default: return (x - constant({x.shape()[3]})).clamp(-1, 2);
        }
    }

    Term siblings(Term x) {
        const bool paired = chance(2);
        const auto branch = [&] {
            const Term mixed = activate(convolve(x, channels(), 1, 1));
            return paired ? activate(depthwise(mixed)) : mixed;
        };
        for (int more = m_random.integer(1, 2); more > 0; --more) m_values.push_back(branch());
        return branch();
    }

    Term slice(Term x, int axis) {
        const std::int64_t size = x.shape()[axis];
        const int first = chance(2) ? below(size) / 4 * 4 : below(size);
        const int step = chance(2) ? 1 : std::array{2, -1, -2}[below(3)];
        const std::int64_t most = step > 0 ? (size - first - 1) / step + 1 : first / -step + 1;
        return x.with(m_graph.slice(x.id, axis, first, chance(2) ? most : 1 + below(most), step));
    }

    /// Padding, a nearest-neighbour resize, or any positions.
    Term look_up(Term x, int axis) {
        const auto size = static_cast<int>(x.shape()[axis]);
        const int kind = below(3);
        std::vector<int> indices(kind == 0 ? size + 2 : 2 * size);
        for (int i = 0; i < std::ssize(indices); ++i)
            indices[i] = kind == 0 ? (i > size ? -1 : i - 1) : kind == 1 ? i / 2 : below(size + 1) - 1;
        return x.with(m_graph.lookup(x.id, axis, indices, chance(2) ? 0 : 0.5f));
    }

    Term join(Term x, int axis) { return x.with(m_graph.concat(std::array{x.id, partner(x, axis).id}, axis)); }

    Term shuffle(Term x) {
        const Shape s = x.shape();
        return s[1] % 2 != 0 ? x : x.reshape({s[0], 2, s[1] / 2, s[2] * s[3]}).transpose({0, 2, 1, 3}).reshape(s);
    }

    Term pool(Term x, PoolKind kind) {
        const PoolDesc desc{.kind = kind, .kernel = {3, 3}, .stride = {1, 1}, .pad = {1, 1, 1, 1}};
        return x.with(m_graph.layer(PoolOp{desc}, x.id, x.shape()));
    }

    Term next(Term x) {
        const int axis = chance(2) ? 1 : below(4);
        const Shape s = x.shape();
        switch (m_random.integer(0, 14)) {
        case 0: return activate(convolve(x, channels(), chance(2) ? 1 : 3, 1, chance(4) ? 2 : 1));
        case 1: return activate(convolve(activate(depthwise(x, chance(4) ? 2 : 1)), channels(), 1, 1));
        case 2: return activate(depthwise(activate(convolve(x, channels(), 1, 1))));
        case 3: return siblings(x);
        case 4: return activate(pool(x, chance(2) ? PoolKind::max : PoolKind::average));
        case 5: return slice(x, axis);
        case 6: return look_up(x, std::max(axis, 1));
        case 7: return join(x, axis);
        case 8: return shuffle(join(x, 1));
        case 9: return x.transpose(chance(2) ? std::vector{0, 1, 3, 2} : std::vector{0, 2, 3, 1});
        case 10: return x.reshape({s[0], s[2], s[1], s[3]});
        case 11: return x - x.reduce(Function::max, {axis});
        case 12: return (x.reduce(Function::add, {axis}) * 0.25).apply(Function::tanh);
        case 13:
            return x * x.with(m_graph.layer(PoolOp{{.kind = PoolKind::global_average}}, x.id, {s[0], s[1], 1, 1}))
                           .apply(Function::sigmoid);
        default: return activate(x);
        }
    }

    Random m_random;
    GraphBuilder m_graph;
    std::vector<Term> m_values;
};

} // namespace

Graph random_graph(std::uint64_t seed, int operators) {
    return GraphMaker(seed).make(operators);
}

} // namespace reference
