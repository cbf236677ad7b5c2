#include "gfx/nn/detail/detect/detector_head.h"

namespace fn::gfx::detail {

namespace {

/// The Tables of head.glsl start with a bit for each class, which is set if it is left out.
using ClassBits = std::array<std::uint32_t, k_max_detector_classes / 32>;

constexpr int k_points_group = 64, k_masks_group_side = 8;
/// A pixel of masks.comp may lie in every box, and llvmpipe silently stops its loops at 65,535 turns.
constexpr int k_max_mask_turns = 60000;

} // namespace

DetectorHead::DetectorHead(Gpu& gpu, const DetectorHeadDesc& desc, const Graph& graph, const BufferView& buffer,
                           std::span<const BufferView> outputs, int max_detections)
    : m_classes(desc.classes > 0 ? desc.classes : k_max_detector_classes), m_outputs(buffer) {
    std::vector<std::size_t> starts;
    for (const BufferView& output : outputs) starts.push_back((output.offset - buffer.offset) / sizeof(float));
    m_layout = lay_out_head(desc, graph, starts);
    require_range(max_detections, 1, k_max_detections, "max_detections");
    require_at_most(max_detections, k_max_mask_turns / (m_layout.maps + 3 + std::ssize(desc.box.outputs)),
                    text("for masks of ", m_layout.maps, " prototypes, max_detections"));
    m_suppression =
        Suppression(gpu, m_layout.rows, max_detections, sizeof(glm::vec4) * m_layout.points * max_detections);

    const auto kernel = [&](const char* file, int group) {
        Defines defines = m_layout.defines;
        defines.insert(defines.end(), {{"GROUP", group}, {"CLASS_WORDS", ClassBits().size()}});
        return gpu.kernel(file, defines);
    };
    m_decode = kernel("nn/detectors/decode.comp", Suppression::k_append_group);
    if (m_layout.points > 0) m_points = kernel("nn/detectors/points.comp", k_points_group);
    if (m_layout.maps > 0) m_masks = kernel("nn/detectors/masks.comp", k_masks_group_side);

    // GL wants room for one element of an unsized array.
    const std::size_t anchor_bytes = sizeof(HeadAnchor) * desc.anchors.size();
    m_tables = gpu.buffer(sizeof(ClassBits) + std::max(anchor_bytes, sizeof(HeadAnchor)));
    if (anchor_bytes > 0) gpu.upload(m_tables.part(sizeof(ClassBits), anchor_bytes), desc.anchors.data());
}

void DetectorHead::set_classes(Gpu& gpu, std::span<const int> classes) const {
    ClassBits left_out;
    left_out.fill(classes.empty() ? 0 : ~0U);
    for (const int id : classes) {
        require(id >= 0 && id < m_classes, "there is no class ", id, "; they go from 0 to ", m_classes - 1);
        left_out[id / 32] &= ~(1U << id % 32);
    }
    gpu.upload(m_tables.part(0, sizeof left_out), left_out.data());
}

void DetectorHead::run(Gpu& gpu, const SuppressionRule& rule, const Rect& filled, glm::ivec2 picture_size) {
    m_picture_size = picture_size;
    m_to_picture = {glm::vec2(filled.x, filled.y), m_picture_size / glm::vec2(filled.w, filled.h)};
    gpu.use(m_decode);
    gpu.bind(0, m_outputs);
    gpu.bind(2, m_tables);
    m_suppression.append(gpu, rule, m_layout.rows);
    m_suppression.run(gpu, rule, m_to_picture);
    if (m_layout.points > 0) {
        gpu.barrier();
        bind_for_kept(gpu, m_points);
        gpu.bind(4, m_suppression.attached());
        gpu.dispatch(ceil_div(m_layout.points * m_suppression.max_detections(), k_points_group));
    }
    gpu.publish();
}

void DetectorHead::draw_masks(Gpu& gpu, const Picture& target, const DetectorMasksDesc& desc) const {
    require(m_layout.maps > 0, "the model gives no masks");
    require_range(desc.first, 0, k_max_detections - 1, "first");
    require_range(desc.count, 0, k_max_detections, "count");
    const glm::ivec2 tiles = desc.tiles;
    require(tiles == glm::ivec2(0) ||
                (tiles.x > 0 && tiles.y > 0 && target.size.x % tiles.x == 0 && target.size.y % tiles.y == 0),
            "a texture of ", target.size, " does not divide into ", tiles, " tiles");
    bind_for_kept(gpu, m_masks);
    gpu.uniform(1, target.info());
    gpu.uniform(2, glm::ivec4(desc.first, desc.count, tiles));
    gpu.uniform(3, m_picture_size);
    gpu.with_image(0, target, [&] {
        gpu.dispatch(ceil_div(target.size.x, k_masks_group_side), ceil_div(target.size.y, k_masks_group_side));
    });
    gpu.publish();
}

void DetectorHead::bind_for_kept(Gpu& gpu, Kernel kernel) const {
    gpu.use(kernel);
    gpu.bind(0, m_outputs);
    gpu.bind(1, m_suppression.detections());
    gpu.bind(2, m_tables);
    gpu.bind(3, m_suppression.sources());
    gpu.uniform(0, m_to_picture);
}

} // namespace fn::gfx::detail
