// Seeded layers with many tiles each, for fngfx-prices. FNGFX_BENCH_LAYERS="FIRST END" chooses the seeds.
#include "bench.h"
#include "gfx/nn/detail/kernels/steps.h"
#include "reference/layer_cases.h"
#include "reference/tile_trials.h"
#include "stopwatch.h"

#include <cstdlib>
#include <sstream>

using namespace fn::gfx;
using namespace fn::gfx::detail;

namespace {

void time_tiles(int seed) {
    const reference::TrialLayer layer = reference::seeded_layer(seed);
    const ConvProblem problem = layer.problem();
    reference::Random random(seed);
    std::vector<reference::ConvCase> convs;
    for (const ConvDesc& desc : layer.convolutions())
        convs.emplace_back(random, convs.empty() ? problem.input() : convs.back().output_shape, desc);
    // A time does not depend on the values, and the tests check each kernel with any tile.
    const Tensor input = tensor_create(problem.input()), output = tensor_create(problem.last.output);
    bench::check(input.status);
    bench::check(output.status);

    for (const ConvTile& tile : reference::tiles_to_try(bench::limits(), layer)) {
        const ConvOptions options{tile, 1, problem.half, problem.epsilon};
        Step step;
        bench::with_gpu([&](Gpu& gpu) {
            step = problem.first ? prepare_conv_pair(gpu, problem.input(), convs[0].desc, convs[1].desc, options)
                                 : prepare_conv(gpu, problem.input(), convs[0].desc, options);
            step.compile_stock(gpu, {ActivationKind::silu});
        });
        const double microseconds = bench::stopwatch().measure_briefly([&] {
            bench::with_gpu([&](Gpu& gpu) {
                step.dispatch(gpu, {tensor_buffer(input), tensor_buffer(output)});
                gpu.barrier();
            });
        });
        bench::report({.row = reference::trial_name({bench::limits(), layer, tile})}, microseconds);
    }
}

void time_seeded_layers() {
    const char* chosen = std::getenv("FNGFX_BENCH_LAYERS");
    std::istringstream seeds(chosen ? chosen : "0 280");
    int first = 0, end = 0;
    bench::check(static_cast<bool>(seeds >> first >> end), "FNGFX_BENCH_LAYERS must be two numbers");
    for (int seed = first; seed < end; ++seed) time_tiles(seed);
}

const bench::Group tiles("tiles", time_seeded_layers, false);

} // namespace
