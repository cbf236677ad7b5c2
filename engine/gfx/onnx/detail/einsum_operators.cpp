// Einsum: each operand is viewed with one axis for every label of the equation, and their product is summed.
#include "gfx/onnx/detail/operator.h"

#include <algorithm>
#include <utility>

namespace fn::gfx::detail {
namespace {

/// One label for each axis. Those under "..." are digits and what follows them, counted from the last.
std::string read_labels(std::string_view term, int dotted_axes) {
    std::string labels;
    for (bool has_dots = false; !term.empty();) {
        if (term.starts_with("...") && !std::exchange(has_dots, true)) {
            for (int axis = dotted_axes; axis-- > 0;) labels += static_cast<char>('0' + axis);
            term.remove_prefix(3);
            continue;
        }
        const char label = term[0];
        require((label >= 'a' && label <= 'z') || (label >= 'A' && label <= 'Z'), "the equation has ", printable(term),
                " where a letter should be");
        labels += label;
        term.remove_prefix(1);
    }
    return labels;
}
static_assert('0' + k_max_rank <= 'A');

struct Equation {
    std::vector<std::string> inputs;
    std::string output;
};

Equation read_equation(const OnnxNode& node) {
    std::string written = node.words("equation");
    require_at_most(written.size(), 4096, "the length of the equation");
    std::erase(written, ' ');
    const std::size_t arrow = written.find("->");
    Equation equation;
    std::string all;
    int dotted_axes = 0;
    for (std::string left = written.substr(0, arrow) + ","; !left.empty(); left.erase(0, left.find(',') + 1)) {
        const std::string term = left.substr(0, left.find(','));
        const Term operand = node.input(equation.inputs.size());
        const int dotted = std::max(operand.rank() - static_cast<int>(read_labels(term, 0).size()), 0);
        all += equation.inputs.emplace_back(read_labels(term, dotted));
        require(std::ssize(equation.inputs.back()) == operand.rank(), printable(term), " does not fit ",
                describe(operand.shape()));
        dotted_axes = std::max(dotted_axes, dotted);
    }
    require(equation.inputs.size() == node.inputs.size(), "the equation has ", equation.inputs.size(), " terms for ",
            node.inputs.size(), " inputs");
    equation.output = read_labels(arrow == std::string::npos ? "..." : written.substr(arrow + 2), dotted_axes);
    for (char label = 'A'; arrow == std::string::npos && label <= 'z'; ++label)
        if (std::count(all.begin(), all.end(), label) == 1) equation.output += label;
    for (const char label : equation.output)
        require(all.find(label) != std::string::npos && equation.output.find(label) == equation.output.rfind(label),
                "the result's label ", std::string(1, label), " is repeated, or in no input");
    return equation;
}

/// With an axis for each of `all`, of size 1 where the operand has none. A repeated label takes the diagonal.
Term by_labels(Term x, const std::string& labels, const std::string& all) {
    const Shape from = x.shape();
    Shape shape(all.size(), 1), strides(all.size(), 0);
    for (int axis = 0; axis < x.rank(); ++axis) {
        const std::size_t place = all.find(labels[axis]);
        require(from[axis] == from[labels.find(labels[axis])], describe(from), " has no diagonal along ",
                labels.substr(axis, 1));
        shape[place] = from[axis];
        strides[place] += product(from, axis + 1);
    }
    return x.with(x.graph->windows(x.id, shape, strides));
}

Term einsum(OnnxNode& node) {
    const Equation equation = read_equation(node);
    std::string all = equation.output;
    for (const std::string& labels : equation.inputs)
        for (const char label : labels)
            if (all.find(label) == std::string::npos) all += label;
    require_at_most(all.size(), k_max_rank, "the number of the equation's labels");

    Term result = by_labels(node.input(0), equation.inputs[0], all);
    for (std::size_t i = 0; i < equation.inputs.size(); ++i) {
        std::string needed = equation.output;
        for (const std::string& later : std::span(equation.inputs).subspan(i + 1)) needed += later;
        std::vector<int> spent;
        for (int axis = 0; axis < result.rank(); ++axis)
            if (needed.find(all[axis]) == std::string::npos) spent.push_back(axis);
        result = i == 0 ? result.reduce(Function::add, spent)
                        : result.with(node.graph.contract(result.id,
                                                          by_labels(node.input(i), equation.inputs[i], all).id, spent));
    }
    Shape shape = result.shape();
    shape.resize(equation.output.size());
    return result.reshape(shape);
}

constexpr Operator k_einsum_operators[] = {
    {"Einsum", 64, "equation", einsum},
};

} // namespace

std::span<const Operator> einsum_operators() {
    return k_einsum_operators;
}

} // namespace fn::gfx::detail
