// An output of a detector, seen as a table with a row for each box that it proposes.
#pragma once

#include "gfx/nn/detail/graph/graph_data.h"

#include <optional>

namespace fn::gfx::detail {

struct OutputTable {
    int rows = 0, columns = 0;
    bool columns_first = false;

    /// Nothing unless `shape` is [1, columns, rows...] or [rows..., columns], as asked.
    static std::optional<OutputTable> of(const Shape& shape, bool columns_first) {
        const int rank = static_cast<int>(shape.size());
        if (rank < (columns_first ? 3 : 2) || (columns_first && shape[0] != 1) || product(shape) == 0) return {};
        const std::int64_t columns = shape[columns_first ? 1 : rank - 1];
        return OutputTable{static_cast<int>(product(shape) / columns), static_cast<int>(columns), columns_first};
    }

    [[nodiscard]] int row_step() const { return columns_first ? 1 : columns; }
    [[nodiscard]] int column_step() const { return columns_first ? rows : 1; }
    [[nodiscard]] int index(int row, int column) const { return row * row_step() + column * column_step(); }
};

} // namespace fn::gfx::detail
