// Bindings are restored in the reverse order of saving. That settles the two cases in which restoring one thing changes
// another: an indexed buffer binding also sets the generic one, and a texture binding needs its unit to be active. In
// both, the thing that gets changed is saved first.
#include "gfx/detail/bindings.h"

namespace fn::gfx::detail {

GLenum binding_query(GLenum target) {
    switch (target) {
    case GL_SHADER_STORAGE_BUFFER: return GL_SHADER_STORAGE_BUFFER_BINDING;
    case GL_UNIFORM_BUFFER: return GL_UNIFORM_BUFFER_BINDING;
    case GL_PIXEL_PACK_BUFFER: return GL_PIXEL_PACK_BUFFER_BINDING;
    case GL_PIXEL_UNPACK_BUFFER: return GL_PIXEL_UNPACK_BUFFER_BINDING;
    case GL_DISPATCH_INDIRECT_BUFFER: return GL_DISPATCH_INDIRECT_BUFFER_BINDING;
    case GL_QUERY_BUFFER: return GL_QUERY_BUFFER_BINDING;
    case GL_TEXTURE_2D: return GL_TEXTURE_BINDING_2D;
    case GL_TEXTURE_RECTANGLE: return GL_TEXTURE_BINDING_RECTANGLE;
    case GL_TEXTURE_2D_ARRAY: return GL_TEXTURE_BINDING_2D_ARRAY;
    default: return target; // The two copy targets are their own queries.
    }
}

namespace {

constexpr std::array<GLenum, 5> k_image_queries = {GL_IMAGE_BINDING_LEVEL, GL_IMAGE_BINDING_LAYERED,
                                                   GL_IMAGE_BINDING_LAYER, GL_IMAGE_BINDING_ACCESS,
                                                   GL_IMAGE_BINDING_FORMAT};

} // namespace

void Bindings::program(GLuint program) {
    save(Slot::program);
    m_gl.UseProgram(program);
}

void Bindings::buffer(GLenum target, GLuint buffer) {
    save(Slot::buffer, target);
    m_gl.BindBuffer(target, buffer);
}

void Bindings::buffer_range(GLenum target, GLuint index, const BufferView& view) {
    save(Slot::buffer, target);
    save(Slot::buffer_range, target, index);
    if (view.bytes == 0) return m_gl.BindBufferBase(target, index, 0);
    m_gl.BindBufferRange(target, index, view.id, static_cast<GLintptr>(view.offset),
                         static_cast<GLsizeiptr>(view.bytes));
}

void Bindings::texture(GLuint unit, GLuint texture, GLenum target) {
    save(Slot::active_unit);
    m_gl.ActiveTexture(GL_TEXTURE0 + unit);
    save(Slot::texture, target, unit);
    m_gl.BindTexture(target, texture);
}

void Bindings::sampler(GLuint unit, GLuint sampler) {
    save(Slot::active_unit);
    m_gl.ActiveTexture(GL_TEXTURE0 + unit);
    save(Slot::sampler, 0, unit);
    m_gl.BindSampler(unit, sampler);
}

void Bindings::image(GLuint unit, GLuint texture, GLint level, GLenum format) {
    save(Slot::image, 0, unit);
    m_gl.BindImageTexture(unit, texture, level, GL_FALSE, 0, GL_READ_WRITE, format);
}

void Bindings::unpack_rows(GLint row_length) {
    buffer(GL_PIXEL_UNPACK_BUFFER, 0);
    pixel_store(GL_UNPACK_ALIGNMENT, 1);
    pixel_store(GL_UNPACK_ROW_LENGTH, row_length);
    for (const GLenum name : {GL_UNPACK_SKIP_PIXELS, GL_UNPACK_SKIP_ROWS, GL_UNPACK_SWAP_BYTES}) pixel_store(name, 0);
}

void Bindings::pack_rows() {
    buffer(GL_PIXEL_PACK_BUFFER, 0);
    pixel_store(GL_PACK_ALIGNMENT, 1);
    for (const GLenum name : {GL_PACK_ROW_LENGTH, GL_PACK_SKIP_PIXELS, GL_PACK_SKIP_ROWS, GL_PACK_SKIP_IMAGES,
                              GL_PACK_IMAGE_HEIGHT, GL_PACK_SWAP_BYTES}) {
        pixel_store(name, 0);
    }
}

void Bindings::pixel_store(GLenum name, GLint value) {
    save(Slot::pixel_store, name);
    m_gl.PixelStorei(name, value);
}

void Bindings::forget(GlObject object) {
    for (Saved& saved : m_saved) {
        const bool same_kind =
            (object.kind == ObjectKind::buffer && (saved.slot == Slot::buffer || saved.slot == Slot::buffer_range)) ||
            (object.kind == ObjectKind::texture && (saved.slot == Slot::texture || saved.slot == Slot::image)) ||
            (object.kind == ObjectKind::program && saved.slot == Slot::program);
        if (same_kind && static_cast<GLuint>(saved.value) == object.name) saved.value = 0;
    }
}

void Bindings::restore() {
    for (auto saved = m_saved.rbegin(); saved != m_saved.rend(); ++saved) write(*saved);
    m_saved.clear();
}

void Bindings::save(Slot slot, GLenum target, GLuint index) {
    for (const Saved& saved : m_saved) {
        if (saved.slot == slot && saved.target == target && saved.index == index) return;
    }
    read(m_saved.emplace_back(Saved{slot, target, index}));
}

void Bindings::read(Saved& saved) const {
    switch (saved.slot) {
    case Slot::program: return m_gl.GetIntegerv(GL_CURRENT_PROGRAM, &saved.value);
    case Slot::buffer:
    case Slot::texture: return m_gl.GetIntegerv(binding_query(saved.target), &saved.value);
    case Slot::active_unit: return m_gl.GetIntegerv(GL_ACTIVE_TEXTURE, &saved.value);
    case Slot::sampler: return m_gl.GetIntegerv(GL_SAMPLER_BINDING, &saved.value);
    case Slot::pixel_store: return m_gl.GetIntegerv(saved.target, &saved.value);
    case Slot::buffer_range: {
        m_gl.GetIntegeri_v(binding_query(saved.target), saved.index, &saved.value);
        if (saved.value == 0) return;
        const bool storage = saved.target == GL_SHADER_STORAGE_BUFFER;
        m_gl.GetInteger64i_v(storage ? GL_SHADER_STORAGE_BUFFER_START : GL_UNIFORM_BUFFER_START, saved.index,
                             &saved.range[0]);
        m_gl.GetInteger64i_v(storage ? GL_SHADER_STORAGE_BUFFER_SIZE : GL_UNIFORM_BUFFER_SIZE, saved.index,
                             &saved.range[1]);
        return;
    }
    case Slot::image:
        m_gl.GetIntegeri_v(GL_IMAGE_BINDING_NAME, saved.index, &saved.value);
        for (std::size_t i = 0; i < k_image_queries.size(); ++i) {
            m_gl.GetIntegeri_v(k_image_queries[i], saved.index, &saved.image[i]);
        }
        return;
    }
}

void Bindings::write(const Saved& saved) const {
    const auto name = static_cast<GLuint>(saved.value);
    switch (saved.slot) {
    case Slot::program: return m_gl.UseProgram(name);
    case Slot::buffer: return m_gl.BindBuffer(saved.target, name);
    case Slot::active_unit: return m_gl.ActiveTexture(name);
    case Slot::sampler: return m_gl.BindSampler(saved.index, name);
    case Slot::pixel_store: return m_gl.PixelStorei(saved.target, saved.value);
    case Slot::texture: m_gl.ActiveTexture(GL_TEXTURE0 + saved.index); return m_gl.BindTexture(saved.target, name);
    case Slot::buffer_range:
        // A binding made by glBindBufferBase reads back with size 0, and follows the buffer's size.
        if (name == 0 || saved.range[1] == 0) return m_gl.BindBufferBase(saved.target, saved.index, name);
        return m_gl.BindBufferRange(saved.target, saved.index, name, saved.range[0], saved.range[1]);
    case Slot::image: {
        const auto [level, layered, layer, access, format] = saved.image;
        return m_gl.BindImageTexture(saved.index, name, level, static_cast<GLboolean>(layered), layer,
                                     static_cast<GLenum>(access), static_cast<GLenum>(format));
    }
    }
}

} // namespace fn::gfx::detail
