// A BoxBuffer from the host, on its way to shaders/box_buffer.glsl.
#pragma once

#include "gfx/detail/gpu.h"
#include "gfx/gpu_boxes.h"

namespace fn::gfx::detail {

/// A BoxBuffer that has been checked. As constructed, it has no records.
struct BoxSource {
    BufferView block;
    glm::ivec4 list{0, -1, 0, -1};    ///< The room, the count's word, the stride and the state's word.
    glm::ivec4 fields{0, -1, -1, -1}; ///< The words of the box, the score, the class and the id.

    [[nodiscard]] int count() const { return list.x; }
    /// For the kernel in use. The numbers are its BOXES_BINDING and BOXES_LOCATION.
    void bind(Gpu& gpu, int binding, int location) const;
};

/// Refuses more than `most` records, and any field that is misaligned or does not lie inside the buffer.
BoxSource inspect_boxes(Gpu& gpu, const BoxBuffer& boxes, int most);

} // namespace fn::gfx::detail
