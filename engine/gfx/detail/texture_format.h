// GL's names for a PixelFormat and a TextureTarget.
#pragma once

#include "gfx/detail/gl_table.h"
#include "gfx/gpu_image.h"

#include <algorithm>

namespace fn::gfx::detail {

struct TextureFormat {
    GLenum internal, channels, type;
    std::size_t host_bytes, gpu_bytes; ///< Of one pixel.
};

const TextureFormat& texture_format(PixelFormat format);

struct GlTarget {
    GLenum name;
    const char* text;
};

const GlTarget& texture_target(TextureTarget target);

inline bool is_one_of(GLenum value, std::initializer_list<GLenum> values) {
    return std::find(values.begin(), values.end(), value) != values.end();
}

} // namespace fn::gfx::detail
