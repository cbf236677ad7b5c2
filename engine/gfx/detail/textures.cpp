// Gpu's texture calls.
#include "gfx/detail/device.h"
#include "gfx/detail/gpu.h"
#include "gfx/detail/texture_format.h"

#include <algorithm>

namespace fn::gfx::detail {

namespace {

/// In the order of PixelFormat.
constexpr std::array<TextureFormat, 12> k_formats{{
    {GL_R8, GL_RED, GL_UNSIGNED_BYTE, 1, 1},
    {GL_RGB8, GL_RGB, GL_UNSIGNED_BYTE, 3, 4},
    {GL_RGBA8, GL_RGBA, GL_UNSIGNED_BYTE, 4, 4},
    {GL_SRGB8_ALPHA8, GL_RGBA, GL_UNSIGNED_BYTE, 4, 4},
    {GL_R16, GL_RED, GL_UNSIGNED_SHORT, 2, 2},
    {GL_RGBA16, GL_RGBA, GL_UNSIGNED_SHORT, 8, 8},
    {GL_R16F, GL_RED, GL_FLOAT, 4, 2},
    {GL_RGBA16F, GL_RGBA, GL_FLOAT, 16, 8},
    {GL_R32F, GL_RED, GL_FLOAT, 4, 4},
    {GL_RGBA32F, GL_RGBA, GL_FLOAT, 16, 16},
    {GL_RG8, GL_RG, GL_UNSIGNED_BYTE, 2, 2},
    {GL_RG16, GL_RG, GL_UNSIGNED_SHORT, 4, 4},
}};

/// In the order of TextureTarget.
constexpr std::array<GlTarget, 3> k_targets{{{GL_TEXTURE_2D, "GL_TEXTURE_2D"},
                                             {GL_TEXTURE_RECTANGLE, "GL_TEXTURE_RECTANGLE"},
                                             {GL_TEXTURE_2D_ARRAY, "GL_TEXTURE_2D_ARRAY"}}};

GLuint sampler_for(Device& device, Filter filter) {
    Handle& sampler = device.samplers[static_cast<std::size_t>(filter)];
    if (sampler) return sampler.id();
    GLuint name = 0;
    device.gl.GenSamplers(1, &name);
    sampler = Handle(device, {ObjectKind::sampler, name});
    const GLint magnify = filter == Filter::nearest ? GL_NEAREST : GL_LINEAR;
    device.gl.SamplerParameteri(name, GL_TEXTURE_MAG_FILTER, magnify);
    device.gl.SamplerParameteri(name, GL_TEXTURE_MIN_FILTER,
                                filter == Filter::trilinear ? GL_LINEAR_MIPMAP_LINEAR : magnify);
    device.gl.SamplerParameteri(name, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    device.gl.SamplerParameteri(name, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return name;
}

/// GL drops stores to a texture whose own filter asks for mipmaps that it lacks, as the default filter does. An image
/// unit has no sampler to override that, so while this lives the filter asks for none.
class MipmapsSetAside {
public:
    MipmapsSetAside(Device& device, GLuint texture) : m_device(device), m_texture(texture) {
        device.bindings.texture(0, texture);
        GLint immutable = GL_FALSE; // Such a texture has all its levels.
        device.gl.GetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_IMMUTABLE_FORMAT, &immutable);
        if (immutable == GL_FALSE) device.gl.GetTexParameteriv(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, &m_hosts);
        set_filter(GL_NEAREST);
    }
    ~MipmapsSetAside() { set_filter(m_hosts); }
    MipmapsSetAside(const MipmapsSetAside&) = delete;
    MipmapsSetAside& operator=(const MipmapsSetAside&) = delete;

private:
    void set_filter(GLint filter) const {
        if (m_hosts == GL_NEAREST || m_hosts == GL_LINEAR) return;
        m_device.bindings.texture(0, m_texture);
        m_device.gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, filter);
    }

    Device& m_device;
    GLuint m_texture;
    GLint m_hosts = GL_NEAREST;
};

} // namespace

const TextureFormat& texture_format(PixelFormat format) {
    const auto index = static_cast<std::size_t>(format);
    require(index < k_formats.size(), index, " is not a PixelFormat");
    return k_formats[index];
}

const GlTarget& texture_target(TextureTarget target) {
    const auto index = static_cast<std::size_t>(target);
    require(index < k_targets.size(), index, " is not a TextureTarget");
    return k_targets[index];
}

glm::ivec4 Picture::info() const {
    return {size, (flipped ? 1 : 0) | (grey ? 2 : 0) | (encode_srgb ? 4 : 0), 0};
}

Texture Gpu::texture(glm::ivec2 size, PixelFormat format, int levels) {
    require_range(size.x, 1, limits().texture_side, "the width");
    require_range(size.y, 1, limits().texture_side, "the height");
    const TextureFormat& gl_format = texture_format(format);
    std::size_t bytes = 0;
    for (int level = 0; level < levels; ++level) {
        bytes += gl_format.gpu_bytes * static_cast<std::size_t>(std::max(size.x >> level, 1)) *
                 static_cast<std::size_t>(std::max(size.y >> level, 1));
    }
    m_device.check_budget(bytes);

    const GlTable& gl = m_device.gl;
    GLuint name = 0;
    gl.GenTextures(1, &name);
    Texture texture{{m_device, {ObjectKind::texture, name}, bytes}, size, format, levels};
    m_device.bindings.texture(0, name);
    gl.TexStorage2D(GL_TEXTURE_2D, levels, gl_format.internal, size.x, size.y);
    GLint width = 0;
    gl.GetTexLevelParameteriv(GL_TEXTURE_2D, 0, GL_TEXTURE_WIDTH, &width);
    if (width != size.x) refuse(StatusCode::out_of_memory, "the driver could not allocate a texture of ", size);
    // For a host that draws it.
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_LINEAR);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_S, GL_CLAMP_TO_EDGE);
    gl.TexParameteri(GL_TEXTURE_2D, GL_TEXTURE_WRAP_T, GL_CLAMP_TO_EDGE);
    return texture;
}

void Gpu::upload(const Texture& to, const ImagePlane& from, PassingBuffer* passing) {
    const TextureFormat& format = texture_format(to.format);
    m_device.conversions.expire();
    m_device.barrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
    m_device.bindings.texture(0, to.id());
    // GL counts the stride in pixels; rows at any other distance go one by one.
    const bool whole = from.row_bytes % format.host_bytes == 0;
    m_device.bindings.unpack_rows(whole ? static_cast<int>(from.row_bytes / format.host_bytes) : 0);
    if (whole && passing != nullptr && passing->has_room(m_device, from.pixels.size())) {
        return passing->pass(m_device, from.pixels.data(), from.pixels.size(), [&](const BufferView& range) {
            m_device.bindings.buffer(GL_PIXEL_UNPACK_BUFFER, range.id);
            m_device.gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, to.size.x, to.size.y, format.channels, format.type,
                                      reinterpret_cast<const void*>(range.offset));
        });
    }
    const int rows = whole ? to.size.y : 1;
    for (int y = 0; y < to.size.y; y += rows) {
        m_device.gl.TexSubImage2D(GL_TEXTURE_2D, 0, 0, y, to.size.x, rows, format.channels, format.type,
                                  &from.pixels[from.row_bytes * static_cast<std::size_t>(y)]);
    }
}

void Gpu::download(const Texture& from, int level, void* out) {
    const TextureFormat& format = texture_format(from.format);
    m_device.unordered |= GL_TEXTURE_UPDATE_BARRIER_BIT; // The host may have dispatched without us.
    m_device.barrier(GL_TEXTURE_UPDATE_BARRIER_BIT);
    m_device.bindings.texture(0, from.id());
    m_device.bindings.pack_rows();
    ++m_device.stats.waits;
    m_device.gl.GetTexImage(GL_TEXTURE_2D, level, format.channels, format.type, out);
    m_device.check_reset();
}

void Gpu::bind_texture(int unit, unsigned texture, Filter filter, TextureTarget target) {
    m_device.bindings.texture(static_cast<GLuint>(unit), texture, texture_target(target).name);
    m_device.bindings.sampler(static_cast<GLuint>(unit), sampler_for(m_device, filter));
}

void Gpu::bind_picture(int unit, int info_location, const Picture& picture) {
    bind_texture(unit, picture.texture, Filter::linear);
    uniform(info_location, picture.info());
}

void Gpu::bind_image(int unit, const Texture& texture, int level) {
    m_device.bindings.image(static_cast<GLuint>(unit), texture.id(), level, texture_format(texture.format).internal);
}

void Gpu::bind_image_words(int unit, const Texture& texture) {
    m_device.bindings.image(static_cast<GLuint>(unit), texture.id(), 0, GL_RGBA32UI);
}

void Gpu::with_image(int unit, const Picture& picture, Callback<> write) {
    if (picture.converted) {
        refuse(StatusCode::unsupported, "only a plain picture can be written: RGB in a GL_TEXTURE_2D, from texel "
                                        "(0, 0), with no turn, mirror or transfer");
    }
    if (!is_one_of(picture.gl_format, {GL_R8, GL_RG8, GL_RGBA8, GL_R16, GL_RG16, GL_RGBA16, GL_R16F, GL_RG16F,
                                       GL_RGBA16F, GL_R32F, GL_RG32F, GL_RGBA32F, GL_RGB10_A2, GL_R11F_G11F_B10F})) {
        refuse(StatusCode::unsupported, "a shader cannot write to texture ", picture.texture,
               "; it needs a sized format with 1, 2 or 4 channels that is not sRGB, such as GL_RGBA8");
    }
    m_device.conversions.expire();
    const MipmapsSetAside complete(m_device, picture.texture);
    m_device.bindings.image(static_cast<GLuint>(unit), picture.texture, picture.level, picture.gl_format);
    write();
}

} // namespace fn::gfx::detail
