#include "gfx/nn/detail/graph/graph_data.h"

#include "gfx/detail/error.h"

#include <algorithm>
#include <array>
#include <cmath>

namespace fn::gfx::detail {
namespace {

// In the order of Function.
constexpr auto k_functions = std::to_array<FunctionInfo>({
    {"copy", 0, [](double a, double, double) { return a; }},
    {"abs", 1, [](double a, double, double) { return std::abs(a); }},
    {"exp", 4, [](double a, double, double) { return std::exp(a); }},
    {"log", 4, [](double a, double, double) { return std::log(a); }},
    {"sqrt", 4, [](double a, double, double) { return std::sqrt(a); }},
    {"sigmoid", 8, [](double a, double, double) { return 1 / (1 + std::exp(-a)); }},
    {"tanh", 12, [](double a, double, double) { return std::tanh(a); }},
    {"erf", 20, [](double a, double, double) { return std::erf(a); }},
    {"sin", 40, [](double a, double, double) { return std::sin(a); }},
    {"cos", 40, [](double a, double, double) { return std::cos(a); }},
    {"floor", 1, [](double a, double, double) { return std::floor(a); }},
    {"ceil", 1, [](double a, double, double) { return std::ceil(a); }},
    {"round", 1, [](double a, double, double) { return std::nearbyint(a); }},
    {"trunc", 1, [](double a, double, double) { return std::trunc(a); }},
    {"to_half", 10, [](double a, double, double) { return round_to_half(a); }},
    {"is_nan", 2, [](double a, double, double) { return std::isnan(a) ? 1.0 : 0.0; }},
    {"add", 1, [](double a, double b, double) { return a + b; }},
    {"sub", 1, [](double a, double b, double) { return a - b; }},
    {"mul", 1, [](double a, double b, double) { return a * b; }},
    {"div", 4, [](double a, double b, double) { return a / b; }},
    {"exact_div", 30, [](double a, double b, double) { return a / b; }},
    {"quotient", 20, [](double a, double b, double) { return b == 0 ? 0 : std::trunc(a / b); }},
    {"fmod", 60, [](double a, double b, double) { return std::fmod(a, b); }},
    {"pow", 16, [](double a, double b, double) { return std::pow(a, b); }},
    {"min", 1, [](double a, double b, double) { return std::min(a, b); }},
    {"max", 1, [](double a, double b, double) { return std::max(a, b); }},
    {"less", 1, [](double a, double b, double) { return a < b ? 1.0 : 0.0; }},
    {"equal", 1, [](double a, double b, double) { return a == b ? 1.0 : 0.0; }},
    {"select", 1, [](double a, double b, double c) { return a != 0 ? b : c; }},
});
static_assert(k_functions.size() == static_cast<std::size_t>(Function::select) + 1);

ViewSource strided_source(const Node& view, const StridedOp& op, std::int64_t index) {
    std::int64_t source = op.offset;
    std::int64_t rest = index;
    std::int64_t block = 1; // The innermost axes that lie densely in the operand too.
    bool dense = true;
    for (std::size_t axis = view.shape.size(); axis-- > 0;) {
        const std::int64_t size = view.shape[axis];
        source += rest % size * op.strides[axis];
        rest /= size;
        dense = dense && (size == 1 || op.strides[axis] == block);
        if (dense) block *= size;
    }
    return {view.operands[0], source, block - index % block};
}

} // namespace

double round_to_half(double value) {
    if (!std::isfinite(value) || value == 0) return value;
    const double step = std::ldexp(1, std::max(std::ilogb(value), -14) - 10);
    const double rounded = std::nearbyint(value / step) * step;
    return std::abs(rounded) > 65504 ? std::copysign(HUGE_VAL, value) : rounded;
}

std::int64_t product(const Shape& shape, int first, int last) {
    std::int64_t result = 1;
    for (int axis = first; axis < (last < 0 ? std::ssize(shape) : last); ++axis) result *= shape[axis];
    return result;
}

std::int64_t checked_elements(const Shape& shape) {
    std::int64_t bound = 1; // Leaves zeros out, so that no product of some of the sizes overflows either.
    for (const std::int64_t size : shape) {
        if (size < 0) refuse(StatusCode::invalid_argument, "the shape ", describe(shape), " has a negative size");
        if (size > k_max_elements / bound)
            refuse(StatusCode::limit_exceeded, "the shape ", describe(shape), " is past the limit of ", k_max_elements,
                   " elements");
        bound *= std::max<std::int64_t>(size, 1);
    }
    return product(shape);
}

Shape dense_strides(const Shape& shape) {
    Shape strides(shape.size());
    for (int axis = 0; axis < std::ssize(shape); ++axis) strides[axis] = product(shape, axis + 1);
    return strides;
}

std::string describe(const Shape& shape) {
    std::string text = "[";
    for (const std::int64_t size : shape) text += (text.size() > 1 ? ", " : "") + std::to_string(size);
    return text + "]";
}

TensorShape as_tensor_shape(const Shape& shape) {
    const auto size = [&](std::size_t axis) { return axis < shape.size() ? static_cast<int>(shape[axis]) : 1; };
    return {size(0), size(1), size(2), static_cast<int>(product(shape, 3))};
}

void Values::append(ElementType type, double value) {
    if (is_float(type))
        floats.push_back(static_cast<float>(value));
    else
        integers.push_back(std::trunc(value));
}

ConvDesc ConvOp::layer() const {
    ConvDesc whole = desc;
    whole.weights = weights->floats;
    whole.bias = bias;
    return whole;
}

const FunctionInfo& function_info(Function function) {
    return k_functions[static_cast<std::size_t>(function)];
}

ViewSource view_source(std::span<const Node> nodes, const Node& view, std::int64_t index) {
    if (view.as<ReshapeOp>()) return {view.operands[0], index, view.elements() - index};
    if (const auto* strided = view.as<StridedOp>()) return strided_source(view, *strided, index);

    const auto* lookup = view.as<LookupOp>();
    const int axis = lookup ? lookup->axis : view.as<ConcatOp>()->axis;
    const std::int64_t inner = product(view.shape, axis + 1);
    const std::int64_t within = index % inner;
    const std::int64_t outer = index / inner / view.shape[axis];
    std::int64_t position = index / inner % view.shape[axis];
    ValueId source = view.operands[0];
    if (lookup) {
        position = (*lookup->indices)[position];
        if (position < 0) return {-1, 0, 1};
    } else if (position >= nodes[source].shape[axis]) {
        position -= nodes[source].shape[axis];
        source = view.operands[1];
    }
    const std::int64_t size = nodes[source].shape[axis];
    return {source, (outer * size + position) * inner + within, (lookup ? 1 : size - position) * inner - within};
}

std::int64_t gather_source(std::span<const Node> nodes, const Node& gather, std::int64_t index, double position) {
    const int axis = gather.as<GatherOp>()->axis;
    const std::int64_t size = nodes[gather.operands[0]].shape[axis];
    const std::int64_t inner = product(gather.shape, axis + 1);
    if (!(position >= 0 && position < static_cast<double>(size) && position == std::trunc(position))) return -1;
    return (index / inner / gather.shape[axis] * size + static_cast<std::int64_t>(position)) * inner + index % inner;
}

std::vector<std::vector<ValueId>> find_readers(std::span<const Node> nodes) {
    std::vector<std::vector<ValueId>> readers(nodes.size());
    const auto last = static_cast<ValueId>(nodes.size()) - 1;
    for (ValueId id = last; id >= 0; --id) {
        if (id != last && readers[id].empty()) continue;
        std::reverse(readers[id].begin(), readers[id].end());
        for (const ValueId operand : nodes[id].operands)
            if (readers[operand].empty() || readers[operand].back() != id) readers[operand].push_back(id);
    }
    return readers;
}

} // namespace fn::gfx::detail
