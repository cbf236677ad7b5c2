#include "support/block_spy.h"

#include "gfx/detail/device.h"

namespace test {

namespace {

struct BlockKind {
    GLenum members, blocks, bound_size;
};

/// The table before it was changed, for the one context that is spied on.
fn::gfx::detail::GlTable g_gl;
std::vector<BlockMember> g_members;

void note_members(GLuint program, const BlockKind& kind) {
    const auto property = [&](GLenum interface, GLint index, GLenum name) {
        GLint value = 0;
        g_gl.GetProgramResourceiv(program, interface, index, 1, &name, 1, nullptr, &value);
        return value;
    };
    char file[256] = {}, name[256] = {};
    g_gl.GetObjectLabel(GL_PROGRAM, program, sizeof file, nullptr, file);
    GLint count = 0;
    g_gl.GetProgramInterfaceiv(program, kind.members, GL_ACTIVE_RESOURCES, &count);
    for (GLint i = 0; i < count; ++i) {
        const GLint block = property(kind.members, i, GL_BLOCK_INDEX);
        if (block < 0) continue; // A plain uniform.
        g_gl.GetProgramResourceName(program, kind.members, i, sizeof name, nullptr, name);
        GLint64 bound = 0;
        g_gl.GetInteger64i_v(kind.bound_size, property(kind.blocks, block, GL_BUFFER_BINDING), &bound);
        BlockMember& member = g_members.emplace_back(BlockMember{file, name});
        member.offset = property(kind.members, i, GL_OFFSET);
        if (kind.members == GL_BUFFER_VARIABLE) member.stride = property(kind.members, i, GL_TOP_LEVEL_ARRAY_STRIDE);
        member.bound_bytes = bound;
    }
}

void GLAD_API_PTR note_and_dispatch(GLuint x, GLuint y, GLuint z) {
    GLint program = 0;
    g_gl.GetIntegerv(GL_CURRENT_PROGRAM, &program);
    note_members(program, {GL_BUFFER_VARIABLE, GL_SHADER_STORAGE_BLOCK, GL_SHADER_STORAGE_BUFFER_SIZE});
    note_members(program, {GL_UNIFORM, GL_UNIFORM_BLOCK, GL_UNIFORM_BUFFER_SIZE});
    g_gl.DispatchCompute(x, y, z);
}

} // namespace

std::vector<BlockMember> spy_on_blocks(const std::function<void()>& work) {
    const OwnContext own;
    fn::gfx::detail::GlTable& gl = own.headless.context.device->gl;
    g_gl = gl;
    gl.DispatchCompute = note_and_dispatch;
    g_members.clear();
    work();
    return g_members;
}

} // namespace test
