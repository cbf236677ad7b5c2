#include "gfx/gpu_compute_program.h"
#include "gfx/gpu_dispatch.h"
#include "gfx/gpu_histogram_image.h"
#include "gfx/gpu_state_scope.h"
#include "gfx/gpu_timer.h"
#include "support/hostile_host.h"
#include "support/test.h"

#include <glad/gl.h>

#include <algorithm>
#include <cstring>
#include <thread>
#include <utility>

using namespace fn::gfx;

namespace {

GLint bound(GLenum name) {
    GLint value = 0;
    glGetIntegerv(name, &value);
    return value;
}

/// A loader that answers one function with a fake.
template <const char* Name, auto Fake>
GlProc get_proc_with(const char* name) {
    return std::strncmp(name, Name, std::strlen(Name)) == 0 ? reinterpret_cast<GlProc>(Fake) : headless_get_proc(name);
}

/// What get_proc_of_old_context makes of the real context.
struct OldContext {
    const char* version = "";
    std::vector<std::string> hidden_extensions = {};
    bool old_glsl = false;
} g_old_context;

const GLubyte* old_version(GLenum name) {
    return name == GL_VERSION ? reinterpret_cast<const GLubyte*>(g_old_context.version) : glGetString(name);
}

const GLubyte* old_extension(GLenum name, GLuint index) {
    const GLubyte* real = glGetStringi(name, index);
    const bool hidden = std::ranges::count(g_old_context.hidden_extensions, reinterpret_cast<const char*>(real)) > 0;
    return hidden ? reinterpret_cast<const GLubyte*>("GL_hidden") : real;
}

void compile_nothing(GLuint /*shader*/) {}

GlProc get_proc_of_old_context(const char* name) {
    const std::string_view function = name;
    if (function == "glGetString") return reinterpret_cast<GlProc>(old_version);
    if (function == "glGetStringi") return reinterpret_cast<GlProc>(old_extension);
    if (function == "glCompileShader" && g_old_context.old_glsl) return reinterpret_cast<GlProc>(compile_nothing);
    return headless_get_proc(name);
}

Context start_on(const OldContext& old) {
    g_old_context = old;
    return context_create(get_proc_of_old_context);
}

constexpr char k_reset_status[] = "glGetGraphicsResetStatus";
GLenum g_reset_status = GL_NO_ERROR;
GLenum fake_reset_status() {
    return std::exchange(g_reset_status, GL_NO_ERROR); // GL says so only until the reset is over.
}

constexpr char k_buffer_data[] = "glBufferData";
void small_buffers_only(GLenum target, GLsizeiptr bytes, const void* data, GLenum usage) {
    if (bytes <= 1 << 20) glBufferData(target, bytes, data, usage);
}

} // namespace

TEST_CASE("with no current context every call is refused") {
    const Ssbo ssbo = ssbo_create(4);
    std::thread([&] {
        int value = 0;
        const StateScope scope;
        CHECK_REFUSED(ssbo_create(4), no_context, "context_create");
        CHECK_REFUSED(ssbo_readback(ssbo, 0, 4, &value), no_context, "ssbo_readback");
        CHECK_REFUSED(compile_compute("void main() {}", 1), no_context, "compile_compute");
        CHECK_REFUSED(dispatch_1d(1, 1), no_context, "dispatch_1d");
        CHECK_REFUSED(barrier_storage(), no_context, "barrier_storage");
        CHECK_REFUSED(gpu_image_create({.size = {1, 1}}), no_context, "gpu_image_create");
        CHECK_REFUSED(context_create(headless_get_proc), no_context, "no OpenGL context is current");
    }).join();
}

TEST_CASE("a 3.3 context with the extensions that are needed runs kernels") {
    const test::OwnContext own;
    const Context context = start_on({"3.3.0"});
    REQUIRE_OK(context);
    const GpuImage image = test::make_image<std::uint8_t>({3, 1}, PixelFormat::r8, {0, 255, 255});
    GpuImage rgb;
    REQUIRE_OK(gpu_image_convert(image, rgb));
    GpuImageHistogram histogram = gpu_image_histogram_create({.bins = 2});
    REQUIRE_OK(gpu_image_histogram_update(histogram, rgb));
    CHECK(gpu_image_histogram_read(histogram)->histograms.at(0).bins == std::vector<std::uint32_t>{1, 2});
}

TEST_CASE("a context that cannot run kernels is refused with its version and what it lacks") {
    CHECK_REFUSED(start_on({"3.2 Old"}), unsupported, "3.2 Old");
    const OldContext mac{"4.1 Metal", {"GL_ARB_compute_shader", "GL_ARB_get_program_binary", "GL_KHR_debug"}};
    CHECK_REFUSED(start_on(mac), unsupported, "4.1 Metal");
    CHECK_REFUSED(start_on(mac), unsupported, "lacks GL_ARB_compute_shader, GL_KHR_debug");
    CHECK_REFUSED(start_on({.version = "3.3", .old_glsl = true}), unsupported, "lacks GLSL 4.30");
    CHECK_REFUSED(context_create(static_cast<GlProc (*)(const char*)>(nullptr)), invalid_argument, "get_proc is null");
    CHECK_OK(ssbo_create(4)); // The context that was current still is.
}

TEST_CASE("a loader that returns void pointers works") {
    const test::OwnContext own;
    const Context context =
        context_create(+[](const char* name) { return reinterpret_cast<void*>(headless_get_proc(name)); });
    REQUIRE_OK(context);
    CHECK(context.info.renderer == own.headless.context.info.renderer);
    CHECK(test::download<int>(test::make_ssbo<int>({7})) == std::vector{7});
}

TEST_CASE("headless devices are listed and can be chosen") {
    const Ssbo before = test::make_ssbo<int>({5});
    const auto devices = headless_devices();
    REQUIRE(!devices.empty());
    CHECK_REFUSED(headless_create({.device = static_cast<int>(devices.size())}), limit_exceeded, "the device is");
    CHECK(test::download<int>(before) == std::vector{5});

    const test::OwnContext restores_the_context;
    for (int i = 0; i < static_cast<int>(devices.size()); ++i) {
        const HeadlessContext chosen = headless_create({.device = i});
        CHECK(chosen.status.ok() == devices[i].status.ok());
        CHECK(chosen.context.info.renderer == *devices[i]);
    }
}

TEST_CASE("failures reach the log callback, and polls that find nothing do not") {
    std::vector<std::string> log;
    const test::OwnContext own({.log = [&](const Status& status) { log.push_back(status.message); }});
    GpuTimer timer = gpu_timer_create();
    CHECK_REFUSED(gpu_timer_poll(timer), not_ready, "");
    const Status status = dispatch_1d(-3, 1);
    CHECK(log == std::vector{status.message});
}

TEST_CASE("an object is refused in another context, and is freed in its own") {
    const std::size_t bytes_before = test::stats().gpu_bytes;
    Ssbo ssbo = ssbo_create(4096);
    const unsigned name = ssbo.id;
    {
        const test::OwnContext other;
        const Ssbo theirs = test::make_ssbo<int>({3});
        int value = 0;
        CHECK_REFUSED(ssbo_upload(ssbo, 0, 4, &value), wrong_context, "another context");
        ssbo_destroy(ssbo);
        CHECK(test::download<int>(theirs) == std::vector{3});
    }
    CHECK(glIsBuffer(name) == GL_TRUE);
    CHECK_OK(barrier_storage());
    CHECK(glIsBuffer(name) == GL_FALSE);
    CHECK(test::stats().gpu_bytes == bytes_before);
}

TEST_CASE("two contexts work at once on two threads, and drop each other's objects") {
    std::vector<Ssbo> mine(100);
    for (Ssbo& ssbo : mine) ssbo = ssbo_create(4);
    const auto count_up = [](int first) {
        int wrong = 0;
        for (int i = first; i < first + 200; ++i)
            wrong += test::download<int>(test::make_ssbo<int>({i}))[0] != i ? 1 : 0;
        return wrong;
    };
    std::thread other([&] {
        const test::OwnContext own;
        CHECK(count_up(1000) == 0);
        mine.clear();
    });
    CHECK(count_up(0) == 0);
    other.join();
}

TEST_CASE("a headless context moves to another thread") {
    const test::OwnContext own;
    const Ssbo ssbo = test::make_ssbo<int>({11});
    headless_release_current();
    std::thread([&] {
        REQUIRE_OK(headless_make_current(own.headless));
        CHECK(test::download<int>(ssbo) == std::vector{11});
        headless_release_current();
    }).join();
}

TEST_CASE("destroying a context frees what its objects hold, and they outlive it harmlessly") {
    const test::OwnContext own;
    Context context = context_create(headless_get_proc);
    const Ssbo ssbo = ssbo_create(4);
    const ComputeProgram program = compile_compute("void main() {}", 1);
    context_destroy(context);
    CHECK(glIsBuffer(ssbo.id) == GL_FALSE);
    CHECK(glIsProgram(program.program) == GL_FALSE);
    CHECK_REFUSED(ssbo_bind(ssbo, 0), no_context, "ssbo_bind");
    CHECK_REFUSED(context_make_current(context), empty_object, "empty");

    context = context_create(headless_get_proc);
    CHECK_REFUSED(ssbo_bind(ssbo, 0), wrong_context, "has gone");
    CHECK_OK(ssbo_create(4));
}

TEST_CASE("an abandoned context makes no GL call") {
    const test::OwnContext own;
    Context context = context_create(headless_get_proc);
    Ssbo ssbo = ssbo_create(4);
    const unsigned name = ssbo.id;
    context_abandon(context);
    ssbo_destroy(ssbo);
    context_destroy(context);
    CHECK(glIsBuffer(name) == GL_TRUE);
}

TEST_CASE("a GPU reset is an error from then on, never a result") {
    const test::OwnContext own;
    const Context context = context_create(get_proc_with<k_reset_status, fake_reset_status>);
    const Ssbo ssbo = ssbo_create(4);
    int value = 0;
    g_reset_status = GL_UNKNOWN_CONTEXT_RESET;
    for (int i = 0; i < 2; ++i) {
        const StatusCode expected = context.info.limits.reports_resets ? StatusCode::device_lost : StatusCode::ok;
        CHECK(ssbo_readback(ssbo, 0, 4, &value).code == expected);
    }
}

TEST_CASE("an allocation that the driver fails is an error that leaks nothing") {
    const test::OwnContext own;
    const Context context = context_create(get_proc_with<k_buffer_data, small_buffers_only>);
    const std::size_t objects = context_stats(context).gl_objects;
    const Ssbo failed = ssbo_create(2 << 20);
    CHECK_REFUSED(failed, out_of_memory, "2097152 bytes");
    CHECK(failed.id == 0);
    CHECK_REFUSED(ssbo_bind(failed, 0), empty_object, "could not allocate");
    CHECK(context_stats(context).gl_objects == objects);
    CHECK_OK(ssbo_create(16));
}

TEST_CASE("the memory budget counts buffers and textures") {
    const test::OwnContext own({.memory_budget = 1000});
    GpuImage image = gpu_image_create({.size = {10, 10}});
    CHECK_REFUSED(ssbo_create(601), out_of_memory, "400 in use of a budget of 1000");
    CHECK_OK(ssbo_create(600));
    CHECK_REFUSED(gpu_image_create({.size = {20, 10}}), out_of_memory, "800 bytes");
    gpu_image_destroy(image);
    CHECK_OK(gpu_image_create({.size = {20, 10}}));
}

TEST_CASE("nested scopes restore the host's state when the outermost ends") {
    const test::HostileHost host;
    const GLint before = bound(GL_COPY_WRITE_BUFFER_BINDING);
    const StateScope outer;
    {
        const StateScope inner;
        CHECK_OK(ssbo_create(4));
    }
    CHECK(bound(GL_COPY_WRITE_BUFFER_BINDING) != before);
}

TEST_CASE("a buffer that the host had bound and destroys inside a scope is not bound again") {
    Ssbo ssbo = ssbo_create(4);
    glBindBuffer(GL_COPY_WRITE_BUFFER, ssbo.id);
    {
        const StateScope scope;
        CHECK_OK(ssbo_create(4));
        ssbo_destroy(ssbo);
    }
    CHECK(bound(GL_COPY_WRITE_BUFFER_BINDING) == 0);
}
