// A C host that loads libfngfx as it would a plugin, and follows a square through a texture of its own.
//
//     cc -std=c99 host.c $(pkg-config --cflags fngfx-c) -lEGL -lGL -ldl -o host && ./host libfngfx.so.1
#include <fngfx.h>

#include <EGL/egl.h>
#include <EGL/eglext.h>
#include <GL/gl.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 320, HEIGHT = 240, SIDE = 48 };

static struct {
    const char* (*message)(void);
    fngfx_status (*destroy)(fngfx_handle);
    fngfx_status (*context_create)(fngfx_proc_loader, const fngfx_context_options*, fngfx_context*);
    fngfx_status (*tracker_defaults)(fngfx_tracker_desc*, uint32_t);
    fngfx_status (*tracker_create)(const fngfx_tracker_desc*, fngfx_tracker*);
    fngfx_status (*tracker_add)(fngfx_tracker, const fngfx_picture*, const fngfx_box*, const int32_t*, uint32_t,
                                uint32_t*);
    fngfx_status (*tracker_update)(fngfx_tracker, const fngfx_picture*, uint64_t*);
    fngfx_status (*fetch)(fngfx_handle, int32_t, fngfx_result*);
    fngfx_status (*get_tracks)(fngfx_tracker, fngfx_track*, uint32_t, uint32_t);
} fngfx;

static void fail(const char* why) {
    fprintf(stderr, "%s\n", why);
    exit(1);
}

static void check(fngfx_status status) {
    if (status != FNGFX_OK) fail(fngfx.message());
}

static void* load(const char* path) {
    void* library = dlopen(path, RTLD_NOW | RTLD_LOCAL);
    if (!library) fail(dlerror());
#define FIND(name)                                                                                                     \
    if (!(*(void**)& fngfx.name = dlsym(library, "fngfx_" #name))) fail(dlerror())
    FIND(message);
    FIND(destroy);
    FIND(context_create);
    FIND(tracker_defaults);
    FIND(tracker_create);
    FIND(tracker_add);
    FIND(tracker_update);
    FIND(fetch);
    FIND(get_tracks);
    return library;
}

// A real host has its context already. This one needs no window.
static void open_gl(void) {
    const EGLint version[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 3, EGL_NONE};
    EGLDisplay display = eglGetPlatformDisplay(EGL_PLATFORM_SURFACELESS_MESA, EGL_DEFAULT_DISPLAY, NULL);
    if (!eglInitialize(display, NULL, NULL) || !eglBindAPI(EGL_OPENGL_API)) fail("EGL has no OpenGL");
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, version);
    if (!context || !eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context)) fail("EGL has no OpenGL 4.3");
}

// Fills the bound texture with a grey picture that has a patterned square at (left, top).
static void paint(int left, int top) {
    static unsigned char pixels[HEIGHT][WIDTH];
    memset(pixels, 40, sizeof pixels);
    for (int y = 0; y < SIDE; ++y)
        for (int x = 0; x < SIDE; ++x) pixels[top + y][left + x] = (unsigned char)(100 + 3 * (x ^ y) / 2);
    glTexImage2D(GL_TEXTURE_2D, 0, GL_R8, WIDTH, HEIGHT, 0, GL_RED, GL_UNSIGNED_BYTE, pixels);
}

int main(int argc, char** argv) {
    void* library = load(argc > 1 ? argv[1] : "libfngfx.so.1");
    open_gl();
    fngfx_context context;
    check(fngfx.context_create(eglGetProcAddress, NULL, &context));

    fngfx_tracker_desc desc;
    check(fngfx.tracker_defaults(&desc, sizeof desc));
    desc.max_tracks = 8;
    fngfx_tracker tracker;
    check(fngfx.tracker_create(&desc, &tracker));

    fngfx_picture picture = {.size = sizeof picture};
    glGenTextures(1, &picture.texture);
    glBindTexture(GL_TEXTURE_2D, picture.texture);
    paint(40, 60);
    check(fngfx.tracker_add(tracker, &picture, &(fngfx_box){40, 60, SIDE, SIDE}, NULL, 1, NULL));
    for (int frame = 1; frame <= 30; ++frame) {
        paint(40 + 5 * frame, 60 + 2 * frame);
        check(fngfx.tracker_update(tracker, &picture, NULL));
    }

    fngfx_result result = {.size = sizeof result};
    fngfx_track tracks[8];
    check(fngfx.fetch(tracker, FNGFX_WAIT, &result)); // A render loop would use FNGFX_POLL.
    check(fngfx.get_tracks(tracker, tracks, 8, sizeof *tracks));
    for (uint32_t i = 0; i < result.count; ++i)
        printf("The square is at 190, 120 and the box at %.0f, %.0f\n", tracks[i].box.x, tracks[i].box.y);

    check(fngfx.destroy(tracker));
    check(fngfx.destroy(context));
    return dlclose(library);
}
