#include "timed_model.h"

#include "bench.h"
#include "reference/layers.h"

#include <cmath>

namespace bench {

using namespace fn::gfx;
using detail::text;

namespace {

double mean_error(const std::vector<float>& actual, const std::vector<double>& expected) {
    double errors = 0, values = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
        errors += std::pow(actual.at(i) - expected[i], 2);
        values += std::pow(expected[i], 2);
    }
    return std::sqrt(errors / values);
}

} // namespace

TimedModel::TimedModel(const std::string& name, const std::string& folder, Precision precision, bool has_outliers)
    : OnnxCase(folder, {.precision = precision}), row(precision == Precision::fp16 ? name + ", fp16" : name) {
    if (precision == Precision::fp32) {
        const std::string difference = check(reference::k_runtime_sigmoid_error);
        bench::check(difference.empty(), text(row, ": ", difference));
        return;
    }
    // This finds a wrong kernel; tests/onnx/check_half.py measures the rounding.
    constexpr double k_half_tolerance = 0.05;
    bench::check(network.status);
    bench::check(network_run(network, inputs));
    const NetworkResult result = network_read(network).value;
    bench::check(!result.overflowed && result.outputs.size() == expected.size(), text(row, " overflowed"));
    for (std::size_t i = 0; i < expected.size(); ++i) {
        const double error = has_outliers ? mean_error(result.outputs[i], expected[i].values)
                                          : reference::relative_error(result.outputs[i], expected[i].values);
        bench::check(error <= k_half_tolerance, text(row, ": the error of output ", i, " is ", error));
    }
}

void TimedModel::time() {
    const NetworkInfo& info = network_info(network);
    const auto kib = [](std::size_t bytes) { return (bytes + 512) / 1024; };
    const std::string note = text(info.steps.size(), " dispatches in ", info.steps.back().level + 1,
                                  " levels; weights ", kib(info.memory.weights), " KiB, activations ",
                                  kib(info.memory.activations), " KiB (", kib(info.memory.live_activations), " live)");
    bench::time({.row = row, .note = note}, [&] { bench::check(network_run(network, inputs)); });
}

} // namespace bench
