// A picture as the host stores it: checked and measured, and where need be converted to what image.glsl reads.
#pragma once

#include "gfx/detail/gpu.h"

namespace fn::gfx::detail {

struct SourcePicture {
    ImageView view;
    Picture stored; ///< The whole of `view.texture`.
    Rect part;      ///< In pixels from texel (0, 0).

    /// Once turned.
    [[nodiscard]] glm::ivec2 size() const {
        return transposed() ? glm::ivec2(part.h, part.w) : glm::ivec2(part.w, part.h);
    }
    [[nodiscard]] bool transposed() const { return view.turn == Turn::right || view.turn == Turn::left; }
};

/// Refuses a view that cannot be read.
SourcePicture inspect_source(Gpu& gpu, const ImageView& view);

/// Writes the picture upright, as RGB, to the first texels of `to`. Leaves the barrier after it to the caller.
void convert_source(Gpu& gpu, const SourcePicture& source, const Texture& to);

} // namespace fn::gfx::detail
