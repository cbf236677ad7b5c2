// Boxes that are on the GPU. A detector, a tracker and a matcher give them; histograms, association and crops take
// them.
#pragma once

#include "gfx/geometry.h"
#include "gfx/gpu_ssbo.h"

#include <optional>

namespace fn::gfx {

/// Borrows `count` records that lie `stride` bytes apart in a buffer, the library's or the host's. It says where their
/// fields are and copies nothing, so one value serves every frame for as long as the buffer lives.
///
/// Each offset is in bytes from the start of `buffer` to that field of the first record. Offsets and the stride are
/// multiples of 4. After writing records in a shader of your own, issue `GL_SHADER_STORAGE_BARRIER_BIT`.
struct BoxBuffer {
    BufferView buffer;
    int count = 0;
    int stride = sizeof(Box);
    int offset = 0; ///< Of the floats x, y, w and h.

    /// Of one `uint` that counts the records in use, from the first. Whatever the others hold is never used.
    std::optional<int> count_offset = {};
    std::optional<int> score_offset = {}; ///< Of a float; higher is better. Without it every score is 1.
    std::optional<int> class_offset = {}; ///< Of an `int`. Without it every class is 0.
    std::optional<int> id_offset = {};    ///< Of a `uint` that names the object. Without it every id is 0.
    /// Of a `uint`, for lists with gaps: a record is in use only where it is 1.
    std::optional<int> state_offset = {};
};

} // namespace fn::gfx
