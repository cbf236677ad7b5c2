// Common networks in both precisions. peers/networks.py writes them to FNGFX_BENCH_NETWORKS, a folder each.
#include "bench.h"
#include "timed_model.h"

#include <cstdlib>
#include <filesystem>
#include <set>

namespace {

void time_networks() {
    const char* folder = std::getenv("FNGFX_BENCH_NETWORKS");
    bench::check(folder != nullptr, "the models come from PyTorch: run `compare.py networks`");
    const std::set<std::filesystem::path> found(std::filesystem::directory_iterator(folder), {});
    for (const std::filesystem::path& model : found)
        for (const fn::gfx::Precision precision : {fn::gfx::Precision::fp32, fn::gfx::Precision::fp16})
            bench::TimedModel(model.filename(), model, precision).time();
}

const bench::Group networks("networks", time_networks, false);

} // namespace
