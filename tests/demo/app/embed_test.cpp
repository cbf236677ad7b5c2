// The embedding example's frame, and the samples of docs/embedding.md that are not part of it.
#include "demo/support.h"
#include "embed/renderer.h"

#include <glad/gl.h>

#include <algorithm>

using namespace fn::gfx;

namespace {

constexpr glm::ivec2 k_screen{320, 180};

/// A framebuffer in place of a window.
class Screen {
public:
    Screen() {
        glGenFramebuffers(1, &framebuffer);
        glBindFramebuffer(GL_FRAMEBUFFER, framebuffer);
        glFramebufferTexture(GL_FRAMEBUFFER, GL_COLOR_ATTACHMENT0, gpu_image_texture(m_image), 0);
    }

    void read() { REQUIRE_OK(gpu_image_readback(m_image, std::as_writable_bytes(std::span(m_pixels)))); }

    double mean_green() const {
        double sum = 0;
        for (const auto& pixel : m_pixels) sum += pixel[1];
        return sum / static_cast<double>(m_pixels.size());
    }

    /// What the outline of a tracked box encloses, as far as it lies within 10 pixels of `near`.
    Box outline_at(const Box& near) const {
        glm::vec2 low(k_screen), high(0);
        for (int y = std::max(near.y - 10, 0.0F); y < std::min<int>(near.y + near.h + 10, k_screen.y); ++y) {
            for (int x = std::max(near.x - 10, 0.0F); x < std::min<int>(near.x + near.w + 10, k_screen.x); ++x) {
                if (m_pixels[(k_screen.y - 1 - y) * k_screen.x + x] != Pixel{51, 255, 102, 255}) continue;
                low = {std::min<float>(low.x, x), std::min<float>(low.y, y)};
                high = {std::max<float>(high.x, x + 1), std::max<float>(high.y, y + 1)};
            }
        }
        constexpr float line = 3;
        return {low.x + line, low.y + line, high.x - low.x - 2 * line, high.y - low.y - 2 * line};
    }

    GLuint framebuffer = 0;

private:
    using Pixel = std::array<std::uint8_t, 4>;

    GpuImage m_image = gpu_image_create({.size = k_screen});
    std::vector<Pixel> m_pixels = std::vector<Pixel>(std::size_t{k_screen.x} * k_screen.y);
};

std::string without_indentation(const std::string& text) {
    std::string result = "\n";
    for (const char letter : text)
        if (letter != ' ' || result.back() != '\n') result += letter;
    return result;
}

} // namespace

TEST_CASE("embed: exposure and boxes follow the scene, straight from the library's buffers") {
    std::string failures;
    const test::OwnContext own({.log = [&](const Status& status) { failures += status.message; }});
    embed::Renderer renderer;
    Screen screen;
    std::vector<double> brightness;
    for (int frame = 0; frame <= 60; ++frame) { // from the brightest sun to the dimmest, 64 times less
        const ContextStats before = test::stats();
        renderer.draw(screen.framebuffer, k_screen, static_cast<float>(frame) / 15);
        CHECK(test::stats().waits == before.waits);
        if (frame > 0) CHECK(test::stats().allocations == before.allocations);
        if (frame % 10 != 0) continue;

        screen.read();
        brightness.push_back(screen.mean_green());
        for (const glm::vec4& bounds : renderer.scene.ball_bounds()) {
            INFO("frame ", frame);
            const Box ball{bounds[0], bounds[1], bounds[2], bounds[3]};
            CHECK(box_iou(screen.outline_at(ball), ball) > 0.7F);
        }
    }
    CHECK(std::ranges::min(brightness) > 120);
    CHECK(std::ranges::max(brightness) < 150);
    CHECK(failures.empty());
}

TEST_CASE("embed: the measurement of the host's state runs") {
    const test::Outcome run = test::run_program({test::program("fngfx-embed-cost")});
    CHECK_MESSAGE(run.status == 0, run.err);
    CHECK_CONTAINS(run.out, "save_and_restore_us");
}

TEST_CASE("embed: the guide's render loop polls, and its last sample lets go of a lost context") {
    test::OwnContext own;
    Context& context = own.headless.context;
    const GpuImage image = test::make_image({64, 64}, PixelFormat::r8, std::vector<std::uint8_t>(4096));
    const GLuint texture = gpu_image_texture(image);
    GpuTracker tracker = gpu_tracker_create({.method = TrackerMethod::ncc});
    REQUIRE_OK(gpu_tracker_add(tracker, image, {8, 8, 16, 16}));

    std::vector<Track> tracks;
    for (int frame = 0; frame < 2; ++frame) {
        glFinish();
        gpu_tracker_update(tracker, {.texture = texture, .origin = Origin::bottom_left});
        while (const Result<TrackerResult> result = gpu_tracker_poll(tracker))
            tracks = result->tracks; // result->frame says which update they belong to
    }
    CHECK(tracks.size() == 1);

    context_abandon(context); // the GL context has gone: no GL call from here on
    gpu_tracker_destroy(tracker);
    CHECK_REFUSED(gpu_tracker_create(), no_context, "context");
}

TEST_CASE("embed: every sample of the guide is part of a file that is compiled") {
    const auto read = [](const std::string& path) {
        return without_indentation(test::file_bytes(FNGFX_SOURCE_FOLDER "/" + path));
    };
    std::string sources = read("tests/demo/app/embed_test.cpp");
    for (const std::string name : {"first/CMakeLists.txt", "first/first.cpp", "main.cpp", "renderer.cpp",
                                   "shaders/exposure.frag", "shaders/box.vert"})
        sources += read("demo/embed/" + name);

    const std::string page = read("docs/embedding.md");
    int samples = 0;
    for (const char* fence : {"```cpp\n", "```glsl\n", "```cmake\n"}) {
        for (auto at = page.find(fence); at != std::string::npos; at = page.find(fence, at + 1), ++samples) {
            const auto start = page.find('\n', at);
            const std::string sample = page.substr(start, page.find("```", start) - start);
            CHECK_MESSAGE(test::contains(sources, sample), sample);
        }
    }
    CHECK(samples > 10);
}
