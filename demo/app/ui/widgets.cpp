#include "app/ui/widgets.h"

#include "tables/rows.h"

#include <glad/gl.h>
#include <glm/common.hpp>
#include <glm/vec4.hpp>

#include <algorithm>

namespace fn::app {

Area Area::fit(glm::vec2 shape) const {
    const glm::vec2 half = shape * std::min(size().x / shape.x, size().y / shape.y) / 2.0F;
    return {glm::round(centre() - half), glm::round(centre() + half)};
}

bool Area::hovered() const {
    return ImGui::IsWindowHovered() && ImGui::IsMouseHoveringRect(im(min), im(max));
}

Area Area::cut_left(float width, float gap) {
    const Area strip{min, {min.x + std::round(width), max.y}};
    min.x = strip.max.x + gap;
    return strip;
}

Area Area::cut_right(float width, float gap) {
    const Area strip{{max.x - std::round(width), min.y}, max};
    max.x = strip.min.x - gap;
    return strip;
}

Area Area::cut_top(float height, float gap) {
    const Area strip{min, {max.x, min.y + std::round(height)}};
    min.y = strip.max.y + gap;
    return strip;
}

Area Area::cut_bottom(float height, float gap) {
    const Area strip{{min.x, max.y - std::round(height)}, max};
    max.y = strip.min.y - gap;
    return strip;
}

Area remaining_area() {
    const glm::vec2 corner = vec(ImGui::GetCursorScreenPos());
    return {corner, corner + glm::max(vec(ImGui::GetContentRegionAvail()), 1.0F)};
}

glm::vec2 text_size(std::string_view text) {
    if (text.empty()) return {0, ImGui::GetTextLineHeight()};
    return vec(ImGui::CalcTextSize(text.data(), text.data() + text.size()));
}

std::string signed_text(float value) {
    return (value < -0.05F ? "-" : "+") + tables::fixed(std::abs(value), 1);
}

std::string shortened(std::string_view text, float width) {
    text = text.substr(0, text.find('\n'));
    if (text.empty() || text_size(text).x <= width) return std::string(text);
    const char* end = text.data();
    const float room = std::max(width - text_size("…").x, 1.0F);
    ImGui::GetFont()->CalcTextSizeA(ImGui::GetFontSize(), room, 0, text.data(), text.data() + text.size(), &end);
    return std::string(text.data(), end) + "…";
}

void fill(const Area& area, ImU32 colour, float rounding) {
    ImGui::GetWindowDrawList()->AddRectFilled(im(area.min), im(area.max), colour, rounding);
}

void fill_large(const Area& area, ImU32 colour, float rounding) {
    const auto clear = [](const ImDrawList*, const ImDrawCmd* command) {
        const glm::ivec4 clip(command->ClipRect.x, command->ClipRect.y, command->ClipRect.z, command->ClipRect.w);
        const ImVec4 rgb = ImGui::ColorConvertU32ToFloat4(reinterpret_cast<std::uintptr_t>(command->UserCallbackData));
        glScissor(clip[0], static_cast<int>(ImGui::GetIO().DisplaySize.y) - clip[3], clip[2] - clip[0],
                  clip[3] - clip[1]);
        glClearColor(rgb.x, rgb.y, rgb.z, 1);
        glClear(GL_COLOR_BUFFER_BIT);
    };
    ImDrawList& list = *ImGui::GetWindowDrawList();
    list.PushClipRect(im(area.min), im(area.max));
    Area inside = area;
    if (rounding > 0) {
        const Area top = inside.cut_top(2 * rounding), bottom = inside.cut_bottom(2 * rounding);
        list.AddRectFilled(im(top.min), im(top.max), colour, rounding, ImDrawFlags_RoundCornersTop);
        list.AddRectFilled(im(bottom.min), im(bottom.max), colour, rounding, ImDrawFlags_RoundCornersBottom);
    }
    list.PushClipRect(im(inside.min), im(inside.max));
    list.AddCallback(clear, reinterpret_cast<void*>(std::uintptr_t{colour}));
    list.PopClipRect();
    list.PopClipRect();
}

void draw_texture(unsigned texture, const Area& area, const Area& part, ImU32 tint) {
    // ImTextureID is a pointer or an integer, depending on ImGui's release.
    ImGui::GetWindowDrawList()->AddImage((ImTextureID) static_cast<std::intptr_t>(texture), im(area.min), im(area.max),
                                         im(part.min), im(part.max), tint);
}

void draw_text(glm::vec2 place, std::string_view text, ImU32 colour, glm::vec2 anchor) {
    if (text.empty()) return;
    const glm::vec2 corner = glm::round(place - text_size(text) * anchor);
    ImGui::GetWindowDrawList()->AddText(im(corner), colour, text.data(), text.data() + text.size());
}

void draw_placeholder(const Area& area, std::string_view text) {
    draw_text(area.centre(), shortened(text, area.size().x), colour::dim, {0.5F, 0.5F});
}

void label(std::string_view text, ImU32 colour) {
    ImGui::PushStyleColor(ImGuiCol_Text, colour);
    ImGui::TextUnformatted(shortened(text, ImGui::GetContentRegionAvail().x).c_str());
    ImGui::PopStyleColor();
}

void heading(std::string_view title) {
    ImGui::AlignTextToFramePadding();
    label(title, colour::accent);
}

void align_right(float width) {
    ImGui::SameLine();
    ImGui::SetCursorPosX(ImGui::GetCursorPosX() + std::max(ImGui::GetContentRegionAvail().x - width, 0.0F));
}

float button_width(std::string_view text) {
    return text_size(text).x + 2 * ImGui::GetStyle().FramePadding.x;
}

bool toggle_button(const char* text, bool on) {
    ImGui::PushStyleColor(ImGuiCol_Button, on ? colour::chosen : colour::control);
    ImGui::PushStyleColor(ImGuiCol_ButtonHovered, on ? colour::chosen : colour::hovered);
    const bool pressed = ImGui::Button(text);
    ImGui::PopStyleColor(2);
    return pressed;
}

bool list_row(std::string_view text, bool selected, ImU32 colour) {
    const glm::vec2 corner = vec(ImGui::GetCursorScreenPos());
    ImGui::Dummy(im(text_size(text))); // so that a menu grows to hold it
    ImGui::SetCursorScreenPos(im(corner));
    const bool pressed = ImGui::Selectable("##row", selected);
    draw_text(corner, text, colour);
    return pressed;
}

bool begin_combo(const char* id, std::string_view shown, float width) {
    ImDrawList* list = ImGui::GetWindowDrawList();
    const glm::vec2 padding = vec(ImGui::GetStyle().FramePadding);
    const glm::vec2 corner = vec(ImGui::GetCursorScreenPos()) + padding;
    ImGui::SetNextItemWidth(width);
    const bool open = ImGui::BeginCombo(id, "", ImGuiComboFlags_HeightLarge);
    list->AddText(im(corner), colour::text, shortened(shown, width - ImGui::GetFrameHeight() - padding.x).c_str());
    return open;
}

void tooltip(std::string_view text) {
    ImGui::BeginTooltip();
    ImGui::TextUnformatted(std::string(text).c_str());
    ImGui::EndTooltip();
}

void hint(std::string_view text) {
    if (ImGui::IsItemHovered() && !ImGui::IsItemActive()) tooltip(text);
}

} // namespace fn::app
