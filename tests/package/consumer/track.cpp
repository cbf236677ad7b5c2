// A host with its own EGL context, texture and loader (GLEW), which needs only fn::gfx. Exits with 0 if the
// tracker follows a patch.
#include <gfx/gl_loader.h>
#include <gfx/vision/gpu_tracker.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/glew.h>

#include <array>
#include <cmath>
#include <cstdio>

using namespace fn::gfx;

namespace {

constexpr int k_side = 128;

bool open_gl() {
    const auto query_devices = reinterpret_cast<PFNEGLQUERYDEVICESEXTPROC>(eglGetProcAddress("eglQueryDevicesEXT"));
    std::array<EGLDeviceEXT, 8> devices{};
    EGLint count = 0;
    if (!query_devices || !query_devices(devices.size(), devices.data(), &count)) return false;
    const std::array<EGLint, 5> version{EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    for (int i = 0; i < count; ++i) {
        EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_DEVICE_EXT, devices[i], nullptr);
        if (!eglInitialize(display, nullptr, nullptr) || !eglBindAPI(EGL_OPENGL_API)) continue;
        EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version.data());
        if (context && eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) return true;
    }
    return false;
}

void draw_patch(int left, int top) {
    std::vector<std::byte> grey(k_side * k_side, std::byte{40});
    for (int y = 0; y < 32; ++y)
        for (int x = 0; x < 32; ++x)
            grey[(top + y) * k_side + left + x] = std::byte(170 + 80 * std::sin(x * x / 50.0) * std::cos(y / 3.0));
    glTexSubImage2D(GL_TEXTURE_2D, 0, 0, 0, k_side, k_side, GL_RED, GL_UNSIGNED_BYTE, grey.data());
}

} // namespace

int main() {
    if (!open_gl()) {
        std::puts("no OpenGL 4.3 through EGL");
        return 1;
    }
    // A GLEW that was built for GLX loads OpenGL first, and then misses its display.
    if (const GLenum loaded = glewInit(); loaded != GLEW_OK && loaded != GLEW_ERROR_NO_GLX_DISPLAY) return 1;
    const auto log = [](const Status& status) { std::puts(status.message.c_str()); };
    const Context context = context_create(eglGetProcAddress, {.log = log});
    ImageView image;
    glGenTextures(1, &image.texture);
    glBindTexture(GL_TEXTURE_2D, image.texture);
    glTexStorage2D(GL_TEXTURE_2D, 1, GL_R8, k_side, k_side);
    GpuTracker tracker = gpu_tracker_create({.max_tracks = 1});

    draw_patch(20, 30);
    gpu_tracker_add(tracker, image, {.x = 20, .y = 30, .w = 32, .h = 32});
    for (int step = 1; step <= 10; ++step) {
        draw_patch(20 + 3 * step, 30 + 2 * step);
        gpu_tracker_update(tracker, image);
    }

    const auto result = gpu_tracker_read(tracker);
    if (!result || result->tracks.size() != 1) return 1;
    const Box box = result->tracks[0].box;
    std::printf("the patch is at 50, 50 and the box at %.1f, %.1f\n", box.x, box.y);
    return box_iou(box, {50, 50, 32, 32}) > 0.8F && glGetError() == GL_NO_ERROR ? 0 : 1;
}
