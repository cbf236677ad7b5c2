// The textures in which a context keeps converted pictures.
//
// A conversion counts for one public call only: between calls the host may write its texture, and GL does not tell. The
// textures stay, so that later calls allocate nothing, and any that is large enough will do, so that a viewport may
// change its size.
#pragma once

#include "gfx/detail/resource.h"

#include <list>

namespace fn::gfx::detail {

class Gpu;

class Conversions {
public:
    struct Slot {
        Texture texture;
        std::optional<ImageView> holds = {};
        bool taken = false; ///< By this call, which may still read it.
    };

    void begin_call();
    /// For whatever writes a texture that a view could name.
    void expire();
    /// The slot that holds `view`, or else a free one that could.
    Slot& take(Gpu& gpu, const ImageView& view, glm::ivec2 size, PixelFormat format);

private:
    std::list<Slot> m_slots; ///< The last one taken comes first.
};

} // namespace fn::gfx::detail
