#include "c/detail/views.h"

namespace fn::gfx::c {

namespace {

struct OptionalOffset {
    std::uint32_t bit;
    std::int32_t fngfx_boxes::*in_c;
    std::optional<int> BoxBuffer::*in_cpp;
};

constexpr OptionalOffset k_optional_offsets[] = {
    {FNGFX_HAS_COUNT, &fngfx_boxes::count_offset, &BoxBuffer::count_offset},
    {FNGFX_HAS_SCORE, &fngfx_boxes::score_offset, &BoxBuffer::score_offset},
    {FNGFX_HAS_CLASS, &fngfx_boxes::class_offset, &BoxBuffer::class_offset},
    {FNGFX_HAS_ID, &fngfx_boxes::id_offset, &BoxBuffer::id_offset},
    {FNGFX_HAS_STATE, &fngfx_boxes::state_offset, &BoxBuffer::state_offset},
};

} // namespace

std::optional<YuvFormat> from_c(const fngfx_yuv& yuv) {
    using enum YuvLayout;
    const auto layout = choose<std::optional<YuvLayout>>(yuv.layout, "yuv.layout", {{}, y_uv, y_vu, y_u_v, yuyv, uyvy});
    if (!layout) return {};
    return YuvFormat{
        .layout = *layout,
        .chroma = choose(yuv.chroma, "yuv.chroma", {Chroma::c420, Chroma::c422, Chroma::c444}),
        .bits = yuv.bits != 0 ? yuv.bits : 8,
        .matrix = choose(yuv.matrix, "yuv.matrix", {YuvMatrix::bt709, YuvMatrix::bt601, YuvMatrix::bt2020}),
        .full_range = flag(yuv.full_range, "yuv.full_range"),
        .siting = choose(yuv.siting, "yuv.siting", {ChromaSiting::left, ChromaSiting::centre, ChromaSiting::top_left}),
    };
}

Transfer transfer_from_c(std::int32_t transfer) {
    return choose(transfer, "transfer", {Transfer::ordinary, Transfer::hlg, Transfer::pq});
}

ImageView read_picture(const fngfx_picture* picture, const char* name) {
    const fngfx_picture in = read_struct(picture, name);
    ImageView view{.texture = in.texture,
                   .transfer = transfer_from_c(in.transfer),
                   .yuv = from_c(in.yuv),
                   .chroma_textures = {in.chroma_textures[0], in.chroma_textures[1]}};
    if (in.image != 0) {
        require(view == ImageView{}, name,
                " names an image, so its texture, chroma_textures, yuv and transfer must be 0");
        view = find<Holder<GpuImage>>(in.image)->value;
    }
    view.origin = choose(in.origin, "origin", {Origin::top_left, Origin::bottom_left});
    view.light = choose(in.light, "light", {Light::encoded, Light::linear});
    if (from_c(in.part) != Rect{}) view.part = from_c(in.part);
    view.turn = choose(in.turn, "turn", {Turn::none, Turn::right, Turn::half, Turn::left});
    view.mirrored = flag(in.mirrored, "mirrored");
    view.target =
        choose(in.target, "target", {TextureTarget::texture_2d, TextureTarget::rectangle, TextureTarget::array});
    view.layer = in.layer;
    return view;
}

ImageView optional_picture(const fngfx_picture* picture, const char* name) {
    if (picture == nullptr) return {};
    const ImageView view = read_picture(picture, name);
    require(view.texture != 0, name, " has neither a texture nor an image; pass null for none");
    return view;
}

BoxBuffer read_boxes(const fngfx_boxes* boxes) {
    const fngfx_boxes in = read_struct(boxes, "boxes");
    BoxBuffer out{.buffer = from_c(in.buffer), .count = in.count, .stride = in.stride, .offset = in.offset};
    std::uint32_t unknown = in.has;
    for (const OptionalOffset& offset : k_optional_offsets) {
        if ((in.has & offset.bit) != 0) out.*offset.in_cpp = in.*offset.in_c;
        unknown &= ~offset.bit;
    }
    require(unknown == 0, "boxes.has is ", in.has, ", which is no sum of FNGFX_HAS_ constants");
    return out;
}

fngfx_boxes to_c(const BoxBuffer& boxes) {
    fngfx_boxes out{.count = boxes.count, .buffer = to_c(boxes.buffer), .stride = boxes.stride, .offset = boxes.offset};
    for (const OptionalOffset& offset : k_optional_offsets) {
        if (boxes.*offset.in_cpp) out.has |= offset.bit;
        out.*offset.in_c = (boxes.*offset.in_cpp).value_or(0);
    }
    return out;
}

} // namespace fn::gfx::c

fngfx_status fngfx_buffer_read(const fngfx_buffer* buffer, void* bytes) {
    using namespace fn::gfx::c;
    return answer(__func__, [&] { pass_on(fn::gfx::buffer_readback(from_c(given(buffer, "buffer")), bytes)); });
}
