// Changes GL bindings on the host's behalf: each is saved the first time it is touched, and `restore` puts all back.
// Nothing is remembered past `restore`, so the host may do as it likes between calls.
#pragma once

#include "gfx/detail/gl_table.h"
#include "gfx/detail/resource.h"

#include <array>
#include <vector>

namespace fn::gfx::detail {

/// What `glGet` calls the binding of a buffer's or a texture's target.
GLenum binding_query(GLenum target);

class Bindings {
public:
    explicit Bindings(const GlTable& gl) : m_gl(gl) {}

    void program(GLuint program);
    void buffer(GLenum target, GLuint buffer);
    void buffer_range(GLenum target, GLuint index, const BufferView& view);
    /// Also makes `unit` the active one.
    void texture(GLuint unit, GLuint texture, GLenum target = GL_TEXTURE_2D);
    void sampler(GLuint unit, GLuint sampler);
    void image(GLuint unit, GLuint texture, GLint level, GLenum format);
    /// Uploads come from client memory, with `row_length` pixels between rows (0: packed).
    void unpack_rows(GLint row_length);
    /// Reads go to client memory, packed.
    void pack_rows();

    /// Call it before deleting an object, which must then not be bound again.
    void forget(GlObject object);
    void restore();

private:
    enum class Slot { program, buffer, buffer_range, active_unit, texture, sampler, image, pixel_store };

    struct Saved {
        Slot slot;
        GLenum target;
        GLuint index;
        GLint value = 0; ///< The bound name, or the setting.
        std::array<GLint64, 2> range{};
        std::array<GLint, 5> image{};
    };

    void save(Slot slot, GLenum target = 0, GLuint index = 0);
    void read(Saved& saved) const;
    void write(const Saved& saved) const;
    void pixel_store(GLenum name, GLint value);

    const GlTable& m_gl;
    std::vector<Saved> m_saved;
};

} // namespace fn::gfx::detail
