// A host with its own window, WGL context and texture, and no loader at all. It needs only fn::gfx. Exits with 0 if
// the texture's histogram is right.
#include <windows.h>
// After windows.h.
#include <GL/gl.h>
#include <gfx/gl_loader.h>
#include <gfx/gpu_histogram_image.h>

#include <cstdio>

using namespace fn::gfx;

int main() {
    HDC dc = GetDC(CreateWindowW(L"STATIC", L"host", WS_POPUP, 0, 0, 64, 64, nullptr, nullptr, nullptr, nullptr));
    const PIXELFORMATDESCRIPTOR format{
        .nSize = sizeof format, .nVersion = 1, .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL, .cColorBits = 24};
    SetPixelFormat(dc, ChoosePixelFormat(dc, &format), &format);
    wglMakeCurrent(dc, wglCreateContext(dc));

    const auto log = [](const Status& status) { std::puts(status.message.c_str()); };
    const Context context = context_create(wglGetProcAddress, {.log = log});
    ImageView image;
    const GLubyte pixels[] = {0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    glGenTextures(1, &image.texture);
    glBindTexture(GL_TEXTURE_2D, image.texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 3, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
    GpuImageHistogram histogram = gpu_image_histogram_create({.bins = 2});
    gpu_image_histogram_update(histogram, image);
    const auto result = gpu_image_histogram_read(histogram);
    const bool right = result && result->histograms.at(0).bins == std::vector<std::uint32_t>{1, 2};
    const GLenum error = glGetError();
    std::printf("the histogram of the host's texture is %s, with GL error %u\n", right ? "right" : "wrong", error);
    return right && error == GL_NO_ERROR ? 0 : 1;
}
