// A detector's masks and points, on their tracks.
#include "app/panels/boxes.h"

namespace fn::app {
namespace {

constexpr float k_mask_opacity = 0.55F;
/// Below this a point is taken to be hidden.
constexpr float k_least_point_score = 0.5F;

/// COCO's points are the nose, and then left and right of the eyes, ears, shoulders, elbows, wrists, hips, knees and
/// ankles. No model says which of its points are joined, so 17 are taken for these.
constexpr std::size_t k_body_points = 17;
constexpr std::pair<int, int> k_limbs[] = {{0, 1},  {0, 2},  {1, 3},  {2, 4},   {5, 6},   {5, 7},   {6, 8},   {7, 9},
                                           {8, 10}, {5, 11}, {6, 12}, {11, 12}, {11, 13}, {12, 14}, {13, 15}, {14, 16}};

} // namespace

void draw_shapes(const App& app, const Area& visible) {
    const Shapes& shapes = app.session.networks.detector.shapes;
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.PushClipRect(im(visible.min), im(visible.max), true);
    for (const gfx::Track& track : app.session.tracking().tracks()) {
        const Shapes::Shape* shape = shapes.of(track.id);
        if (shape == nullptr || track.state != gfx::TrackState::tracked) continue;
        const Area box = on_screen(app.viewport, track.box);
        const ImU32 hue = colour::of_track(track.id);
        if (shape->tile >= 0) {
            // A little inside the tile, so that the filter takes nothing from its neighbours.
            const glm::vec2 tile = glm::ivec2(shape->tile % Shapes::k_tiles.x, shape->tile / Shapes::k_tiles.x);
            const Area part = Area{tile, tile + 1.0F}.inset(0.5F / Shapes::k_mask_side);
            const glm::vec2 tiles = Shapes::k_tiles;
            draw_texture(shapes.masks(), box, {part.min / tiles, part.max / tiles}, colour::faded(hue, k_mask_opacity));
        }
        const std::vector<glm::vec3>& points = shape->points;
        const auto seen = [&](std::size_t i) { return points[i].z >= k_least_point_score; };
        const auto place = [&](std::size_t i) { return im(box.at(points[i].x, points[i].y)); };
        if (points.size() == k_body_points)
            for (const auto& [from, to] : k_limbs)
                if (seen(from) && seen(to)) list.AddLine(place(from), place(to), hue, px(2));
        for (std::size_t i = 0; i < points.size(); ++i) {
            if (!seen(i)) continue;
            list.AddCircleFilled(place(i), px(3.5F), colour::ground);
            list.AddCircleFilled(place(i), px(2.5F), hue);
        }
    }
    list.PopClipRect();
}

} // namespace fn::app
