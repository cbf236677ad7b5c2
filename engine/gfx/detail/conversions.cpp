// Kernels read plain RGB only. Any other picture goes through picture/convert.comp first, so that a new way of storing
// pictures costs them no code, no variant and no time.
#include "gfx/detail/conversions.h"

#include "gfx/detail/device.h"
#include "gfx/detail/source_picture.h"
#include "gfx/detail/texture_format.h"
#include "gfx/detail/yuv.h"

namespace fn::gfx::detail {

namespace {

constexpr glm::ivec2 k_convert_threads{16, 16};
constexpr int k_convert_tile = 32;
/// Bounds the memory of a host whose pictures keep changing shape. Streams of different sizes mostly share one.
constexpr std::size_t k_kept_conversions = 8;

bool covers(glm::ivec2 outer, glm::ivec2 inner) {
    return outer.x >= inner.x && outer.y >= inner.y;
}

bool is_plain(const SourcePicture& source) {
    const ImageView& view = source.view;
    return !view.yuv && view.transfer == Transfer::ordinary && view.target == TextureTarget::texture_2d &&
           view.turn == Turn::none && !view.mirrored && source.part.x == 0 && source.part.y == 0;
}

/// The format that keeps every value of the picture.
PixelFormat converted_format(const SourcePicture& source) {
    const Picture& stored = source.stored;
    if (stored.depth == Picture::Depth::unorm8) return PixelFormat::rgba8;
    if (stored.depth == Picture::Depth::unorm16 || source.view.transfer != Transfer::ordinary)
        return PixelFormat::rgba16;
    const bool halves = is_one_of(stored.gl_format, {GL_R16F, GL_RG16F, GL_RGB16F, GL_RGBA16F, GL_R11F_G11F_B10F});
    return halves ? PixelFormat::rgba16f : PixelFormat::rgba32f;
}

/// The `u_place` of convert.comp.
glm::ivec4 upright_place(const SourcePicture& source) {
    const Turn turn = source.view.turn;
    glm::bvec2 reversed(turn == Turn::right || turn == Turn::half, turn == Turn::half || turn == Turn::left);
    reversed.x = reversed.x != source.view.mirrored;
    bool& along_rows = source.transposed() ? reversed.x : reversed.y;
    along_rows = along_rows != source.stored.flipped;
    return {glm::ivec2(reversed) * (source.size() - 1), 1 - 2 * glm::ivec2(reversed)};
}

void bind_yuv(Gpu& gpu, const ImageView& view, const YuvFormat& yuv) {
    for (int plane = 1; plane < plane_count(yuv); ++plane)
        gpu.bind_texture(plane, view.chroma_textures[plane - 1], Filter::nearest, view.target);
    const YuvUniforms uniforms = yuv_uniforms(yuv);
    gpu.uniform(3, uniforms.weights);
    gpu.uniform(4, uniforms.codes);
    gpu.uniform(5, uniforms.chroma_gains);
    gpu.uniform(6, uniforms.luma_gain);
}

} // namespace

void convert_source(Gpu& gpu, const SourcePicture& source, const Texture& to) {
    const ImageView& view = source.view;
    const Rect& part = source.part;
    const YuvFormat yuv = view.yuv.value_or(YuvFormat{});
    const int format_flags = source.stored.info().z & ~Picture{.flipped = true}.info().z;
    gpu.use(
        gpu.kernel("picture/convert.comp", {{"THREADS_X", k_convert_threads.x},
                                            {"THREADS_Y", k_convert_threads.y},
                                            {"TILE", k_convert_tile},
                                            {"TARGET", view.target},
                                            {"TRANSFER", view.transfer},
                                            {"TRANSPOSE", source.transposed()},
                                            {"FORMAT_FLAGS", format_flags},
                                            {"PLANES", view.yuv ? plane_count(yuv) : 0},
                                            {"SWAPPED", yuv.layout == YuvLayout::y_vu || yuv.layout == YuvLayout::uyvy},
                                            {"DEEP", yuv.bits > 8},
                                            {"STEP_X", chroma_step(yuv).x},
                                            {"STEP_Y", chroma_step(yuv).y}}));
    gpu.bind_texture(0, view.texture, Filter::nearest, view.target);
    gpu.bind_image(0, to);
    gpu.uniform(0, glm::ivec4(part.x, part.y, part.w, part.h));
    gpu.uniform(1, upright_place(source));
    if (view.target == TextureTarget::array) gpu.uniform(2, view.layer);
    if (view.yuv) bind_yuv(gpu, view, yuv);

    gpu.barrier_images(); // Earlier kernels may still be reading `to`.
    gpu.dispatch(ceil_div(source.size().x, k_convert_tile), ceil_div(source.size().y, k_convert_tile));
}

Picture Gpu::inspect(const ImageView& view) {
    const SourcePicture source = inspect_source(*this, view);
    if (is_plain(source)) {
        Picture picture = source.stored;
        picture.size = source.size();
        return picture;
    }
    const PixelFormat format = converted_format(source);
    Conversions::Slot& slot = m_device.conversions.take(*this, view, source.size(), format);
    if (slot.holds != view) {
        convert_source(*this, source, slot.texture);
        barrier_images();
        slot.holds = view;
    }
    Picture picture{.texture = slot.texture.id(),
                    .size = source.size(),
                    .gl_format = texture_format(format).internal,
                    .converted = true};
    if (format == PixelFormat::rgba8) picture.depth = Picture::Depth::unorm8;
    if (format == PixelFormat::rgba16) picture.depth = Picture::Depth::unorm16;
    return picture;
}

void Conversions::begin_call() {
    expire();
    for (Slot& slot : m_slots) slot.taken = false;
}

void Conversions::expire() {
    for (Slot& slot : m_slots) slot.holds.reset();
}

Conversions::Slot& Conversions::take(Gpu& gpu, const ImageView& view, glm::ivec2 size, PixelFormat format) {
    const auto is_free = [&](const Slot& slot) { return !slot.taken && slot.texture.format == format; };
    // Taken slots come first, so one that holds the view is found before any that is free.
    const auto found = std::find_if(m_slots.begin(), m_slots.end(), [&](const Slot& slot) {
        return slot.holds == view || (is_free(slot) && covers(slot.texture.size, size));
    });
    if (found != m_slots.end()) {
        m_slots.splice(m_slots.begin(), m_slots, found);
    } else {
        Texture texture = gpu.texture(size, format);
        if (m_slots.size() >= k_kept_conversions && !m_slots.back().taken) m_slots.pop_back();
        m_slots.push_front({std::move(texture)});
    }
    m_slots.front().taken = true;
    return m_slots.front();
}

} // namespace fn::gfx::detail
