// What the panels are built from. Text given as std::string_view is drawn as it stands: unlike ImGui's labels and
// formats, it gives no meaning to "%" or "##", so file names and a model's labels are safe in it.
#pragma once

#include "app/ui/theme.h"

#include <glm/vec2.hpp>

#include <string>
#include <string_view>

namespace fn::app {

inline ImVec2 im(glm::vec2 point) {
    return {point.x, point.y};
}
inline glm::vec2 vec(ImVec2 point) {
    return {point.x, point.y};
}

/// A rectangle of the window, in pixels.
struct Area {
    glm::vec2 min{0}, max{0};

    glm::vec2 size() const { return max - min; }
    glm::vec2 centre() const { return (min + max) / 2.0F; }
    /// The point at these fractions of the width and the height.
    glm::vec2 at(float x, float y) const { return min + size() * glm::vec2(x, y); }
    Area inset(float margin) const { return {min + margin, max - margin}; }
    /// The largest centred part that has the proportions of `shape`.
    Area fit(glm::vec2 shape) const;
    bool hovered() const;

    /// These remove a strip, and a gap beside it, and give the strip.
    Area cut_left(float width, float gap = 0);
    Area cut_right(float width, float gap = 0);
    Area cut_top(float height, float gap = 0);
    Area cut_bottom(float height, float gap = 0);
};

/// What is left of the current window, from the cursor on.
Area remaining_area();

glm::vec2 text_size(std::string_view text);
/// `text`, cut to end in an ellipsis if it is wider than that.
std::string shortened(std::string_view text, float width);

/// With a sign and one decimal.
std::string signed_text(float value);

// These only draw.
void fill(const Area& area, ImU32 colour, float rounding = 0);
/// For a large opaque area. It clears the inside, which a software renderer does many times faster than it blends.
void fill_large(const Area& area, ImU32 colour, float rounding = 0);
void draw_texture(unsigned texture, const Area& area, const Area& part = {{0, 0}, {1, 1}}, ImU32 tint = IM_COL32_WHITE);
/// `anchor` says which point of the text lies at `place`: (0, 0) is its top left and (1, 1) its bottom right.
void draw_text(glm::vec2 place, std::string_view text, ImU32 colour = colour::text, glm::vec2 anchor = {0, 0});
/// Dim text in the middle of an area that has nothing to show.
void draw_placeholder(const Area& area, std::string_view text);

// These take their place in ImGui's layout.
/// One line, shortened to the room that there is.
void label(std::string_view text, ImU32 colour = colour::text);
/// A panel's title. Controls may follow on its line, after align_right().
void heading(std::string_view title);
/// Stays on the line, and moves on so that `width` is left.
void align_right(float width);
float button_width(std::string_view text);
/// A button that is lit while `on`.
bool toggle_button(const char* text, bool on);
/// A row of a list. The caller makes ImGui's id unique.
bool list_row(std::string_view text, bool selected, ImU32 colour = colour::text);
/// As ImGui::BeginCombo.
bool begin_combo(const char* id, std::string_view shown, float width);

void tooltip(std::string_view text);
/// A tooltip for the last item.
void hint(std::string_view text);

} // namespace fn::app
