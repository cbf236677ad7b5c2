// The context, and loading over many frames.
#include "c/detail/handles.h"
#include "gfx/gl_loader.h"
#include "gfx/gpu_loading.h"

namespace fn::gfx::c {

template <>
inline constexpr const char* k_kind<Context> = "a context";
template <>
inline constexpr const char* k_kind<GpuLoading> = "a loading";

namespace {

struct LoadingHolder : Holder<GpuLoading> {
    float milliseconds;

    explicit LoadingHolder(float time) : Holder(gpu_loading_create()), milliseconds(time) {}
};

} // namespace

void run_or_load(fngfx_loading loading, detail::Callback<> make) {
    if (loading == 0) return make();
    const auto holder = find<LoadingHolder>(loading);
    const auto step = [&] {
        make();
        return Status{};
    };
    pass_on(gpu_loading_advance(holder->value, step, holder->milliseconds));
}

} // namespace fn::gfx::c

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_context_create(fngfx_proc_loader get_proc, const fngfx_context_options* options,
                                  fngfx_context* context) {
    return create<Holder<Context>>(__func__, context, [&] {
        const fngfx_context_options in = read_or(options, "options", {});
        ContextDesc desc{.program_cache_dir = in.program_cache_dir != nullptr ? in.program_cache_dir : "",
                         .memory_budget = static_cast<std::size_t>(std::min<std::uint64_t>(in.memory_budget, SIZE_MAX)),
                         .baseline = flag(in.baseline, "baseline")};
        if (in.use_compile_context != nullptr)
            desc.use_compile_context = [in](bool current) { in.use_compile_context(in.user, current ? 1 : 0); };
#ifdef _WIN64
        // With one calling convention any loader can stand for wglGetProcAddress, whose gaps are then filled.
        return context_create(reinterpret_cast<WglLoader>(reinterpret_cast<GlProc>(get_proc)), desc);
#else
        return context_create(get_proc, desc);
#endif
    });
}

fngfx_status fngfx_context_make_current(fngfx_context context) {
    return with<Holder<Context>>(__func__, context, [](auto& self) { pass_on(context_make_current(self.value)); });
}

void fngfx_context_release_current() {
    answer(__func__, [] { context_release_current(); });
}

fngfx_status fngfx_context_abandon(fngfx_context context) {
    return with<Holder<Context>>(__func__, context, [](auto& self) { context_abandon(self.value); });
}

fngfx_status fngfx_loading_create(float milliseconds, fngfx_loading* loading) {
    return create<LoadingHolder>(__func__, loading, [&] {
        require(milliseconds >= 0, "milliseconds is ", milliseconds, "; it must be 0 or more");
        return milliseconds;
    });
}

fngfx_status fngfx_loading_progress(fngfx_loading loading, float* progress) {
    return with<LoadingHolder>(__func__, loading,
                               [&](auto& self) { given(progress, "progress") = gpu_loading_progress(self.value); });
}
