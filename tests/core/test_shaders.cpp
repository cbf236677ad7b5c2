#include "gfx/detail/paths.h"
#include "gfx/gpu_compute_program.h"
#include "gfx/gpu_dispatch.h"
#include "support/hostile_host.h"
#include "support/test_gpu.h"

#include <glad/gl.h>

#include <bit>
#include <cmath>
#include <filesystem>
#include <fstream>

using namespace fn::gfx;
using namespace fn::gfx::detail;

namespace {

constexpr const char* k_write_value = "layout(std430, binding = 0) buffer B { uint v; }; void main() { v = VALUE; }";

/// Compiles and runs a program that writes `value`, and gives what it wrote.
unsigned run_writing(const std::string& value) {
    ComputeProgram program = compile_compute(k_write_value, 1, "#define VALUE " + value);
    REQUIRE_OK(program);
    const Ssbo ssbo = ssbo_create(4);
    glUseProgram(program.program);
    ssbo_bind(ssbo, 0);
    dispatch_1d(1, 1);
    glUseProgram(0);
    delete_compute_program(program);
    return test::download<unsigned>(ssbo)[0];
}

/// A fresh start with a cache in `folder`. Says whether the program came from it.
bool starts_from_cache(const std::string& folder) {
    const test::OwnContext own({.program_cache_dir = folder});
    CHECK(run_writing("42u") == 42);
    return test::stats().programs_cached == 1;
}

} // namespace

TEST_CASE("an error in the host's shader names its part and line") {
    const test::HostileHost host;
    const std::size_t objects = test::stats().gl_objects;
    const ComputeProgram in_body =
        compile_compute("void main() {\n\n    missing = 1;\n}", 1, "#define A 1\n#define B 2");
    CHECK_FALSE(in_body.ok);
    CHECK(in_body.program == 0);
    CHECK(in_body.err_msg == in_body.status.message);
    CHECK_REFUSED(in_body, compile_failed, "body:3: ");
    CHECK_REFUSED(compile_compute("void main() {}", 1, "\nconst int a = b;"), compile_failed, "preamble:2: ");
    CHECK_REFUSED(compile_compute("void not_main() {}", 1), compile_failed, "compile_compute");
    CHECK_REFUSED(compile_compute("void main() {}", 1 << 20), limit_exceeded, "local_size_x is 1048576");
    CHECK(test::stats().gl_objects == objects);
}

TEST_CASE("a program outlives its struct, and is deleted once") {
    const unsigned program = compile_compute("void main() {}", 64).program;
    CHECK(glIsProgram(program) == GL_TRUE);
    CHECK_OK(delete_compute_program(program));
    CHECK(glIsProgram(program) == GL_FALSE);
    CHECK_REFUSED(delete_compute_program(program), invalid_argument, "is not one that compile_compute made");
    CHECK_OK(delete_compute_program(0));
}

TEST_CASE("an error in an included file names that file and line") {
    static constexpr ShaderFile files[] = {
        {"main.comp",
         "#include \"group.glsl\"\n  #  include \"a/b.glsl\"\nlayout(local_size_x = 1) in;\nvoid main() {}"},
        {"a/b.glsl", "#include \"group.glsl\"\n\nint f() {\n    return missing;\n}"},
        {"dangling.comp", "\n#include \"nowhere.glsl\""},
    };
    const auto compile = [](const char* file) {
        return call("test", [&](Gpu& gpu) { gpu.kernel(file, {{"A", 1}}, files); });
    };
    const test::OwnContext own;
    test::dump_shaders(own.headless.context, {});
    CHECK_REFUSED(compile("main.comp"), compile_failed, "a/b.glsl:4: ");
    CHECK_REFUSED(compile("dangling.comp"), compile_failed, "dangling.comp:2: there is no shader file");
}

TEST_CASE("each vendor's way to number a line is understood") {
    ShaderSource source;
    source.append("a.glsl", "1\n2");
    source.append("b.comp", "1\n2");
    CHECK(source.locate("0:4(12): error: x\n") == "b.comp:2: error: x");
    CHECK(source.locate("0(3) : error C1503: x") == "b.comp:1: error C1503: x");
    CHECK(source.locate("ERROR: 0:2: 'x' : undeclared") == "a.glsl:2: 'x' : undeclared");
    CHECK(source.locate("0:99(1): error\nlink failed") == "0:99(1): error\nlink failed");
}

TEST_CASE("a kernel is compiled once for each set of defines") {
    test::with_gpu([](Gpu& gpu) {
        const auto probe = [&](int n) {
            return gpu.kernel("core/image_probe.comp", {{"N", n}}, test_shader_files()).program;
        };
        const unsigned first = probe(1);
        CHECK(probe(2) != first);
        const std::uint64_t built = test::stats().programs_built;
        CHECK(probe(1) == first);
        CHECK(test::stats().programs_built == built);
    });
}

TEST_CASE("a float reaches a shader exactly") {
    for (const float value : {0.1f, -3.0f, 1e30f, 16777216.0f, 1.17549435e-38f, -INFINITY}) {
        CAPTURE(value);
        CHECK(run_writing("floatBitsToUint(" + glsl_float(value) + ")") == std::bit_cast<unsigned>(value));
    }
}

TEST_CASE("the disk cache is used on the next start, and damage to it only costs time") {
    const test::TempDir temp;
    const std::string folder = temp / "caché/programs";
    const bool can_cache = test::limits().program_binaries;
    CHECK_FALSE(starts_from_cache(folder));
    CHECK(starts_from_cache(folder) == can_cache);
    if (!can_cache) return;

    const std::filesystem::path file = std::filesystem::directory_iterator(utf8_path(folder))->path();
    const auto size = std::filesystem::file_size(file);
    for (const auto cut : {size - 1, size / 2, decltype(size){3}}) {
        std::filesystem::resize_file(file, cut);
        CHECK_FALSE(starts_from_cache(folder));
    }
    std::fstream(file).seekp(static_cast<std::streamoff>(size / 2)).write("damage", 6);
    CHECK_FALSE(starts_from_cache(folder));
    CHECK(starts_from_cache(folder));
    CHECK_FALSE(starts_from_cache(folder + "/" + file.filename().string() + "/below a file"));
}
