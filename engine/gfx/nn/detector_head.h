// What a detector needs to know besides its graph: how a picture becomes the input, and how the outputs become boxes.
// The families are presets of it. Nothing here makes a GL call or needs a context.
#pragma once

#include "gfx/nn/graph.h"
#include "gfx/nn/tensor.h"

#include <glm/vec2.hpp>

#include <string>
#include <string_view>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

inline constexpr int k_max_detector_classes = 1 << 14;

/// Where one kind of value lies. An output is a table with a row for each box that the model proposes.
struct HeadField {
    /// Their rows follow one another, as a pyramid's levels do; at most 8. Every field has the same numbers of rows.
    /// Empty if the model has no such value.
    std::vector<int> outputs = {};
    int column = 0; ///< The first.
};

/// What a row's box is relative to, in the input's pixels.
struct HeadAnchor {
    glm::vec2 origin{0};
    glm::vec2 unit{1};
};

/// What a box's four values (a, b, c, d) mean. The last three need anchors.
enum class BoxCoding : std::uint8_t {
    centre_size, ///< The centre is (a, b) and the size (c, d).
    corners,     ///< From (a, b) to (c, d).
    log_size,    ///< The centre is origin + (a, b) * unit * centre_gain, the size exp((c, d) * size_gain) * unit.
    distances,   ///< From origin - (a, b) * unit to origin + (c, d) * unit.
    squashed,    ///< The centre is origin + tanh(a, b) * unit, the size sigmoid(c, d) * the input's.
};

struct DetectorHeadDesc {
    std::string family = {};        ///< A name for people.
    TensorFromImageDesc input = {}; ///< With no crop.
    /// An output is [1, columns, rows...] if set, and otherwise [rows..., columns].
    bool columns_first = false;

    HeadField box = {};
    BoxCoding coding = BoxCoding::centre_size;
    bool normalised = false;              ///< With no anchors: positions go from 0 to 1 across the input.
    std::vector<HeadAnchor> anchors = {}; ///< One for each row, if the coding needs them.
    float centre_gain = 1, size_gain = 1;

    /// A column for each class, of which the best counts; or with `class_id`, one column.
    HeadField scores = {};
    HeadField class_id = {}; ///< The class as a number.
    int classes = 1;         ///< With `class_id` it may be 0, for not known.
    HeadField object = {};   ///< A further score, which the class's is multiplied by.
    bool logits = false;     ///< Both scores still need a sigmoid.
    float object_power = 1, class_power = 1;
    std::vector<std::string> labels = {}; ///< None, or a name for each class.

    /// Each point is x and y, which are decoded as a `centre_size` or `log_size` centre is, and perhaps a score.
    HeadField points = {};
    int point_count = 0;
    int point_values = 2; ///< 2, or 3 with the score.

    /// A box's mask is the sigmoid of a weighted sum of the maps of output `prototypes`, [1, maps, h, w], which span
    /// the input. `mask_weights` has a column for each map.
    HeadField mask_weights = {};
    int prototypes = -1;

    float min_score = 0.25f, nms_iou = 0.45f; ///< The defaults of DetectorDesc.
    /// The model gives each object once. Boxes are then suppressed only if DetectorDesc asks for it.
    bool unique = false;
};

/// The preset for `graph`. With no `family` it goes by the model's metadata and by what its last operators compute, and
/// where those leave a doubt it refuses and lists the candidates. With one, in any letter case, only the shapes must
/// fit.
FNGFX_EXPORT Result<DetectorHeadDesc> detector_head_for(const Graph& graph, std::string_view family = {});

/// The names that `family` can be, in lower case.
FNGFX_EXPORT std::vector<std::string> detector_families();

} // namespace fn::gfx

#pragma pop_macro("Status")
