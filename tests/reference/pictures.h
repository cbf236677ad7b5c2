// YUV, turns, HLG and PQ from their definitions, in double precision.
#pragma once

#include "gfx/gpu_image.h"

#include <array>
#include <vector>

namespace reference {

template <class T>
struct Grid {
    glm::ivec2 size{0};
    std::vector<T> values = std::vector<T>(static_cast<std::size_t>(size.x) * size.y);

    T& at(int x, int y) { return values[y * size.x + x]; }
    [[nodiscard]] const T& at(int x, int y) const { return values[y * size.x + x]; }
};

using Colour = std::array<double, 3>;

/// Y, U and V, each at its own size, however they are laid out in memory.
struct YuvSamples {
    fn::gfx::YuvFormat format;
    std::array<Grid<int>, 3> planes;

    /// All zero.
    YuvSamples(glm::ivec2 size, const fn::gfx::YuvFormat& yuv);

    [[nodiscard]] glm::ivec2 size() const { return planes[0].size; }
    /// How many pixels share a chroma sample.
    [[nodiscard]] glm::ivec2 step() const;
    /// The top level of its RGB.
    [[nodiscard]] int white() const { return format.bits == 8 ? 255 : 65535; }

    /// R, G and B of `part` in levels, held to their range but not rounded. The gains are those of the standards,
    /// or `as_defined` those that docs/pictures.md gives.
    [[nodiscard]] Grid<Colour> rgb(const fn::gfx::Rect& part, bool as_defined) const;
    /// The bytes of each plane of the layout, in packed rows.
    [[nodiscard]] std::vector<Grid<std::byte>> laid_out() const;
};

/// What a view with this origin, turn and mirror makes of stored rows.
Grid<Colour> upright(Grid<Colour> stored, const fn::gfx::ImageView& view);

/// An HLG or PQ signal as ordinary video; both are from 0 to 1.
Colour ordinary_range(const Colour& signal, fn::gfx::Transfer transfer);

/// The HLG or PQ signal that shows ordinary video with its white at 203 nits.
Colour hdr_signal(const Colour& ordinary, fn::gfx::Transfer transfer);

} // namespace reference
