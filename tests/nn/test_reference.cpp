// Writes seeded cases and the references' results for check_reference.py, which compares them with PyTorch.
#include "nn/layer_checks.h"

#include <iomanip>
#include <iostream>

using namespace fn::gfx;
using namespace reference;

namespace {

// One line of JSON.
class Record {
public:
    Record(const char* layer, const std::string& desc) {
        std::cout << std::setprecision(17) << R"({"layer": ")" << layer << R"(", "desc": )" << desc;
    }
    ~Record() { std::cout << "}\n"; }
    Record(const Record&) = delete;
    Record& operator=(const Record&) = delete;

    template <class T>
    Record& add(const char* name, const std::vector<T>& values) {
        std::cout << ", \"" << name << "\": [";
        for (std::size_t i = 0; i < values.size(); ++i) std::cout << (i > 0 ? ", " : "") << values[i];
        std::cout << "]";
        return *this;
    }
    Record& add(const char* name, const Array& array) { return add(name, array.values); }
};

void write_conv(Random& random, int index) {
    ConvCase conv = random_conv(random);
    if (index % 2 == 1) conv.desc.activation = all_activations()[index / 2 % all_activations().size()];
    conv.desc.residual = static_cast<Residual>(index % 3);
    const Array input = random_array(random, conv.input_shape), residual = random_array(random, conv.output_shape);
    const Array incoming = random_array(random, conv.output_shape);
    const ConvGradients gradients = conv_backward(input, conv.desc, residual, incoming);
    Record record("conv", describe(conv));
    record.add("input", input).add("weights", conv.weights).add("bias", conv.bias).add("residual", residual);
    record.add("output", reference::conv(input, conv.desc, residual)).add("output_gradient", incoming);
    record.add("input_gradient", gradients.input).add("weights_gradient", gradients.weights);
    record.add("bias_gradient", gradients.bias).add("residual_gradient", gradients.residual);
}

// PyTorch's pools pad both ends alike, and its averages have no dilation.
void write_pool(Random& random) {
    PoolCase pool_case = random_pool(random);
    PoolDesc& desc = pool_case.desc;
    desc.pad.bottom = desc.pad.top;
    desc.pad.right = desc.pad.left;
    if (desc.kind == PoolKind::average) desc.dilation = {1, 1};
    pool_case.input_shape.h += 13;
    pool_case.input_shape.w += 13;
    const Array input = random_array(random, pool_case.input_shape);
    const Pooled pooled = pool(input, desc);
    const Array incoming = random_array(random, pooled.output.shape);
    Record record("pool", describe(pool_case));
    record.add("input", input).add("output", pooled.output).add("output_gradient", incoming);
    record.add("input_gradient", pool_backward(input, desc, incoming));
    if (desc.argmax) record.add("argmax", pooled.argmax);
}

void write_softmax(Random& random) {
    const TensorShape shape{2, 7, 3, 2};
    const Array logits = random_array(random, shape), incoming = random_array(random, shape);
    const Array targets = softmax(random_array(random, shape));
    const CrossEntropy entropy = softmax_cross_entropy(logits, targets);
    Record record("softmax", R"({"input": [2, 7, 3, 2]})");
    record.add("input", logits).add("output", softmax(logits)).add("output_gradient", incoming);
    record.add("input_gradient", softmax_backward(logits, incoming));
    record.add("targets", targets).add("loss", entropy.loss).add("loss_gradient", entropy.gradient);
}

} // namespace

TEST_CASE("write the references' results" * (test::Skip{true, "only tests/nn/check_reference.py has a use for them"})) {
    Random random(471);
    for (int i = 0; i < 120; ++i) write_conv(random, i);
    for (int i = 0; i < 120; ++i) write_pool(random);
    write_softmax(random);
}
