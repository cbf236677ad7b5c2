#include "gfx/gpu_compute_program.h"

#include "gfx/detail/device.h"
#include "gfx/detail/gpu.h"
#include "gfx/detail/program.h"

namespace fn::gfx {

using namespace detail;

namespace {

// `fngfx_split` is (first group, groups in all) while dispatch_1d splits a dispatch, and zero otherwise. A macro does
// not expand inside itself, so each of these still reads the built-in.
constexpr std::string_view k_split_support = R"(uniform uvec2 fngfx_split;
#define gl_WorkGroupID (gl_WorkGroupID + uvec3(fngfx_split.x, 0u, 0u))
#define gl_GlobalInvocationID (gl_GlobalInvocationID + uvec3(fngfx_split.x * gl_WorkGroupSize.x, 0u, 0u))
#define gl_NumWorkGroups uvec3(max(gl_NumWorkGroups.x, fngfx_split.y), gl_NumWorkGroups.yz))";

/// The first line at which a declaration may stand: after the last `#extension` and any `#if` around it.
std::size_t first_declaration_line(const ShaderSource& source) {
    std::size_t first = 1;
    int depth = 0;
    bool extension_open = false;
    for (std::size_t i = 0; i < source.lines.size(); ++i) {
        const std::string_view directive = directive_of(source.lines[i].text);
        depth += directive.starts_with("if") ? 1 : directive.starts_with("endif") ? -1 : 0;
        extension_open = extension_open || directive.starts_with("extension");
        if (extension_open && depth == 0) {
            first = i + 1;
            extension_open = false;
        }
    }
    return first;
}

ShaderSource assemble(std::string_view body, int local_size_x, std::string_view preamble) {
    ShaderSource source;
    source.append(k_generated, k_glsl_version);
    source.append("preamble", preamble);
    source.append("body", body);

    ShaderSource added;
    added.append(k_generated, text("layout(local_size_x = ", local_size_x, ") in;"));
    added.append(k_generated, k_split_support);
    const auto at = source.lines.begin() + static_cast<std::ptrdiff_t>(first_declaration_line(source));
    source.lines.insert(at, added.lines.begin(), added.lines.end());
    return source;
}

} // namespace

ComputeProgram compile_compute(std::string_view body, int local_size_x, std::string_view preamble) {
    ComputeProgram result;
    result.status = call("compile_compute", [&](Gpu& gpu) {
        require_range(local_size_x, 1, gpu.limits().group_invocations, "local_size_x");
        Device& device = gpu.device();
        const unsigned program = ProgramBuild(device, assemble(body, local_size_x, preamble)).finish();
        device.host_programs[program] = {local_size_x, device.gl.GetUniformLocation(program, "fngfx_split")};
        result.program = program;
    });
    result.ok = result.status.ok();
    result.err_msg = result.status.message;
    return result;
}

Status delete_compute_program(unsigned program) {
    if (program == 0) return {};
    return call("delete_compute_program", [&](Gpu& gpu) {
        Device& device = gpu.device();
        require(device.host_programs.erase(program) == 1, "program ", program,
                " is not one that compile_compute made in this context");
        device.release({ObjectKind::program, program});
    });
}

Status delete_compute_program(ComputeProgram& program) {
    Status status = delete_compute_program(program.program);
    if (status) program = {};
    return status;
}

} // namespace fn::gfx
