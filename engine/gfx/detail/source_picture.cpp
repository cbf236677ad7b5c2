// Asks GL about the textures of an ImageView, and refuses those that do not fit what the view says.
#include "gfx/detail/source_picture.h"

#include "gfx/detail/device.h"
#include "gfx/detail/texture_format.h"
#include "gfx/detail/yuv.h"

namespace fn::gfx::detail {

namespace {

/// In a compatibility context, which is what `wglCreateContext` makes, Mesa takes the question for an error.
bool tells_texture_target(const Device& device) {
    return device.gl.GetTextureParameteriv != nullptr &&
           (device.info.version.find("Mesa") == std::string::npos ||
            (device.integer(GL_CONTEXT_PROFILE_MASK) & GL_CONTEXT_CORE_PROFILE_BIT) != 0);
}

/// One of the host's textures, bound to unit 0 while questions are asked.
class HostTexture {
public:
    HostTexture(Device& device, GLuint texture, const GlTarget& target) : m_gl(device.gl), m_target(target.name) {
        require(m_gl.IsTexture(texture) == GL_TRUE, texture, " is not the name of a texture in this context");
        // Otherwise only a failed bind shows that it has another target.
        auto own = static_cast<GLint>(m_target);
        if (tells_texture_target(device)) m_gl.GetTextureParameteriv(texture, GL_TEXTURE_TARGET, &own);
        if (static_cast<GLenum>(own) == m_target) device.bindings.texture(0, texture, m_target);
        if (static_cast<GLuint>(device.integer(binding_query(m_target))) != texture) {
            refuse(StatusCode::unsupported, "texture ", texture, " is not a ", target.text,
                   "; set the view's target for a rectangle or an array, and copy a multisample or cube texture");
        }
        m_gl.GetTexParameteriv(m_target, GL_TEXTURE_BASE_LEVEL, &m_level);
        require(m_level < 15 && parameter(GL_TEXTURE_WIDTH) > 0 && parameter(GL_TEXTURE_HEIGHT) > 0, "texture ",
                texture, " has no picture at its base level, ", m_level);
    }

    [[nodiscard]] int level() const { return m_level; }

    [[nodiscard]] GLint parameter(GLenum name) const {
        GLint value = 0;
        m_gl.GetTexLevelParameteriv(m_target, m_level, name, &value);
        return value;
    }

    [[nodiscard]] bool is_srgb(GLenum format) const {
        if (is_one_of(format, {GL_SRGB, GL_SRGB8, GL_SRGB_ALPHA, GL_SRGB8_ALPHA8})) return true;
        if (parameter(GL_TEXTURE_COMPRESSED) == GL_FALSE) return false;
        GLint encoding = GL_LINEAR;
        m_gl.GetInternalformativ(m_target, format, GL_COLOR_ENCODING, 1, &encoding);
        return encoding == GL_SRGB;
    }

private:
    const GlTable& m_gl;
    GLenum m_target;
    GLint m_level = 0;
};

void require_plane_format(const HostTexture& host, const Picture& picture, const YuvFormat& yuv, int plane) {
    int channels = 1;
    for (const GLenum size : {GL_TEXTURE_GREEN_SIZE, GL_TEXTURE_BLUE_SIZE, GL_TEXTURE_ALPHA_SIZE})
        channels += host.parameter(size) > 0 ? 1 : 0;
    const int bits = yuv.bits == 8 ? 8 : 16, wanted = plane_channels(yuv, plane);
    require(picture.levels() == (1 << bits) - 1 && !picture.encode_srgb && channels == wanted, "plane ", plane,
            " is texture ", picture.texture, ", but this YUV format needs one of GL_",
            std::string_view("RGBA").substr(0, wanted), bits);
}

Picture measure_plane(Device& device, const ImageView& view, int plane) {
    const GLuint texture = plane == 0 ? view.texture : view.chroma_textures[plane - 1];
    require(plane == 0 || texture != 0, "the YUV layout has a plane ", plane, ", but chroma_textures does not");
    const HostTexture host(device, texture, texture_target(view.target));
    Picture picture{.texture = texture,
                    .size = {host.parameter(GL_TEXTURE_WIDTH), host.parameter(GL_TEXTURE_HEIGHT)},
                    .flipped = view.origin == Origin::bottom_left,
                    .grey = host.parameter(GL_TEXTURE_GREEN_SIZE) == 0,
                    .gl_format = static_cast<GLenum>(host.parameter(GL_TEXTURE_INTERNAL_FORMAT)),
                    .level = host.level()};
    const int layers = view.target == TextureTarget::array ? host.parameter(GL_TEXTURE_DEPTH) : 1;
    require(view.layer >= 0 && view.layer < layers, "texture ", texture, " has no layer ", view.layer);

    const auto type = static_cast<GLenum>(host.parameter(GL_TEXTURE_RED_TYPE));
    if (!is_one_of(type, {GL_UNSIGNED_NORMALIZED, GL_SIGNED_NORMALIZED, GL_FLOAT})) {
        refuse(StatusCode::unsupported, "texture ", texture, " has ",
               type == GL_NONE ? "a format with no red channel" : "an integer format",
               "; a normalised or floating-point colour format is needed");
    }
    const bool srgb = host.is_srgb(picture.gl_format);
    picture.encode_srgb = srgb && view.light == Light::encoded;
    if (type == GL_UNSIGNED_NORMALIZED && srgb == picture.encode_srgb) {
        const GLint bits = host.parameter(GL_TEXTURE_RED_SIZE);
        picture.depth = bits == 8 ? Picture::Depth::unorm8 : bits == 16 ? Picture::Depth::unorm16 : picture.depth;
    }
    if (view.yuv) require_plane_format(host, picture, *view.yuv, plane);
    return picture;
}

Rect checked_part(const std::optional<Rect>& wanted, glm::ivec2 size) {
    const Rect part = wanted.value_or(Rect{0, 0, size.x, size.y});
    require(part.x >= 0 && part.y >= 0 && part.w >= 1 && part.h >= 1 && part.w <= size.x - part.x &&
                part.h <= size.y - part.y,
            "the part of ", glm::ivec2(part.w, part.h), " at (", part.x, ", ", part.y,
            ") is empty or leaves the texture of ", size);
    require_at_most(std::max(part.w, part.h), k_max_image_side, "the picture's longer side");
    return part;
}

// A decoder may pad each plane by its own rule, so with a part a plane has only to cover it. Without one, any other
// size means that the view names the wrong subsampling.
void require_chroma_planes(Device& device, const ImageView& view, const YuvFormat& yuv, const Rect& part) {
    for (int plane = 1; plane < plane_count(yuv); ++plane) {
        const glm::ivec2 size = measure_plane(device, view, plane).size;
        const glm::ivec2 needed = plane_size(yuv, plane, {part.x + part.w, part.y + part.h});
        require(view.part ? size.x >= needed.x && size.y >= needed.y : size == needed, "plane ", plane, " is ", size,
                ", but this YUV format needs ", needed);
    }
}

} // namespace

SourcePicture inspect_source(Gpu& gpu, const ImageView& view) {
    if (view.owner != nullptr && view.owner != &gpu.device())
        refuse(StatusCode::wrong_context, "the picture belongs to another context");
    require_enum(view.turn, Turn::left, "Turn");
    require_enum(view.transfer, Transfer::pq, "Transfer");
    if (view.yuv) require_yuv(*view.yuv);
    const int planes = view.yuv ? plane_count(*view.yuv) : 1;
    for (int plane = planes; plane < 3; ++plane) {
        require(view.chroma_textures[plane - 1] == 0, "chroma_textures has a plane ", plane,
                view.yuv ? ", but the YUV layout does not" : ", but the view has no YUV format");
    }

    SourcePicture source{view, measure_plane(gpu.device(), view, 0)};
    const int pixels_in_texel = view.yuv && planes == 1 ? 2 : 1;
    source.part = checked_part(view.part, source.stored.size * glm::ivec2(pixels_in_texel, 1));
    if (view.yuv) require_chroma_planes(gpu.device(), view, *view.yuv, source.part);
    return source;
}

} // namespace fn::gfx::detail
