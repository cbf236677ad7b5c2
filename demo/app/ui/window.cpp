#include "app/ui/window.h"

#include "app/state/gpu.h"
#include "app/ui/theme.h"
#include "models/models.h"

#include <GLFW/glfw3.h>
#include <backends/imgui_impl_glfw.h>
#include <backends/imgui_impl_opengl3.h>
#include <glad/gl.h>
#include <glm/common.hpp>

#include <algorithm>
#include <cmath>
#include <stdexcept>
#include <string_view>

namespace fn::app {
namespace {

constexpr glm::ivec2 k_design_size{1280, 720}; ///< What the layout needs at a scale of 1.
constexpr float k_least_scale = 0.75F;

std::runtime_error glfw_failure(const std::string& what) {
    const char* cause = nullptr;
    glfwGetError(&cause);
    return std::runtime_error(what + ": " + (cause != nullptr ? cause : "no cause was given"));
}

/// Wayland sizes a window in units that the screen's scale enlarges, but GLFW gives the screen's size in pixels.
float pixels_per_unit() {
#if GLFW_VERSION_MAJOR == 3 && GLFW_VERSION_MINOR < 4 // It is built for one platform, which its version names.
    const bool wayland = std::string_view(glfwGetVersionString()).find("Wayland") != std::string_view::npos;
#else
    const bool wayland = glfwGetPlatform() == GLFW_PLATFORM_WAYLAND;
#endif
    float scale = 1;
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor(); monitor != nullptr && wayland)
        glfwGetMonitorContentScale(monitor, &scale, nullptr);
    return scale;
}

glm::ivec2 default_window_size() {
    glm::ivec2 screen{0};
    if (GLFWmonitor* monitor = glfwGetPrimaryMonitor())
        glfwGetMonitorWorkarea(monitor, nullptr, nullptr, &screen.x, &screen.y);
    const int width = std::max(std::min(screen.x, screen.y * 16 / 9) * 3 / 4, k_design_size.x);
    return {width, width * 9 / 16};
}

GLFWwindow* create_window(glm::ivec2 pixels) {
    const float unit = pixels_per_unit();
    const glm::ivec2 size = glm::vec2(pixels) / unit;
    glfwWindowHint(GLFW_CONTEXT_VERSION_MAJOR, 4);
    glfwWindowHint(GLFW_CONTEXT_VERSION_MINOR, 3);
    glfwWindowHint(GLFW_OPENGL_PROFILE, GLFW_OPENGL_CORE_PROFILE);
    glfwWindowHint(GLFW_DEPTH_BITS, 0);
    glfwWindowHint(GLFW_STENCIL_BITS, 0);
    GLFWwindow* window = glfwCreateWindow(size.x, size.y, "fngfx", nullptr, nullptr);
    if (window == nullptr) throw glfw_failure("no window with OpenGL 4.3 could be opened");
    const glm::ivec2 least = glm::vec2(k_design_size) * k_least_scale / unit;
    glfwSetWindowSizeLimits(window, least.x, least.y, GLFW_DONT_CARE, GLFW_DONT_CARE);
    glfwMakeContextCurrent(window);
    glfwSwapInterval(1);
    return window;
}

/// Models are compiled on the context of a second window, which is never shown.
gfx::Context start_library(GLFWwindow* window) {
    glfwWindowHint(GLFW_VISIBLE, GLFW_FALSE);
    GLFWwindow* hidden = glfwCreateWindow(1, 1, "", nullptr, window);
    if (hidden == nullptr) throw glfw_failure("no second OpenGL context could be opened");
    const auto use_hidden = [hidden](bool current) { glfwMakeContextCurrent(current ? hidden : nullptr); };
    return checked(gfx::context_create(glfwGetProcAddress, {.program_cache_dir = models::cache_folder("programs"),
                                                            .use_compile_context = use_hidden}));
}

/// A larger window gives half of its gain to the text and half to the picture. A dense screen asks for more, and gets
/// it as far as the layout still fits.
float interface_scale(GLFWwindow* window, glm::ivec2 size) {
    float density = 1;
    glfwGetWindowContentScale(window, &density, nullptr);
    const glm::vec2 room = glm::vec2(size) / glm::vec2(k_design_size);
    const float fit = std::min(room.x, room.y);
    return std::max(std::floor(8 * std::min(std::max(density, (1 + fit) / 2), fit)) / 8, k_least_scale);
}

} // namespace

Window::Glfw::Glfw() {
    if (glfwInit() == GLFW_FALSE) throw glfw_failure("the window needs a display (fngfx track needs none)");
}

Window::Glfw::~Glfw() {
    glfwTerminate();
}

Window::Window(std::optional<glm::ivec2> size)
    : m_window(create_window(size.value_or(default_window_size()))), m_input(m_window),
      m_context(start_library(m_window)) {
    gladLoadGL(glfwGetProcAddress);
    ImGui::CreateContext();
    ImGui::GetIO().IniFilename = nullptr;
    ImGui_ImplGlfw_InitForOpenGL(m_window, false);
    ImGui_ImplOpenGL3_Init("#version 430 core");
}

Window::~Window() {
    ImGui_ImplOpenGL3_Shutdown();
    ImGui_ImplGlfw_Shutdown();
    ImGui::DestroyContext();
}

bool Window::should_close() const {
    return glfwWindowShouldClose(m_window) == GLFW_TRUE;
}

void Window::set_title(const std::string& title) {
    if (title == m_title) return;
    m_title = title;
    glfwSetWindowTitle(m_window, title.c_str());
}

bool Window::wait(double seconds) {
    if (seconds > 0 && !m_input.pending())
        glfwWaitEventsTimeout(seconds);
    else
        glfwPollEvents();
    return m_input.pending();
}

FrameInput Window::begin_frame() {
    glm::ivec2 units{0};
    glfwGetWindowSize(m_window, &units.x, &units.y);
    glfwGetFramebufferSize(m_window, &m_size.x, &m_size.y);
    m_size = glm::max(m_size, 1);
    if (const float scale = interface_scale(m_window, m_size); scale != m_scale) {
        m_scale = scale;
        ImGui_ImplOpenGL3_DestroyDeviceObjects(); // the next frame makes them again, with the new font
        apply_theme(scale);
    }
    ImGui_ImplOpenGL3_NewFrame();
    ImGui_ImplGlfw_NewFrame();

    // Everything is laid out in real pixels, so that text is sharp where the system's units are larger.
    ImGuiIO& io = ImGui::GetIO();
    io.DisplaySize = {static_cast<float>(m_size.x), static_cast<float>(m_size.y)};
    io.DisplayFramebufferScale = {1, 1};
    FrameInput input = m_input.feed(glm::vec2(m_size) / glm::vec2(glm::max(units, 1)));
    ImGui::NewFrame();
    return input;
}

void Window::render() {
    ImGui::Render();
    const ImVec4 ground = ImGui::ColorConvertU32ToFloat4(colour::ground);
    glClearColor(ground.x, ground.y, ground.z, 1);
    glClear(GL_COLOR_BUFFER_BIT);
    ImGui_ImplOpenGL3_RenderDrawData(ImGui::GetDrawData());
}

void Window::present() {
    glfwSwapBuffers(m_window);
}

} // namespace fn::app
