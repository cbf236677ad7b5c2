// The picture, and what the mouse does on it.
#include "app/panels/boxes.h"
#include "app/panels/panels.h"

#include <glm/geometric.hpp>
#include <glm/trigonometric.hpp>

#include <algorithm>
#include <cmath>

namespace fn::app {
namespace {

constexpr float k_wheel_zoom = 1.25F;

/// Draws a box, selects one, zooms or pans. The last item covers the panel.
void follow_mouse(App& app, glm::vec2 picture_size, const Area& visible) {
    const ImGuiIO& io = ImGui::GetIO();
    Viewport& viewport = app.viewport;
    if (!ImGui::IsMousePosValid()) return;
    const glm::vec2 mouse = vec(io.MousePos);
    if (ImGui::IsItemHovered() && io.MouseWheel != 0) viewport.zoom_by(std::pow(k_wheel_zoom, io.MouseWheel), mouse);
    if (ImGui::IsItemActivated() && ImGui::IsMouseDown(ImGuiMouseButton_Left))
        app.drag_start = viewport.to_picture(mouse);
    else if (ImGui::IsItemActive() && !ImGui::IsItemActivated() && !ImGui::IsMouseDown(ImGuiMouseButton_Left))
        viewport.pan_by(vec(io.MouseDelta));
    if (!app.drag_start) return;

    const glm::vec2 start = *app.drag_start, end = viewport.to_picture(mouse);
    const glm::vec2 low = glm::clamp(glm::round(glm::min(start, end)), glm::vec2(0), picture_size);
    const glm::vec2 size = glm::clamp(glm::round(glm::max(start, end)), glm::vec2(0), picture_size) - low;
    const gfx::Box box{low.x, low.y, size.x, size.y};
    const bool dragged = glm::distance(viewport.to_window(start), mouse) > px(4);
    if (!ImGui::IsMouseDown(ImGuiMouseButton_Left)) {
        app.drag_start.reset();
        if (dragged)
            app.session.pipeline.edit(AddBox{box});
        else
            app.select_at(start);
    } else if (dragged) {
        const Area area = on_screen(viewport, box);
        fill(area, colour::faded(IM_COL32_WHITE, 0.15F));
        draw_outline(area, px(1), IM_COL32_WHITE, visible);
        draw_tab(area.min - px(1), std::to_string(std::lround(size.x)) + " × " + std::to_string(std::lround(size.y)),
                 IM_COL32_WHITE, colour::ground, visible);
    }
}

/// How the background moved into this frame. Empty if it stood still, or if that is not known.
std::string camera_text(const gfx::CameraMotion& camera) {
    if (camera.cut != 0) return "Cut";
    // Less than this is within what noise gives a camera on a tripod.
    constexpr float k_least_pixels = 0.25F, k_least_percent = 0.1F, k_least_degrees = 0.1F;
    const float percent = 100 * (camera.zoom - 1), degrees = glm::degrees(camera.roll);
    if (glm::length(camera.shift) < k_least_pixels && std::abs(percent) < k_least_percent &&
        std::abs(degrees) < k_least_degrees)
        return {};
    return "Camera   " + signed_text(camera.shift.x) + ", " + signed_text(camera.shift.y) + " px   zoom " +
           signed_text(percent) + "%   roll " + signed_text(degrees) + "°";
}

void draw_badges(const App& app, const Area& visible) {
    const ImU32 shade = colour::faded(colour::ground, 0.75F);
    const Area inner = visible.inset(px(8));
    if (app.session.recording()) draw_tab(inner.min, "Recording", colour::error, colour::ground, inner);
    if (const std::uint32_t left_out = app.session.networks.landmarks.left_out(); left_out > 0)
        draw_tab(inner.at(1, 0), "No room for the points of " + std::to_string(left_out) + " more", shade,
                 colour::warning, inner);
    if (app.viewport.zoom() > 1)
        draw_tab(inner.max, std::to_string(std::lround(100 * app.viewport.scale())) + "%   F fits the picture", shade,
                 colour::text, inner);
    const Networks& networks = app.session.networks;
    const std::string camera = camera_text(app.session.tracking().history().camera(app.session.frame()));
    if (app.session.tracking().tracks().empty() && !app.drag_start && networks.detector.model().empty() &&
        !networks.effect.ready())
        draw_tab(inner.at(0, 1), "Drag a box around something to follow it", shade, colour::text, inner);
    else if (!camera.empty())
        draw_tab(inner.at(0, 1), camera, shade, colour::text, inner);
}

} // namespace

void draw_picture(App& app) {
    const Session& session = app.session;
    const Area area = remaining_area();
    ImGui::InvisibleButton("picture", im(area.size()),
                           ImGuiButtonFlags_MouseButtonLeft | ImGuiButtonFlags_MouseButtonRight |
                               ImGuiButtonFlags_MouseButtonMiddle);
    if (!session.has_picture()) {
        app.drag_start.reset();
        app.viewport.fit();
        return draw_placeholder(area, session.idle() ? "Drop a video here, or choose a source above"
                                                     : "Loading… The first run also compiles its shaders.");
    }

    const glm::vec2 size(session.frame().width, session.frame().height);
    app.viewport.place(area.min, area.size(), size);
    const Area whole = on_screen(app.viewport, {0, 0, size.x, size.y});
    const Area visible{glm::max(whole.min, area.min), glm::min(whole.max, area.max)};
    draw_texture(session.views.texture(), visible,
                 {(visible.min - whole.min) / whole.size(), (visible.max - whole.min) / whole.size()});

    const bool roomy = area.size().y > px(300);
    draw_shapes(app, visible);
    draw_boxes(app, visible, roomy);
    if (roomy) draw_badges(app, visible);
    follow_mouse(app, size, visible);
}

} // namespace fn::app
