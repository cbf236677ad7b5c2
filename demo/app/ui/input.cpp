#include "app/ui/input.h"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <imgui.h>

#include <algorithm>

namespace fn::app {
namespace {

constexpr int k_modifier_mask = GLFW_MOD_SHIFT | GLFW_MOD_CONTROL | GLFW_MOD_ALT | GLFW_MOD_SUPER;

/// GLFW's codes are places on a US keyboard.
int printed_key(int key, int scancode) {
    const char* name = glfwGetKeyName(key, scancode);
    if (name != nullptr && name[0] >= 'a' && name[0] <= 'z') return GLFW_KEY_A + name[0] - 'a';
    if (name != nullptr && name[0] == '+') return GLFW_KEY_EQUAL;
    if (name != nullptr && name[0] == '-') return GLFW_KEY_MINUS;
    return key;
}

} // namespace

Input::Input(GLFWwindow* window) : m_window(window) {
    using W = GLFWwindow*;
    glfwSetWindowUserPointer(window, this);
    glfwSetCursorPosCallback(window, [](W w, double x, double y) { queue(w, {Kind::move, {x, y}}); });
    glfwSetCursorEnterCallback(window, [](W w, int entered) {
        if (!entered) queue(w, {Kind::leave});
    });
    glfwSetScrollCallback(window, [](W w, double x, double y) { queue(w, {Kind::scroll, {x, y}}); });
    glfwSetMouseButtonCallback(window, [](W w, int button, int action, int) {
        queue(w, {.kind = Kind::button, .code = button, .action = action});
    });
    glfwSetKeyCallback(window, [](W w, int key, int scancode, int action, int modifiers) {
        queue(w, {Kind::key, {}, key, scancode, action, modifiers});
    });
    glfwSetCharCallback(window, [](W w, unsigned letter) { queue(w, {Kind::letter, {}, static_cast<int>(letter)}); });
    glfwSetDropCallback(window, [](W w, int count, const char** paths) {
        for (int i = 0; i < count; ++i) queue(w, {.kind = Kind::drop, .path = paths[i]});
    });
    glfwSetWindowRefreshCallback(window, [](W w) { queue(w, {Kind::repaint}); });
    glfwSetFramebufferSizeCallback(window, [](W w, int, int) { queue(w, {Kind::repaint}); });
}

void Input::queue(GLFWwindow* window, Event event) {
    std::deque<Event>& events = static_cast<Input*>(glfwGetWindowUserPointer(window))->m_events;
    // A held key repeats no faster than frames are drawn, so it stops when it is let go.
    if (event.kind == Kind::key && event.action == GLFW_REPEAT && !events.empty()) return;
    events.push_back(std::move(event));
}

bool Input::apply(const Event& event, FrameInput& input) {
    switch (event.kind) {
    case Kind::move: m_cursor = event.amount; return false;
    case Kind::leave:
        if (std::ranges::count(m_buttons, true) == 0) m_cursor.reset();
        return false;
    case Kind::scroll: ImGui_ImplGlfw_ScrollCallback(m_window, event.amount.x, event.amount.y); return false;
    case Kind::letter: ImGui_ImplGlfw_CharCallback(m_window, event.code); return false;
    case Kind::drop: input.dropped_files.push_back(event.path); return false;
    case Kind::repaint: return false;
    case Kind::button:
        if (event.code < std::ssize(m_buttons)) m_buttons[event.code] = event.action == GLFW_PRESS;
        return true;
    case Kind::key: break;
    }

    ImGui_ImplGlfw_KeyCallback(m_window, event.code, event.scancode, event.action, event.modifiers);
    const bool is_modifier = event.code >= GLFW_KEY_LEFT_SHIFT && event.code <= GLFW_KEY_RIGHT_SUPER;
    const bool types = event.code < GLFW_KEY_ESCAPE && (event.modifiers & GLFW_MOD_CONTROL) == 0;
    if (is_modifier || (types && ImGui::GetIO().WantTextInput)) return false;
    if (event.action != GLFW_RELEASE)
        input.key = {printed_key(event.code, event.scancode), event.modifiers & k_modifier_mask};
    return true;
}

FrameInput Input::feed(glm::vec2 pixel_ratio) {
    FrameInput input;
    const std::optional<glm::vec2> cursor_before = m_cursor;
    for (bool last = false; pending() && !last; m_events.pop_front()) {
        if (m_events.front().kind == Kind::button && m_cursor != cursor_before) break; // a drag ends where it got to
        last = apply(m_events.front(), input);
    }

    ImGuiIO& io = ImGui::GetIO();
    const glm::vec2 cursor = m_cursor ? *m_cursor * pixel_ratio : glm::vec2(-FLT_MAX);
#if IMGUI_VERSION_NUM >= 18700
    // These versions queue events too, and would hold some back for frames that an idle window does not draw. Their
    // back end has queued the cursor's latest place, unscaled, and the last one counts.
    io.ConfigInputTrickleEventQueue = false;
    io.AddMousePosEvent(cursor.x, cursor.y);
#else
    io.MousePos = {cursor.x, cursor.y};
#endif
    std::ranges::copy(m_buttons, io.MouseDown);
    return input;
}

} // namespace fn::app
