#include "gfx/gl_loader.h"

#include "gfx/detail/device.h"
#include "gfx/detail/gpu.h"
#include "gfx/detail/requirements.h"
#include "gfx/detail/windows/wgl_function.h"

#include <algorithm>

namespace fn::gfx {

using namespace detail;

namespace {

using Loader = std::function<GlProc(const char*)>;

void load_functions(Device& device, Loader loader) {
    const auto lookup = [](void* user, const char* name) { return (*static_cast<Loader*>(user))(name); };
    if (gladLoadGLContextUserPtr(&device.gl, lookup, &loader) == 0) {
        refuse(StatusCode::no_context, "no OpenGL context is current on this thread");
    }
    const auto string = [&](GLenum name) {
        return std::string(reinterpret_cast<const char*>(device.gl.GetString(name)));
    };
    device.info.vendor = string(GL_VENDOR);
    device.info.renderer = string(GL_RENDERER);
    device.info.version = string(GL_VERSION);
}

int usable_subgroup_size(const Device& device) {
    constexpr int k_needed = GL_SUBGROUP_FEATURE_BASIC_BIT_KHR | GL_SUBGROUP_FEATURE_VOTE_BIT_KHR |
                             GL_SUBGROUP_FEATURE_ARITHMETIC_BIT_KHR | GL_SUBGROUP_FEATURE_BALLOT_BIT_KHR |
                             GL_SUBGROUP_FEATURE_SHUFFLE_BIT_KHR;
    const bool usable = device.gl.KHR_shader_subgroup != 0 &&
                        (device.integer(GL_SUBGROUP_SUPPORTED_STAGES_KHR) & GL_COMPUTE_SHADER_BIT) != 0 &&
                        (device.integer(GL_SUBGROUP_SUPPORTED_FEATURES_KHR) & k_needed) == k_needed;
    return usable ? device.integer(GL_SUBGROUP_SIZE_KHR) : 0;
}

Limits driver_limits(const Device& device) {
    const auto size = [&](GLenum name) {
        GLint64 value = 0;
        device.gl.GetInteger64v(name, &value);
        return static_cast<std::size_t>(std::min<GLint64>(value, INT32_MAX));
    };
    Limits limits{
        .storage_block_bytes = size(GL_MAX_SHADER_STORAGE_BLOCK_SIZE),
        .storage_alignment = size(GL_SHADER_STORAGE_BUFFER_OFFSET_ALIGNMENT),
        .uniform_block_bytes = size(GL_MAX_UNIFORM_BLOCK_SIZE),
        .shared_bytes = size(GL_MAX_COMPUTE_SHARED_MEMORY_SIZE),
        .storage_blocks = device.integer(GL_MAX_COMPUTE_SHADER_STORAGE_BLOCKS),
        .group_invocations = device.integer(GL_MAX_COMPUTE_WORK_GROUP_INVOCATIONS),
        .texture_side = std::min(device.integer(GL_MAX_TEXTURE_SIZE), k_max_image_side),
        .subgroup_size = usable_subgroup_size(device),
        .persistent_mapping = device.gl.BufferStorage != nullptr,
        .half_arithmetic = device.gl.AMD_gpu_shader_half_float != 0 || device.gl.NV_gpu_shader5 != 0,
        .processors = device.gl.NV_shader_thread_group != 0 ? device.integer(GL_SM_COUNT_NV) : 0,
    };
    for (GLuint axis = 0; axis < 3; ++axis) {
        device.gl.GetIntegeri_v(GL_MAX_COMPUTE_WORK_GROUP_COUNT, axis, &limits.group_count[axis]);
    }
    return limits;
}

constexpr Limits k_baseline{
    .storage_block_bytes = std::size_t{1} << 24,
    .storage_alignment = k_max_alignment,
    .uniform_block_bytes = 16384,
    .shared_bytes = 32768,
    .storage_blocks = 8,
    .group_invocations = 1024,
    .group_count = {65535, 65535, 65535},
    .texture_side = k_max_image_side,
};

/// An H100's. Too many only cuts work finer than is needed, where too few would leave processors idle.
constexpr int k_assumed_processors = 132;

bool is_software(const std::string& renderer) {
    const auto names = {"llvmpipe", "softpipe", "SwiftShader", "Basic Render"};
    return std::any_of(names.begin(), names.end(),
                       [&](const char* name) { return renderer.find(name) != std::string::npos; });
}

void find_capabilities(Device& device) {
    Limits& limits = device.info.limits;
    limits = device.desc.baseline ? k_baseline : driver_limits(device);
    limits.software = is_software(device.info.renderer);
    limits.few_registers = !limits.software && device.info.renderer.find("Intel") != std::string::npos;
    if (limits.processors <= 0) limits.processors = k_assumed_processors;
    limits.program_binaries = device.integer(GL_NUM_PROGRAM_BINARY_FORMATS) > 0;

    const GlTable& gl = device.gl;
    device.reset_status = gl.GetGraphicsResetStatus ? gl.GetGraphicsResetStatus : gl.GetGraphicsResetStatusARB;
    limits.reports_resets =
        device.reset_status != nullptr && device.integer(GL_RESET_NOTIFICATION_STRATEGY) == GL_LOSE_CONTEXT_ON_RESET;
    device.has_query_buffer = gl.VERSION_4_4 != 0 || gl.ARB_query_buffer_object != 0;
    device.storage_bindings = device.integer(GL_MAX_SHADER_STORAGE_BUFFER_BINDINGS);
}

Context create_with(Loader loader, const ContextDesc& desc) {
    Context context;
    context.status = guard("context_create", [&] {
        require(loader != nullptr, "get_proc is null");
        auto device = std::make_shared<Device>();
        device->desc = desc;
        load_functions(*device, std::move(loader));
        require_capable_context(*device);
        find_capabilities(*device);
        if (desc.use_compile_context) device->compile_thread.emplace(desc.use_compile_context);
        device->passing = PassingBuffer(*device);
        device->bindings.restore();
        context.info = device->info;
        context.device = device;
        set_current_device(std::move(device));
    });
    if (!context.status) report(desc, context.status);
    return context;
}

} // namespace

Context& Context::operator=(Context&& other) noexcept {
    if (this == &other) return *this;
    context_destroy(*this);
    status = std::move(other.status);
    info = std::move(other.info);
    device = std::move(other.device);
    return *this;
}

Context::~Context() {
    context_destroy(*this);
}

Context context_create(GlProc (*get_proc)(const char*), const ContextDesc& desc) {
    return create_with(get_proc, desc);
}

Context context_create(void* (*get_proc)(const char*), const ContextDesc& desc) {
    const Loader loader = [get_proc](const char* name) { return reinterpret_cast<GlProc>(get_proc(name)); };
    return create_with(get_proc ? loader : nullptr, desc);
}

#ifdef _WIN32
Context context_create(WglLoader get_proc, const ContextDesc& desc) {
    const Loader loader = [get_proc](const char* name) { return wgl_function(get_proc, name); };
    return create_with(get_proc ? loader : nullptr, desc);
}
#endif

Status context_make_current(const Context& context) {
    if (!context) return {StatusCode::empty_object, "context_make_current: the context is empty"};
    set_current_device(context.device);
    return {};
}

void context_release_current() {
    set_current_device(nullptr);
}

ContextStats context_stats(const Context& context) {
    return context ? context.device->stats : ContextStats{};
}

void context_destroy(Context& context) {
    if (context && context.device.get() == current_device()) context.device->delete_all();
    context_abandon(context);
}

void context_abandon(Context& context) {
    if (!context) return;
    context.device->leave_compile_context();
    context.device->alive = false;
    context.device->drop_own_objects();
    context.device.reset();
}

} // namespace fn::gfx
