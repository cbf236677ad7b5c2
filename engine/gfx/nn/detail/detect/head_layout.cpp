#include "gfx/nn/detail/detect/head_layout.h"

#include "gfx/detail/error.h"
#include "gfx/nn/detail/detect/output_table.h"
#include "gfx/nn/detail/detect/suppression.h"

#include <cmath>

namespace fn::gfx::detail {

namespace {

constexpr std::size_t k_max_head_levels = 8;
constexpr int k_max_box_points = 1024, k_max_mask_maps = 256;

const Shape& head_output(const Graph& graph, int output, std::string_view name) {
    require(output >= 0 && std::cmp_less(output, graph.own_outputs()), "the head's ", name, " is in output ", output,
            ", but the model has ", graph.own_outputs());
    return graph.outputs[output].shape;
}

class FieldPlacer {
public:
    FieldPlacer(const DetectorHeadDesc& head, const Graph& graph, std::span<const std::size_t> starts)
        : m_head(head), m_graph(graph), m_starts(starts) {
        require_range(std::ssize(head.box.outputs), 1, k_max_head_levels, "the number of outputs of the head's box");
        for (const int output : head.box.outputs) {
            m_rows.push_back(table(output, "box").rows);
            require_at_most(std::int64_t{rows} + m_rows.back(), Suppression::k_max_candidates,
                            "the number of boxes that the model proposes");
            level_starts += text(rows > 0 ? ", " : "", rows);
            rows += m_rows.back();
        }
    }

    /// For each level, GLSL's ivec3 of the first value's place and the steps to the next row and the next column.
    std::string place(const HeadField& field, int columns, std::string_view name) const {
        require(field.outputs.size() == m_rows.size(), "the head's ", name, " is in ", field.outputs.size(),
                " outputs and its box in ", m_rows.size());
        std::string all;
        for (std::size_t level = 0; level < m_rows.size(); ++level) {
            const int output = field.outputs[level];
            const OutputTable t = table(output, name);
            require(t.rows == m_rows[level], "the head's ", name, " has ", t.rows, " rows in output ", output,
                    ", and its box has ", m_rows[level]);
            require(field.column >= 0 && field.column <= t.columns - columns, "the head's ", name, " takes ", columns,
                    " columns from column ", field.column, ", but output ", output, " has ", t.columns);
            all += text(level > 0 ? ", " : "", "ivec3(", m_starts[output] + t.index(0, field.column), ", ",
                        t.row_step(), ", ", t.column_step(), ")");
        }
        return all;
    }

    int rows = 0;
    std::string level_starts;

private:
    OutputTable table(int output, std::string_view name) const {
        const Shape& shape = head_output(m_graph, output, name);
        const auto found = OutputTable::of(shape, m_head.columns_first);
        if (!found)
            refuse(StatusCode::invalid_argument, "the head's ", name, " is in an output of ", describe(shape),
                   ", which is not ", m_head.columns_first ? "[1, columns, rows...]" : "[rows..., columns]");
        return *found;
    }

    const DetectorHeadDesc& m_head;
    const Graph& m_graph;
    std::span<const std::size_t> m_starts;
    std::vector<int> m_rows;
};

void check_head_values(const DetectorHeadDesc& head, int rows) {
    require(head.input.crop == Rect{} && head.input.item == 0, "the head's input has a crop or an item");
    require_enum(head.coding, BoxCoding::squashed, "BoxCoding");
    const bool anchored = head.coding >= BoxCoding::log_size;
    require(std::ssize(head.anchors) == (anchored ? rows : 0), "the head has ", head.anchors.size(),
            " anchors, and its coding needs ", anchored ? rows : 0);
    require(!anchored || !head.normalised, "the head is normalised and has anchors, which are in pixels");
    require_range(head.classes, head.class_id.outputs.empty() ? 1 : 0, k_max_detector_classes, "the number of classes");
    require(head.labels.empty() || std::ssize(head.labels) == head.classes, "the head has ", head.labels.size(),
            " labels for ", head.classes, " classes");
    for (const float value : {head.centre_gain, head.size_gain, head.object_power, head.class_power})
        require(value > 0 && std::isfinite(value), "a gain or a power of the head is ", value, "; it must be positive");
}

} // namespace

HeadLayout lay_out_head(const DetectorHeadDesc& head, const Graph& graph, std::span<const std::size_t> starts) {
    const std::optional<glm::ivec2> size = detector_input_size(graph);
    if (!size) refuse(StatusCode::unsupported, "a detector's model takes one input, of [1, 3, H, W]");
    const FieldPlacer placer(head, graph, starts);
    check_head_values(head, placer.rows);
    const bool numbered = !head.class_id.outputs.empty();
    HeadLayout layout{.input_size = *size,
                      .rows = placer.rows,
                      .defines = {{"INPUT_W", size->x},
                                  {"INPUT_H", size->y},
                                  {"ROWS", placer.rows},
                                  {"LEVELS", head.box.outputs.size()},
                                  {"LEVEL_STARTS", placer.level_starts},
                                  {"CLASSES", head.classes > 0 ? head.classes : k_max_detector_classes},
                                  {"CODING", head.coding},
                                  {"NORMALISED", head.normalised},
                                  {"LOGITS", head.logits},
                                  {"CENTRE_GAIN", head.centre_gain},
                                  {"SIZE_GAIN", head.size_gain},
                                  {"OBJECT_POWER", head.object_power},
                                  {"CLASS_POWER", head.class_power},
                                  {"BOX", placer.place(head.box, 4, "box")},
                                  {"SCORES", placer.place(head.scores, numbered ? 1 : head.classes, "scores")}}};
    Defines& defines = layout.defines;
    if (numbered) defines.emplace_back("CLASS_ID", placer.place(head.class_id, 1, "class_id"));
    if (!head.object.outputs.empty()) defines.emplace_back("OBJECT", placer.place(head.object, 1, "object"));
    if (graph.overflow_output) defines.emplace_back("OVERFLOW", starts[*graph.overflow_output]);
    if (!head.points.outputs.empty() || head.point_count != 0) {
        require_range(head.point_count, 1, k_max_box_points, "point_count");
        require_range(head.point_values, 2, 3, "point_values");
        layout.points = head.point_count;
        defines.insert(defines.end(),
                       {{"POINT", placer.place(head.points, layout.points * head.point_values, "points")},
                        {"POINTS", layout.points},
                        {"POINT_VALUES", head.point_values}});
    }
    if (!head.mask_weights.outputs.empty() || head.prototypes >= 0) {
        const Shape& maps = head_output(graph, head.prototypes, "prototypes");
        require(maps.size() == 4 && maps[0] == 1 && product(maps) > 0, "the head's prototypes are ", describe(maps),
                ", not [1, maps, h, w]");
        require_at_most(maps[1], k_max_mask_maps, "the number of prototypes");
        layout.maps = static_cast<int>(maps[1]);
        defines.insert(defines.end(), {{"MASK_WEIGHTS", placer.place(head.mask_weights, layout.maps, "mask_weights")},
                                       {"PROTOTYPES", starts[head.prototypes]},
                                       {"MAPS", layout.maps},
                                       {"MAP_W", maps[3]},
                                       {"MAP_H", maps[2]}});
    }
    return layout;
}

std::optional<glm::ivec2> detector_input_size(const Graph& graph) {
    if (graph.inputs.size() != 1) return {};
    const Shape& shape = graph.inputs[0].shape;
    if (shape.size() != 4 || shape[0] != 1 || shape[1] != 3) return {};
    return glm::ivec2(shape[3], shape[2]);
}

} // namespace fn::gfx::detail
