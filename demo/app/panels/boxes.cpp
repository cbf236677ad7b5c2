#include "app/panels/boxes.h"

#include "tables/rows.h"

#include <glm/geometric.hpp>

#include <algorithm>
#include <cmath>

namespace fn::app {
namespace {

constexpr double k_trail_ms = 1500;

bool overlap(const Area& a, const Area& b) {
    return a.min.x < b.max.x && b.min.x < a.max.x && a.min.y < b.max.y && b.min.y < a.max.y;
}

Area tab_area(glm::vec2 corner, std::string_view text, const Area& visible) {
    const glm::vec2 size = text_size(text) + glm::vec2(px(8), px(2));
    const glm::vec2 top_left = glm::max(glm::min(corner - glm::vec2(0, size.y), visible.max - size), visible.min);
    return {top_left, top_left + size};
}

void draw_trail(const App& app, const gfx::Track& track) {
    std::vector<glm::vec2> points;
    for (const glm::vec2 centre : app.session.tracking().history().trail(app.session.frame(), track.id, k_trail_ms)) {
        const glm::vec2 point = app.viewport.to_window(centre);
        if (points.empty() || glm::distance(point, points.back()) >= px(4)) points.push_back(point);
    }
    for (std::size_t i = 1; i < points.size(); ++i) {
        const float opacity = 1 - 0.85F * static_cast<float>(i - 1) / static_cast<float>(points.size());
        ImGui::GetWindowDrawList()->AddLine(im(points[i - 1]), im(points[i]),
                                            colour::faded(colour::of_track(track.id), opacity), px(2));
    }
}

void draw_points(const App& app, const gfx::Track& track, const Area& visible) {
    const std::span<const glm::vec4> points = app.session.networks.landmarks.of(track.id);
    if (points.empty()) return;
    // Many points on a small box are drawn small, so that they do not hide what they lie on.
    const float apart = app.viewport.scale() * std::sqrt(track.box.w * track.box.h / static_cast<float>(points.size()));
    const float side = std::ceil(std::clamp(apart / 4, 1.0F, px(4)));
    for (const glm::vec2 point : points) {
        const glm::vec2 corner = glm::round(app.viewport.to_window(point) - side / 2);
        const Area dot{corner, corner + side};
        if (overlap(dot, visible)) fill(dot, colour::of_track(track.id));
    }
}

/// Gives the outer edge of what it drew.
Area draw_box(const App& app, const gfx::Track& track, const Area& visible) {
    const float dash = track.state == gfx::TrackState::lost ? px(5) : 0;
    const Area box = on_screen(app.viewport, track.box);
    draw_outline(box, px(2), colour::of_track(track.id), visible, dash);
    if (&track != app.session.views.selected()) return box.inset(-px(2));
    draw_outline(box.inset(-px(2)), px(1.5F), IM_COL32_WHITE, visible, dash);
    return box.inset(-px(2) - px(1.5F));
}

/// "#3 person 0.82" above the box or below it. Where that would cover another caption, just "#3".
void draw_caption(const App& app, const gfx::Track& track, const Area& box, const Area& visible,
                  std::vector<Area>& taken) {
    const bool lost = track.state == gfx::TrackState::lost;
    const ImU32 hue = colour::of_track(track.id);
    const std::string id = "#" + std::to_string(track.id),
                      name = app.session.networks.detector.file().label(track.class_id);
    const std::string whole = id + " " + (name.empty() ? "" : name + " ") +
                              (lost ? "lost" : tables::fixed(app.session.tracking().shown().label_score(track), 2));
    for (const std::string& text : {whole, id}) {
        for (const float bottom : {box.min.y, box.max.y + ImGui::GetTextLineHeight() + px(2)}) {
            const Area area = tab_area({box.min.x, bottom}, text, visible);
            if (std::ranges::any_of(taken, [&](const Area& other) { return overlap(area, other); })) continue;
            taken.push_back(area);
            return draw_tab({box.min.x, bottom}, text, lost ? colour::faded(colour::ground, 0.75F) : hue,
                            lost ? hue : colour::ground, visible);
        }
    }
}

} // namespace

Area on_screen(const Viewport& viewport, const gfx::Box& box) {
    return {glm::round(viewport.to_window({box.x, box.y})),
            glm::round(viewport.to_window({box.x + box.w, box.y + box.h}))};
}

void draw_outline(const Area& box, float thickness, ImU32 colour, const Area& visible, float dash) {
    Area rest = box.inset(-thickness);
    const Area sides[] = {rest.cut_top(thickness), rest.cut_bottom(thickness), rest.cut_left(thickness),
                          rest.cut_right(thickness)};
    for (const Area& side : sides) {
        Area seen{glm::max(side.min, visible.min), glm::min(side.max, visible.max)};
        if (seen.size().x <= 0 || seen.size().y <= 0) continue;
        const int axis = side.size().x > side.size().y ? 0 : 1;
        const float end = seen.max[axis];
        const float length = dash > 0 ? dash : seen.size()[axis];
        for (; seen.min[axis] < end; seen.min[axis] += 2 * length) {
            seen.max[axis] = std::min(seen.min[axis] + length, end);
            fill(seen, colour);
        }
    }
}

void draw_tab(glm::vec2 corner, std::string_view text, ImU32 ground, ImU32 ink, const Area& visible) {
    const Area area = tab_area(corner, text, visible);
    fill(area, ground);
    draw_text(area.centre(), text, ink, {0.5F, 0.5F});
}

void draw_boxes(const App& app, const Area& visible, bool roomy) {
    std::vector<const gfx::Track*> order; // the selected track first
    for (const gfx::Track& track : app.session.tracking().tracks()) {
        if (app.show_trails) draw_trail(app, track);
        draw_points(app, track, visible);
        if (overlap(on_screen(app.viewport, track.box), visible))
            order.insert(&track == app.session.views.selected() ? order.begin() : order.end(), &track);
    }
    std::vector<Area> edges(order.size()), taken;
    for (std::size_t i = order.size(); i-- > 0;) edges[i] = draw_box(app, *order[i], visible);
    for (std::size_t i = 0; i < order.size(); ++i)
        if (roomy || order[i] == app.session.views.selected()) draw_caption(app, *order[i], edges[i], visible, taken);
}

} // namespace fn::app
