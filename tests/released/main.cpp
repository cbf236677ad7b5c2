// FROZEN: a user's program, written against release 0.1.0. Never edit it to make a change pass: mend the change.
#include "released.h"

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <filesystem>
#include <fstream>

namespace released {

namespace {

int g_failures = 0;

template <class... Arguments>
void gl(const char* name, Arguments... arguments) {
    reinterpret_cast<void (*)(Arguments...)>(headless_get_proc(name))(arguments...);
}

void* untyped_get_proc(const char* name) {
    return reinterpret_cast<void*>(headless_get_proc(name));
}

void check_contexts(const HeadlessContext& headless) {
    headless_release_current();
    expect(ssbo_create(4).status.code == StatusCode::no_context);
    ok(headless_make_current(headless));
    const Ssbo foreign = made(ssbo_create(4));

    int logged = 0;
    Context context =
        made(context_create(headless_get_proc, {[&logged](const Status&) { ++logged; }, "", 1 << 20, true}));
    expect(static_cast<bool>(context) && !context.info.renderer.empty() && context.info.limits.storage_blocks == 8);
    expect(ssbo_create(2 << 20).status.code == StatusCode::out_of_memory && logged == 1);
    expect(ssbo_bind(foreign, 0).code == StatusCode::wrong_context);
    expect(ssbo_bind(Ssbo(), 0).code == StatusCode::empty_object);
    const Ssbo buffer = made(ssbo_create(256));
    expect(context_stats(context).gpu_bytes >= 256 && context_stats(context).allocations > 0);
    context_release_current();
    ok(context_make_current(context));
    context_destroy(context);
    expect(!context && context_stats(context).gl_objects == 0);

    context = made(context_create(untyped_get_proc));
    context_abandon(context);
    expect(!context);
    ok(context_make_current(headless.context));
}

/// The picture, the template and the video of commands.sh. The square moves 2 pixels to the right in each frame.
void write_pictures(const std::string& folder) {
    const auto text = [](const std::vector<std::uint8_t>& pixels) { return std::string(pixels.begin(), pixels.end()); };
    const std::string picture = text(square_pixels({32, 32}));
    std::ofstream(folder + "/picture.pgm", std::ios::binary) << "P5 128 128 255\n" << picture;
    std::ofstream pattern(folder + "/template.pgm", std::ios::binary);
    pattern << "P5 32 32 255\n";
    for (int y = 32; y < 64; ++y) pattern << picture.substr(y * 128 + 32, 32);
    std::ofstream video(folder + "/video.y4m", std::ios::binary);
    video << "YUV4MPEG2 W128 H128 F25:1 Ip A1:1 Cmono XCOLORRANGE=FULL\n";
    for (int frame = 0; frame < 4; ++frame) video << "FRAME\n" << text(square_pixels({32 + 2 * frame, 32}));
}

} // namespace

void expect(bool holds, const std::string& what, Place place) {
    if (holds) return;
    std::fprintf(stderr, "%s:%u: %s\n", place.file, place.line, what.c_str());
    ++g_failures;
}

void expect_near(const Floats& found, const Floats& wanted, float within, Place place) {
    std::string text = "found";
    for (const float value : found) text += " " + std::to_string(value);
    const auto near = [within](float a, float b) { return std::abs(a - b) <= within; };
    expect(std::equal(found.begin(), found.end(), wanted.begin(), wanted.end(), near), text, place);
}

void ok(const Status& status, Place place) {
    expect(status.ok() && static_cast<bool>(status) && status.message.empty(), status.message, place);
}

void finish() {
    gl("glFinish");
}

Floats through_shader(const BufferView& view, const std::string& declarations, const std::string& values) {
    Floats found(std::count(values.begin(), values.end(), ',') + 1);
    const std::string body = declarations + R"(
        layout(std430, binding = 1) writeonly buffer Found { float found[]; };
        void main() {
            float values[] = float[](VALUES);
            if (gl_GlobalInvocationID.x < values.length()) found[gl_GlobalInvocationID.x] = values[gl_GlobalInvocationID.x];
        })";
    // NVIDIA's compiler does not convert an array constructor's integers by itself.
    std::string floats = "float(";
    for (const char c : values) floats += c == ',' ? "), float(" : std::string(1, c);
    ComputeProgram program = made(compile_compute(body, 64, "#define VALUES " + floats + ")\n"));
    const Ssbo out = made(ssbo_create(found.size() * sizeof(float)));
    constexpr unsigned k_storage_buffer = 0x90D2;
    gl("glUseProgram", program.program);
    gl("glBindBufferRange", k_storage_buffer, 0U, view.id, view.offset, view.bytes);
    ok(ssbo_bind(out, 1));
    ok(dispatch_1d(std::ssize(found), 64));
    ok(barrier_storage());
    ok(barrier_buffer_update());
    ok(ssbo_readback(out, 0, out.bytes, found.data()));
    gl("glUseProgram", 0U);
    ok(delete_compute_program(program));
    expect(program.program == 0);
    return found;
}

std::vector<std::uint8_t> square_pixels(glm::ivec2 corner) {
    std::vector<std::uint8_t> pixels(std::size_t{128} * 128, 32);
    for (int y = 0; y < 32; ++y) {
        for (int x = 0; x < 32; ++x) {
            const int cell = y / 4 * 8 + x / 4;
            pixels[(corner.y + y) * 128 + corner.x + x] = 128 + (cell * cell * cell * 31 + cell * 57) % 127;
        }
    }
    return pixels;
}

GpuImage square_image(glm::ivec2 corner) {
    GpuImage image = made(gpu_image_create({{128, 128}, PixelFormat::r8}));
    const std::vector<std::uint8_t> pixels = square_pixels(corner);
    ok(gpu_image_upload(image, std::as_bytes(std::span(pixels))));
    return image;
}

} // namespace released

int main(int argc, char** argv) try {
    using namespace released;
    if (argc != 2) throw std::runtime_error("usage: fngfx-released FOLDER, in which it writes its files");
    const std::string folder = argv[1];
    std::filesystem::create_directories(folder);
    write_pictures(folder);

    const std::vector<Result<std::string>> devices = headless_devices();
    expect(!devices.empty());
    HeadlessContext headless = headless_create();
    if (!headless) throw std::runtime_error(headless.status.message);
    check_fields();
    check_contexts(headless);
    check_core();
    check_histograms();
    check_vision();
    check_layers();
    check_models(folder);
    headless_destroy(headless);
    expect(!headless);
    return g_failures == 0 ? 0 : 1;
} catch (const std::exception& error) {
    std::fprintf(stderr, "error: %s\n", error.what());
    return 1;
}
