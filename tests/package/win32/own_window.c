// A C host with its own window, WGL context and texture. Exits with 0 if the texture's histogram is right, and a call
// on a thread that then ends is refused with a message.
#include <windows.h>
// After windows.h.
#include <GL/gl.h>
#include <fngfx.h>

#include <stdio.h>
#include <string.h>

static DWORD WINAPI on_other_thread(void* histogram) {
    fngfx_result result = {.size = sizeof result};
    fngfx_context_release_current();
    return fngfx_fetch(*(fngfx_histogram*)histogram, FNGFX_POLL, &result) == FNGFX_NO_CONTEXT &&
           strstr(fngfx_message(), "fngfx_fetch") != NULL;
}

int main(void) {
    HDC dc = GetDC(CreateWindowW(L"STATIC", L"host", WS_POPUP, 0, 0, 64, 64, NULL, NULL, NULL, NULL));
    const PIXELFORMATDESCRIPTOR format = {
        .nSize = sizeof format, .nVersion = 1, .dwFlags = PFD_DRAW_TO_WINDOW | PFD_SUPPORT_OPENGL, .cColorBits = 24};
    SetPixelFormat(dc, ChoosePixelFormat(dc, &format), &format);
    wglMakeCurrent(dc, wglCreateContext(dc));

    fngfx_picture picture = {.size = sizeof picture};
    const GLubyte pixels[] = {0, 0, 0, 255, 255, 255, 255, 255, 255, 255, 255, 255};
    glGenTextures(1, &picture.texture);
    glBindTexture(GL_TEXTURE_2D, picture.texture);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_RGBA8, 3, 1, 0, GL_RGBA, GL_UNSIGNED_BYTE, pixels);

    fngfx_context context;
    fngfx_histogram histogram;
    fngfx_result result = {.size = sizeof result};
    uint32_t bins[256];
    if (fngfx_context_create((fngfx_proc_loader)(fngfx_proc)wglGetProcAddress, NULL, &context) ||
        fngfx_histogram_create(NULL, &histogram) || fngfx_histogram_update(histogram, &picture, NULL, NULL, NULL) ||
        fngfx_fetch(histogram, FNGFX_WAIT, &result) || fngfx_get_counts(histogram, 0, bins, 256, NULL)) {
        puts(fngfx_message());
        return 1;
    }
    DWORD refused = 0;
    HANDLE thread = CreateThread(NULL, 0, on_other_thread, &histogram, 0, NULL);
    WaitForSingleObject(thread, INFINITE);
    GetExitCodeThread(thread, &refused);
    printf("in C, %u pixel is black and %u are white\n", bins[0], bins[255]);
    const int right = bins[0] == 1 && bins[255] == 2 && refused == 1;
    return right && !fngfx_destroy(histogram) && !fngfx_destroy(context) && glGetError() == GL_NO_ERROR ? 0 : 1;
}
