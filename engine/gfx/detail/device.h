// The inside of a module context. Only the core includes this; algorithms go through gpu.h.
#pragma once

#include "gfx/detail/bindings.h"
#include "gfx/detail/compile_thread.h"
#include "gfx/detail/conversions.h"
#include "gfx/detail/error.h"
#include "gfx/detail/fence.h"
#include "gfx/detail/passing_buffer.h"
#include "gfx/gl_loader.h"

#include <atomic>
#include <map>
#include <mutex>
#include <string_view>

namespace fn::gfx::detail {

class Loading;

/// A program from `compile_compute`.
struct HostProgram {
    int local_size = 0;
    GLint split_location = -1;
};

struct Device : std::enable_shared_from_this<Device> {
    GlTable gl{};
    ContextDesc desc;
    ContextInfo info;
    ContextStats stats;
    int storage_bindings = 0;
    bool has_query_buffer = false;
    PFNGLGETGRAPHICSRESETSTATUSPROC reset_status = nullptr;

    /// False once the context is destroyed or abandoned. After that nothing here calls GL.
    std::atomic<bool> alive = true;

    Bindings bindings{gl};
    int call_depth = 0; ///< Public calls may nest, and only the outermost logs a failure.
    /// The barrier bits that have not been issued since our last dispatch.
    GLbitfield unordered = 0;

    std::map<std::string, GLuint> kernels;                             ///< By file name and defines.
    std::map<std::pair<GLuint, int>, std::vector<int>> uniform_arrays; ///< As last set, by program and location.
    std::map<GLuint, HostProgram> host_programs;
    Loading* loading = nullptr; ///< Inside gpu_loading_advance.
    std::optional<CompileThread> compile_thread;
    /// Sees the whole source of each kernel, so that tests can hand every variant to a validator.
    std::function<void(std::string_view file, const std::string& source)> on_kernel_source;

    std::array<Handle, 3> samplers; ///< By Filter, made on first use.
    Buffer staging;                 ///< For blocking reads, made on first use.
    PassingBuffer passing;          ///< For uploads.
    Conversions conversions;

    [[nodiscard]] GLint integer(GLenum name) const;
    /// Issues those of `bits` that are in `unordered`.
    void barrier(GLbitfield bits);
    /// Refuses with `device_lost` if the GPU has been reset.
    void check_reset();
    /// Refuses with `out_of_memory` if `bytes` more would pass the host's budget.
    void check_budget(std::size_t bytes) const;

    /// Scopes nest; the outermost restores the host's bindings.
    void enter_scope();
    void leave_scope();
    /// A fence behind all that is queued so far. It is placed when the outermost scope ends or when it is asked about,
    /// so that the results of one scope share it: on NVIDIA each fence costs the GPU 12 microseconds.
    std::shared_ptr<Fence> scope_fence();

    /// Registers a new GL object, which is deleted by `release` or with the context.
    void own(GlObject object, std::size_t bytes = 0);
    /// Any thread may call this. Away from the context the object waits for the next `enter_scope`.
    void release(GlObject object) noexcept;
    void delete_all();
    /// Waits for a program that is being compiled on the second context, and never uses that again.
    void leave_compile_context();
    /// Drops the handles above, which would otherwise keep this device alive for ever.
    void drop_own_objects();

private:
    void delete_now(GlObject object);

    int m_scope_depth = 0;
    std::weak_ptr<Fence> m_scope_fence;
    bool m_was_reset = false;
    std::map<GlObject, std::size_t> m_objects; ///< With their sizes.
    std::mutex m_orphans_mutex;
    std::vector<GlObject> m_orphans;
};

/// Null if there is none, or it is no longer alive.
FNGFX_EXPORT Device* current_device();
FNGFX_EXPORT void set_current_device(std::shared_ptr<Device> device);

/// A new buffer, left bound to `GL_COPY_WRITE_BUFFER`, where `give_storage` must give it `bytes` bytes.
Buffer allocate_buffer(Device& device, std::size_t bytes, Callback<> give_storage);

/// Hands a failure to the host's log callback.
FNGFX_EXPORT void report(const ContextDesc& desc, const Status& status);

} // namespace fn::gfx::detail
