#define DOCTEST_CONFIG_IMPLEMENT
#include "support/test_gpu.h"

#include <glad/gl.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <map>
#include <random>

#if defined(__MINGW32__) && defined(__GLIBCXX__)
// MinGW's GCC frees a thread's variables before it runs their destructors, and doctest's would then damage the heap.
// So none runs in this program. tests/package/win32 ends threads with the library's own.
extern "C" int __cxa_thread_atexit(void (*)(void*), void*, void*) noexcept {
    return 0;
}
#endif

using namespace fn::gfx;

namespace test {

namespace {

thread_local const HeadlessContext* t_context = nullptr;
thread_local int t_errors_allowed = 0;

int environment(const char* name, int fallback) {
    const char* value = std::getenv(name);
    return value != nullptr ? std::atoi(value) : fallback;
}

void GLAD_API_PTR on_gl_message(GLenum source, GLenum type, GLuint, GLenum, GLsizei, const GLchar* message,
                                const void*) {
    // A rejected shader comes back as a Status.
    if (source == GL_DEBUG_SOURCE_SHADER_COMPILER || t_errors_allowed > 0) return;
    if (type == GL_DEBUG_TYPE_ERROR || type == GL_DEBUG_TYPE_UNDEFINED_BEHAVIOR) {
        FAIL_CHECK("GL error: " << std::string(message));
    }
}

void watch(const HeadlessContext& headless) {
    t_context = &headless;
    count_gl_allocations(headless.context);
    glEnable(GL_DEBUG_OUTPUT);
    glEnable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    glDebugMessageCallback(on_gl_message, nullptr);
    if (const char* folder = std::getenv("FNGFX_TEST_SHADERS")) dump_shaders(headless.context, folder);
}

void list_skipped(const std::string& program) {
    std::map<std::string, std::string> by_reason;
    for (const doctest::detail::TestCase& test : doctest::detail::getRegisteredTests())
        if (test.m_skip)
            by_reason[test.m_description ? test.m_description : "of no stated reason"] +=
                std::string("  ") + test.m_name + "\n";
    for (const auto& [reason, names] : by_reason)
        std::printf("%s skips these, because %s:\n%s", program.c_str(), reason.c_str(), names.c_str());
    if (by_reason.empty()) std::printf("%s skips nothing.\n", program.c_str());
}

} // namespace

void expect_ok(const Status& status, bool fatal, const char* file, int line) {
    if (status) {
        CHECK(status.message.empty());
    } else if (fatal) {
        ADD_FAIL_AT(file, line, status.message);
    } else {
        ADD_FAIL_CHECK_AT(file, line, status.message);
    }
}

void expect_refusal(const Status& status, StatusCode code, const char* words, const char* file, int line) {
    INFO(std::string(file), ":", line, ": expected \"", std::string(words), "\", got \"", status.message, "\"");
    CHECK(status.code == code);
    CHECK(status.message.find(words) != std::string::npos);
}

Skip needs_data() {
    static const std::string reason =
        "there is no footage or model at " + reference::data_path() + " (FNGFX_TEST_DATA)";
    return {!reference::has_data() && environment("FNGFX_REQUIRE_DATA", 0) == 0, reason.c_str()};
}

Skip too_long_for_ci() {
    return {scale() == 1, "they take long (FNGFX_TEST_SCALE=2 runs them)"};
}

int scale() {
    return std::max(1, environment("FNGFX_TEST_SCALE", 1));
}

const Limits& limits() {
    return t_context->context.info.limits;
}

ContextStats stats() {
    ContextStats counted = context_stats(t_context->context);
    counted.allocations = gl_allocations();
    return counted;
}

HeadlessDesc headless_desc() {
    return {.device = environment("FNGFX_TEST_DEVICE", -1),
            .debug = true,
            .context = {.baseline = environment("FNGFX_TEST_BASELINE", 0) != 0}};
}

OwnContext::OwnContext(const ContextDesc& desc, bool compile_context)
    : headless(headless_create(
          {.device = headless_desc().device, .debug = true, .context = desc, .compile_context = compile_context})),
      m_outer(t_context) {
    REQUIRE_OK(headless);
    watch(headless);
}

OwnContext::~OwnContext() {
    headless_destroy(headless);
    t_context = m_outer;
    if (m_outer != nullptr) headless_make_current(*m_outer);
}

AllowGlErrors::AllowGlErrors() {
    ++t_errors_allowed;
}

AllowGlErrors::~AllowGlErrors() {
    --t_errors_allowed;
}

TempDir::TempDir() {
    const std::string stem = (std::filesystem::temp_directory_path() / "fngfx-").generic_string();
    do path = stem + std::to_string(std::random_device()());
    while (!std::filesystem::create_directory(path));
}

TempDir::~TempDir() {
    std::error_code ignored;
    std::filesystem::remove_all(path, ignored);
}

} // namespace test

int main(int argc, char** argv) {
    if (argc == 2 && std::string_view(argv[1]) == "--list-skipped") {
        test::list_skipped(std::filesystem::path(argv[0]).filename().string());
        return 0;
    }
    const HeadlessContext headless = headless_create(test::headless_desc());
    if (!headless) {
        std::fprintf(stderr, "The tests need an OpenGL context: %s\n", headless.status.message.c_str());
        return 1;
    }
    gladLoadGL(headless_get_proc);
    test::watch(headless);
    std::printf("Testing on %s\n", headless.context.info.renderer.c_str());
    if (test::environment("FNGFX_REQUIRE_GPU_KERNELS", 0) != 0 && test::limits().software) {
        std::fprintf(stderr, "A GPU's kernels are required, but the library takes this renderer for software\n");
        return 1;
    }
    if (!reference::has_data()) std::printf("No test data at %s\n", reference::data_path().c_str());
    return doctest::Context(argc, argv).run();
}
