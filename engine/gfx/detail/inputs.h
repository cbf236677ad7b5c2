// Checks on input from the host: words and records that start anywhere in a buffer, and optional masks.
#pragma once

#include "gfx/detail/gpu.h"

#include <algorithm>

namespace fn::gfx::detail {

/// A range that can be bound, and the index in it of the first word that was asked for.
struct Words {
    BufferView block;
    int first = 0;

    /// The index of the word that lies `offset` bytes after the first; -1 for none.
    [[nodiscard]] int at(std::optional<int> offset) const { return offset ? first + *offset / 4 : -1; }
};

/// Refuses `view` unless it exists, starts on a word and has `bytes` bytes that fit in a storage block.
inline Words inspect_words(Gpu& gpu, const BufferView& view, std::size_t bytes, std::string_view what) {
    gpu.inspect(view);
    require(view.offset % 4 == 0, "the offset of ", what, ", ", view.offset, ", is not a multiple of 4");
    require(bytes <= view.bytes, bytes, " bytes are needed for ", what, ", but the buffer has ", view.bytes);
    const std::size_t lead = view.offset % gpu.limits().storage_alignment;
    require_at_most(lead + bytes, gpu.limits().storage_block_bytes, text("the size in bytes of ", what));
    return {{view.id, view.offset - lead, lead + bytes}, static_cast<int>(lead / 4)};
}

/// Checks the fields of `count` records that lie `stride` bytes apart, and finds how much of a buffer they need.
class Records {
public:
    Records(const char* what, int count, int stride, int least_stride)
        : m_what(what), m_count(count), m_stride(stride) {
        require(stride >= least_stride && stride % 4 == 0, what, "' stride is ", stride,
                "; it must be a multiple of 4, and at least ", least_stride);
    }

    /// A field of every record, unless `offset` is empty.
    void add(const char* name, std::optional<int> offset, std::size_t bytes = 4) {
        reach(name, offset, m_count == 0 ? 0 : std::size_t{1} * (m_count - 1) * m_stride + bytes);
    }
    /// One word for all records.
    void add_once(const char* name, std::optional<int> offset) { reach(name, offset, 4); }

    Words inspect(Gpu& gpu, const BufferView& view) const { return inspect_words(gpu, view, m_bytes, m_what); }

private:
    void reach(const char* name, std::optional<int> offset, std::size_t bytes) {
        if (!offset) return;
        require(*offset >= 0 && *offset % 4 == 0, m_what, "' ", name, " is ", *offset,
                "; it must be a multiple of 4, and at least 0");
        if (bytes > 0) m_bytes = std::max(m_bytes, *offset + bytes);
    }

    const char* m_what;
    int m_count, m_stride;
    std::size_t m_bytes = 0;
};

/// Empty if there is no mask. Refuses one whose size is not that of the picture that it belongs to.
inline std::optional<Picture> inspect_mask(Gpu& gpu, const ImageView& view, glm::ivec2 size) {
    if (view.texture == 0) return {};
    const Picture mask = gpu.inspect(view);
    require(mask.size == size, "the mask is ", mask.size, ", but its picture is ", size);
    return mask;
}

} // namespace fn::gfx::detail
