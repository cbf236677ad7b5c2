// Gpu's calls that set up and run a kernel.
#include "gfx/detail/device.h"
#include "gfx/detail/gpu.h"
#include "gfx/detail/loading.h"
#include "gfx/detail/program.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

constexpr GLbitfield k_buffer_reads = GL_SHADER_STORAGE_BARRIER_BIT | GL_UNIFORM_BARRIER_BIT;
constexpr GLbitfield k_image_reads = GL_SHADER_IMAGE_ACCESS_BARRIER_BIT | GL_TEXTURE_FETCH_BARRIER_BIT;
constexpr GLbitfield k_host_reads = GL_VERTEX_ATTRIB_ARRAY_BARRIER_BIT | GL_ELEMENT_ARRAY_BARRIER_BIT |
                                    GL_COMMAND_BARRIER_BIT | GL_PIXEL_BUFFER_BARRIER_BIT |
                                    GL_TEXTURE_UPDATE_BARRIER_BIT | GL_BUFFER_UPDATE_BARRIER_BIT |
                                    GL_FRAMEBUFFER_BARRIER_BIT;

std::string key_of(const KernelSource& kernel) {
    return text(kernel.file, "\n", define_lines(kernel.defines));
}

} // namespace

Kernel Gpu::kernel(std::string_view file, const Defines& defines, std::span<const ShaderFile> more_files) {
    const KernelSource wanted{std::string(file), defines};
    compile_together({&wanted, 1}, more_files);
    return {m_device.kernels.at(key_of(wanted))};
}

void Gpu::compile_together(std::span<const KernelSource> kernels, std::span<const ShaderFile> more_files) {
    std::map<std::string, const KernelSource*> missing;
    for (const KernelSource& kernel : kernels)
        if (std::string key = key_of(kernel); !m_device.kernels.contains(key)) missing.emplace(std::move(key), &kernel);
    if (Loading* loading = m_device.loading) {
        for (const auto& [key, kernel] : missing) loading->want_program(key, *kernel, more_files);
        if (!missing.empty()) loading->finish_programs(m_device);
        return;
    }
    const CompilerThreads threads(m_device, missing.size() > 1);
    std::vector<ProgramBuild> builds;
    builds.reserve(missing.size());
    for (const auto& [key, kernel] : missing)
        builds.emplace_back(m_device, kernel_shader(m_device, *kernel, more_files));
    auto build = builds.begin();
    for (const auto& [key, kernel] : missing) keep_kernel(m_device, key, *kernel, *build++);
}

void Gpu::use(Kernel kernel) {
    if (m_device.loading != nullptr) m_device.loading->before_use(kernel);
    m_device.bindings.program(kernel.program);
}

void Gpu::bind(int index, const BufferView& view) {
    require_at_most(index + 1, limits().storage_blocks, "the number of storage blocks");
    require_at_most(view.bytes, limits().storage_block_bytes, "the size of a storage block in bytes");
    require(view.offset % limits().storage_alignment == 0, "the buffer offset ", view.offset, " is not a multiple of ",
            limits().storage_alignment);
    m_device.bindings.buffer_range(GL_SHADER_STORAGE_BUFFER, static_cast<GLuint>(index), view);
}

void Gpu::bind_uniform_block(int index, const BufferView& view) {
    require_at_most(view.bytes, limits().uniform_block_bytes, "the size of a uniform block in bytes");
    m_device.bindings.buffer_range(GL_UNIFORM_BUFFER, static_cast<GLuint>(index), view);
}

void Gpu::uniform(int location, int value) {
    m_device.gl.Uniform1i(location, value);
}

void Gpu::uniform(int location, unsigned value) {
    m_device.gl.Uniform1ui(location, value);
}

void Gpu::uniform(int location, float value) {
    m_device.gl.Uniform1f(location, value);
}

void Gpu::uniform(int location, glm::ivec2 value) {
    m_device.gl.Uniform2i(location, value.x, value.y);
}

void Gpu::uniform(int location, glm::ivec4 value) {
    m_device.gl.Uniform4i(location, value.x, value.y, value.z, value.w);
}

void Gpu::uniform(int location, glm::uvec4 value) {
    m_device.gl.Uniform4ui(location, value.x, value.y, value.z, value.w);
}

void Gpu::uniform(int location, glm::vec2 value) {
    m_device.gl.Uniform2f(location, value.x, value.y);
}

void Gpu::uniform(int location, glm::vec4 value) {
    m_device.gl.Uniform4f(location, value.x, value.y, value.z, value.w);
}

void Gpu::uniform(Kernel kernel, int location, std::span<const int> values) {
    std::vector<int>& held = m_device.uniform_arrays[{kernel.program, location}];
    if (std::ranges::equal(held, values)) return;
    held.assign(values.begin(), values.end());
    m_device.gl.Uniform1iv(location, static_cast<GLsizei>(values.size()), values.data());
}

int Gpu::uniform_location(Kernel kernel, const char* name) const {
    return m_device.gl.GetUniformLocation(kernel.program, name);
}

void Gpu::dispatch(std::int64_t x, std::int64_t y, std::int64_t z) {
    if (x <= 0 || y <= 0 || z <= 0) return;
    require_at_most(x, limits().group_count[0], "the number of groups along x");
    require_at_most(y, limits().group_count[1], "the number of groups along y");
    require_at_most(z, limits().group_count[2], "the number of groups along z");
    m_device.gl.DispatchCompute(static_cast<GLuint>(x), static_cast<GLuint>(y), static_cast<GLuint>(z));
    m_device.unordered = GL_ALL_BARRIER_BITS;
    ++m_device.stats.dispatches;
}

void Gpu::dispatch_linear(std::int64_t groups) {
    if (groups <= 0) return;
    const std::int64_t rows = ceil_div(groups, limits().group_count[0]);
    dispatch(ceil_div(groups, rows), rows);
}

void Gpu::flush() {
    m_device.gl.Flush();
}

void Gpu::dispatch_indirect(const BufferView& counts) {
    m_device.bindings.buffer(GL_DISPATCH_INDIRECT_BUFFER, counts.id);
    m_device.gl.DispatchComputeIndirect(static_cast<GLintptr>(counts.offset));
    m_device.unordered = GL_ALL_BARRIER_BITS;
    ++m_device.stats.dispatches;
}

void Gpu::barrier() {
    m_device.barrier(GL_SHADER_STORAGE_BARRIER_BIT);
}

void Gpu::barrier_images() {
    m_device.barrier(GL_SHADER_STORAGE_BARRIER_BIT | k_image_reads);
}

void Gpu::barrier_commands() {
    m_device.barrier(GL_SHADER_STORAGE_BARRIER_BIT | k_image_reads | GL_COMMAND_BARRIER_BIT);
}

void Gpu::publish() {
    m_device.barrier(k_buffer_reads | k_image_reads | k_host_reads);
}

} // namespace fn::gfx::detail
