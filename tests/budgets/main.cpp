// Runs jobs on the device that run.sh provides, and holds each kernel that they compile to the budgets. Every kernel
// gets a line on standard output, and one that fails gets another on standard error.
#include "gfx/detail/device.h"
#include "gfx/gpu_compute_program.h"
#include "gfx/headless/headless_context.h"
#include "jobs.h"

#include <CLI/CLI.hpp>
#include <sys/time.h>
#include <unistd.h>

#include <cmath>
#include <csignal>
#include <cstdio>
#include <ctime>
#include <regex>
#include <set>
#include <sstream>

using namespace fn::gfx;
using detail::text;

namespace {

constexpr int k_max_spills = 16;
constexpr double k_max_seconds = 2;
/// A kernel that has failed may go on compiling for many minutes, so the program ends after this long.
constexpr int k_give_up_seconds = 8;

double seconds_since(std::clock_t start) {
    return static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
}

/// How many times slower than an AMD EPYC core this one is now, at work that chases pointers as a compiler does.
double slowness() {
    constexpr double k_epyc_seconds = 0.07;
    double least = HUGE_VAL;
    for (int attempt = 0; attempt < 3; ++attempt) {
        std::set<unsigned> tree;
        const std::clock_t start = std::clock();
        for (unsigned i = 0; i < 200'000; ++i) tree.insert(i * 2654435761U);
        least = std::min(least, seconds_since(start));
    }
    return least / k_epyc_seconds;
}

/// Keeps more values alive than any GPU has registers for.
std::string spilling_kernel() {
    std::string loads, stores;
    for (int i = 0; i < 80; ++i) {
        loads += text("vec4 v", i, " = values[gl_LocalInvocationIndex + ", 128 * i, "u];\n");
        stores += text("values[gl_LocalInvocationIndex + ", 64 * i, "u] = v", i, ";\n");
    }
    return text("layout(std430, binding = 0) coherent buffer Values { vec4 values[]; };\nvoid main() {\n", loads,
                "memoryBarrierBuffer();\nbarrier();\n", stores, "}");
}

/// The library compiles and links one program after another, so the calls in between belong to one kernel.
struct Meter {
    detail::GlTable gl{}; ///< The driver's own functions.
    std::string chip;
    std::map<std::string, std::string> files; ///< By source.
    std::string kernel;                       ///< The file and its defines. Empty for one that is not the library's.
    std::string last_words;
    std::clock_t start = 0;
    int spills = -1; ///< Until the driver has told.
    int kernels = 0, failures = 0;
} meter;

std::string describe(const std::string& file, const std::string& source) {
    constexpr std::string_view k_define = "#define ";
    constexpr std::size_t k_longest = 40;
    std::istringstream lines(source.substr(source.find('\n') + 1));
    std::string all = file;
    for (std::string line; std::getline(lines, line) && line.starts_with(k_define);) {
        all += text(all == file ? " with " : ", ", line.substr(k_define.size(), k_longest));
    }
    return all;
}

void set_alarm(int cpu_seconds) {
    const itimerval timer{.it_interval = {}, .it_value = {cpu_seconds, 0}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

void give_up(int /*signal*/) {
    _exit(write(STDERR_FILENO, meter.last_words.data(), meter.last_words.size()) < 0 ? 2 : 1);
}

/// Mesa reports a kernel's statistics as a debug message, on Intel once for each SIMD width that it keeps.
void GLAD_API_PTR on_message(GLenum, GLenum, GLuint, GLenum, GLsizei, const GLchar* message, const void*) {
    static const std::regex figure(R"(Spilled VGPRs: (\d+)|CS SIMD\d+ shader: .* (\d+):\d+ spills)");
    if (std::cmatch found; std::regex_search(message, found, figure)) {
        meter.spills = std::max(meter.spills, std::stoi(found[found[1].matched ? 1 : 2]));
    }
}

void GLAD_API_PTR begin_kernel(GLuint shader, GLsizei count, const GLchar* const* strings, const GLint* lengths) {
    const auto file = meter.files.find(strings[0]);
    meter.kernel = file != meter.files.end() ? describe(file->second, file->first) : "";
    meter.last_words = text(meter.chip, ": gave up compiling after ", k_give_up_seconds, " s: ", meter.kernel, "\n");
    meter.spills = -1;
    meter.start = std::clock();
    set_alarm(k_give_up_seconds);
    meter.gl.ShaderSource(shader, count, strings, lengths);
}

void GLAD_API_PTR end_kernel(GLuint program) {
    meter.gl.LinkProgram(program);
    set_alarm(0);
    if (meter.kernel.empty()) return;
    const double seconds = seconds_since(meter.start);
    const auto print = [&](std::FILE* to) {
        const std::string spills = meter.spills < 0 ? "unknown" : text(meter.spills);
        std::fprintf(to, "%s: %s spills, %.2f s: %s\n", meter.chip.c_str(), spills.c_str(), seconds,
                     meter.kernel.c_str());
        std::fflush(to);
    };
    print(stdout);
    ++meter.kernels;
    const bool in_time = seconds <= k_max_seconds || seconds <= k_max_seconds * slowness();
    if (meter.spills >= 0 && meter.spills <= k_max_spills && in_time) return;
    print(stderr);
    ++meter.failures;
}

void start_meter(detail::Device& device) {
    meter.gl = device.gl;
    device.on_kernel_source = [](std::string_view file, const std::string& source) { meter.files[source] = file; };
    device.gl.ShaderSource = begin_kernel;
    device.gl.LinkProgram = end_kernel;
    device.gl.Enable(GL_DEBUG_OUTPUT);
    // Synchronous messages also make Mesa finish compiling before the link returns.
    device.gl.Enable(GL_DEBUG_OUTPUT_SYNCHRONOUS);
    device.gl.DebugMessageControl(GL_DONT_CARE, GL_DONT_CARE, GL_DONT_CARE, 0, nullptr, GL_TRUE);
    device.gl.DebugMessageCallback(on_message, nullptr);
    std::signal(SIGPROF, give_up);
}

void run(const std::string& folder, const std::vector<std::string>& names, const std::vector<std::string>& models) {
    const HeadlessContext headless = headless_create({.debug = true});
    if (!headless) throw std::runtime_error(headless.status.message);
    start_meter(*headless.context.device);
    const ComputeProgram spilling = compile_compute(spilling_kernel(), 64, "");
    if (meter.spills <= k_max_spills) {
        throw std::runtime_error(text(headless.context.info.renderer, " reports ", meter.spills,
                                      " spills of a kernel that must spill more ", spilling.err_msg));
    }
    for (const auto& [name, job] : budgets::jobs()) {
        if ((names.empty() && models.empty()) || std::ranges::count(names, name) > 0) job(folder);
    }
    for (const std::string& model : models) budgets::compile_model(model);
    std::printf("%s: %d kernels, %d over budget, on %s\n", meter.chip.c_str(), meter.kernels, meter.failures,
                headless.context.info.renderer.c_str());
}

} // namespace

int main(int argc, char** argv) try {
    CLI::App app(text("Fails if a kernel spills more than ", k_max_spills, " registers or takes more than ",
                      k_max_seconds, " s to compile."));
    std::string folder;
    std::vector<std::string> names, models;
    app.add_option("--chip", meter.chip, "What to call the device")->required();
    app.add_option("--folder", folder, "Where to write generated models")->required()->check(CLI::ExistingDirectory);
    app.add_option("jobs", names, "All by default")->check(CLI::IsMember(budgets::jobs()));
    app.add_option("--model", models, "ONNX files with fixed sizes, in place of the default jobs")
        ->check(CLI::ExistingFile);
    CLI11_PARSE(app, argc, argv);
    run(folder, names, models);
    return meter.failures == 0 && meter.kernels > 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "%s: %s\n", meter.chip.c_str(), error.what());
    return 1;
}
