// What every test file needs. main() opens one headless debug context for the whole program; any GL error fails the
// test that caused it. docs/testing.md lists the environment's settings.
#pragma once

#include "gfx/gpu_image.h"
#include "gfx/gpu_ssbo.h"
#include "gfx/headless/headless_context.h"
#include "reference/data.h"
#include "reference/random.h"

#include <doctest/doctest.h>

#include <vector>

namespace test {

using fn::gfx::Status;
using reference::data_path;
using reference::Random;

inline const Status& status_of(const Status& status) {
    return status;
}
template <class T>
const Status& status_of(const T& object_or_result) {
    return object_or_result.status;
}

void expect_ok(const Status& status, bool fatal, const char* file, int line);
void expect_refusal(const Status& status, fn::gfx::StatusCode code, const char* words, const char* file, int line);

/// These take a Status, a Result or a created object, and print its message on failure.
#define CHECK_OK(...) test::expect_ok(test::status_of(__VA_ARGS__), false, __FILE__, __LINE__)
#define REQUIRE_OK(...) test::expect_ok(test::status_of(__VA_ARGS__), true, __FILE__, __LINE__)
/// The call fails with `StatusCode::code`, and its message contains `words`.
#define CHECK_REFUSED(call, code, words)                                                                               \
    test::expect_refusal(test::status_of(call), fn::gfx::StatusCode::code, words, __FILE__, __LINE__)

/// `TEST_CASE("..." * Skip{...})`. The program's `--list-skipped`, with which tests/run.sh ends, gives the reason.
struct Skip {
    bool skipped;
    const char* reason;

    void fill(doctest::detail::TestCase& test) const {
        test.m_skip = skipped;
        if (skipped) test.m_description = reason;
    }
};

/// Skips without the test data, unless that is required.
Skip needs_data();
/// Skips unless more cases than CI's are asked for.
Skip too_long_for_ci();

/// For a case that takes llvmpipe about 10 s or more with its shaders cached. CI does not repeat it in other settings.
inline doctest::test_suite slow() {
    return {"slow"};
}
/// tests/run.sh runs it, but CI has no time to.
inline doctest::test_suite slowest() {
    return {"slowest"};
}

/// How many times more seeded cases to run than CI does.
int scale();

/// Of the context that tests are running on: the program's, or the innermost OwnContext's.
const fn::gfx::Limits& limits();
/// `allocations` is not the library's own count, but that of the GL calls which allocate.
fn::gfx::ContextStats stats();

/// What the program's context was made with.
fn::gfx::HeadlessDesc headless_desc();

/// A second context, current on this thread while it lives, for tests that need other settings or that destroy it.
class OwnContext {
public:
    explicit OwnContext(const fn::gfx::ContextDesc& desc = headless_desc().context, bool compile_context = false);
    ~OwnContext();
    OwnContext(const OwnContext&) = delete;
    OwnContext& operator=(const OwnContext&) = delete;

    fn::gfx::HeadlessContext headless;

private:
    const fn::gfx::HeadlessContext* m_outer;
};

/// While it lives, GL errors on this thread are expected.
struct AllowGlErrors {
    AllowGlErrors();
    ~AllowGlErrors();
};

/// A new, empty folder that is removed with all that it holds.
struct TempDir {
    TempDir();
    ~TempDir();
    TempDir(const TempDir&) = delete;
    TempDir& operator=(const TempDir&) = delete;

    std::string operator/(const std::string& name) const { return path + "/" + name; }

    std::string path;
};

template <class T>
fn::gfx::GpuImage make_image(glm::ivec2 size, fn::gfx::PixelFormat format, const std::vector<T>& pixels) {
    fn::gfx::GpuImage image = fn::gfx::gpu_image_create({.size = size, .format = format});
    REQUIRE_OK(fn::gfx::gpu_image_upload(image, std::as_bytes(std::span(pixels))));
    return image;
}

template <class T>
fn::gfx::Ssbo make_ssbo(const std::vector<T>& values) {
    fn::gfx::Ssbo ssbo = fn::gfx::ssbo_create(values.size() * sizeof(T), values.data());
    REQUIRE_OK(ssbo);
    return ssbo;
}

template <class T>
std::vector<T> download(const fn::gfx::BufferView& view) {
    std::vector<T> values(view.bytes / sizeof(T));
    REQUIRE_OK(fn::gfx::buffer_readback(view.part(0, values.size() * sizeof(T)), values.data()));
    return values;
}

} // namespace test
