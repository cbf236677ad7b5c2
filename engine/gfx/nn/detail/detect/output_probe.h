// What a graph's last operators compute. Shapes cannot tell a logit from a chance, or a box that is decoded from one
// that is not. So the part of the graph that follows its last layers is evaluated on the CPU, for single elements of an
// output, with every value of those layers set to one level.
#pragma once

#include "gfx/nn/detail/detect/output_table.h"
#include "gfx/nn/graph.h"

#include <map>
#include <tuple>

namespace fn::gfx::detail {

class OutputProbe {
public:
    /// It borrows `graph`, of which `table` is output `output`.
    OutputProbe(const Graph& graph, int output, const OutputTable& table);

    /// NaN if it is not known.
    double at(int row, int column, double level);

    /// Whether the column stays from 0 to 1, whatever the layers give.
    bool is_chance(int column);
    /// Whether the data decides which values the column holds, as after TopK or NonMaxSuppression.
    bool is_picked(int column);

    /// What the four columns of a box, from column 0, have been through.
    struct BoxTraits {
        bool placed;      ///< Each row has had its own place added.
        bool in_pixels;   ///< The values are far larger than the layers'.
        bool in_shares;   ///< The places go from 0 to 1 across the input.
        bool centred;     ///< The third is a size: it does not follow the place.
        bool exponential; ///< The size grows as exp does.
        bool saturating;  ///< The size ends at four times its value at 0, as (2 sigmoid)^2 does.
    };
    BoxTraits box();

private:
    double evaluate(ValueId value, std::int64_t index, double level, int depth);
    double compute(const Node& node, std::int64_t index, double level, int depth);

    const GraphData& m_graph;
    std::int64_t m_first;
    OutputTable m_table;
    std::map<std::tuple<double, ValueId, std::int64_t>, double> m_known;
    bool m_met_choice = false;
};

} // namespace fn::gfx::detail
