#include "gfx/detail/requirements.h"

#include "gfx/detail/device.h"
#include "gfx/detail/shader_source.h"

#include <tuple>

namespace fn::gfx::detail {

namespace {

/// Each with a comma before it.
std::string missing_extensions(const GlTable& gl) {
    // Its name, whether the context has it, and whether it has the version that includes it.
    const std::tuple<const char*, int, int> needed[] = {
        {"GL_ARB_get_program_binary", gl.ARB_get_program_binary, gl.VERSION_4_1},
        {"GL_ARB_separate_shader_objects", gl.ARB_separate_shader_objects, gl.VERSION_4_1},
        {"GL_ARB_internalformat_query", gl.ARB_internalformat_query, gl.VERSION_4_2},
        {"GL_ARB_shader_image_load_store", gl.ARB_shader_image_load_store, gl.VERSION_4_2},
        {"GL_ARB_texture_storage", gl.ARB_texture_storage, gl.VERSION_4_2},
        {"GL_ARB_clear_buffer_object", gl.ARB_clear_buffer_object, gl.VERSION_4_3},
        {"GL_ARB_compute_shader", gl.ARB_compute_shader, gl.VERSION_4_3},
        {"GL_ARB_internalformat_query2", gl.ARB_internalformat_query2, gl.VERSION_4_3},
        {"GL_ARB_shader_storage_buffer_object", gl.ARB_shader_storage_buffer_object, gl.VERSION_4_3},
        {"GL_KHR_debug", gl.KHR_debug, gl.VERSION_4_3},
    };
    std::string missing;
    for (const auto& [name, extension, version] : needed) {
        if (extension == 0 && version == 0) missing += text(", ", name);
    }
    return missing;
}

/// The version string will not tell: NVIDIA's 3.3 context reports GLSL 3.30, and compiles any version.
bool compiles_kernels(const GlTable& gl) {
    const std::string source = text(k_glsl_version, "\nlayout(local_size_x = 1) in;\nvoid main() {}\n");
    const char* characters = source.c_str();
    const GLuint shader = gl.CreateShader(GL_COMPUTE_SHADER);
    gl.ShaderSource(shader, 1, &characters, nullptr);
    gl.CompileShader(shader);
    GLint compiled = GL_FALSE;
    gl.GetShaderiv(shader, GL_COMPILE_STATUS, &compiled);
    gl.DeleteShader(shader);
    return compiled == GL_TRUE;
}

} // namespace

void require_capable_context(const Device& device) {
    const GlTable& gl = device.gl;
    const auto refuse_for = [&](const std::string& lack) {
        refuse(StatusCode::unsupported, "OpenGL 4.3 is needed, or 3.3 with extensions, but the context is ",
               device.info.version, " on ", device.info.renderer, lack);
    };
    if (gl.VERSION_3_3 == 0) refuse_for("");
    if (gl.VERSION_4_3 != 0) return;
    if (const std::string missing = missing_extensions(gl); !missing.empty())
        refuse_for(" and lacks" + missing.substr(1));
    if (!compiles_kernels(gl)) refuse_for(" and lacks GLSL 4.30");
}

} // namespace fn::gfx::detail
