#include "gfx/gpu_loading.h"

#include "gfx/detail/loading.h"

namespace fn::gfx {

using namespace detail;

namespace {

struct LoadingState : State {
    Loading work;
};

} // namespace

GpuLoading gpu_loading_create() {
    return create<GpuLoading>("gpu_loading_create",
                              [](Gpu& gpu, GpuLoading& loading) { gpu.attach<LoadingState>(loading); });
}

void gpu_loading_destroy(GpuLoading& loading) {
    loading = {};
}

Status gpu_loading_advance(GpuLoading& loading, const std::function<Status()>& create, float milliseconds) {
    bool ended = false;
    const Status status = call("gpu_loading_advance", [&](Gpu& gpu) {
        auto& state = gpu.state<LoadingState>(loading);
        require(create != nullptr, "create is empty");
        require(milliseconds >= 0, "milliseconds is ", milliseconds, "; it must be 0 or more");
        ended = state.work.advance(gpu, milliseconds, [&] { pass_on(create()); });
    });
    return status && !ended ? Status{StatusCode::not_ready, "not ready"} : status;
}

float gpu_loading_progress(const GpuLoading& loading) {
    const auto* state = peek<LoadingState>(loading);
    return state != nullptr ? state->work.progress() : 0;
}

} // namespace fn::gfx
