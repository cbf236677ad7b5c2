// The built-in scene's motion. A frame is a view of the landscape with five sprites blended in.
#include "media/scene.h"

#include "media/detail/scene_art.h"

#include <glm/common.hpp>
#include <glm/ext/vector_uint4_sized.hpp>

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

namespace fn::media {
namespace {

using namespace detail;

constexpr int k_width = 960;
constexpr int k_height = 540;
constexpr int k_frames = 600;
constexpr double k_fps = 30;

/// A value that swings a whole number of times in the scene, so that the last frame leads into the first.
struct Swing {
    double middle, reach;
    int cycles;
    double phase; ///< In turns.

    double at(std::int64_t index) const {
        const double turns = static_cast<double>(cycles * (index % k_frames)) / k_frames + phase;
        return middle + reach * std::sin(2 * std::numbers::pi * turns);
    }
};

struct Flight {
    Swing x, y; ///< Of the centre.
    Swing height;
};

// In the picture, which none leaves. The second passes behind the first, and no others touch.
constexpr std::array<Flight, k_balloon_designs> k_flights{{
    {{250, 120, 2, 0.00}, {190, 55, 3, 0.50}, {170, 22, 1, 0.10}},
    {{390, 205, 2, 0.37}, {140, 30, 3, 0.48}, {116, 14, 2, 0.55}},
    {{790, 85, 2, 0.97}, {170, 75, 2, 0.30}, {136, 18, 1, 0.60}},
    {{585, 170, 1, 0.98}, {385, 40, 4, 0.55}, {98, 12, 2, 0.20}},
    {{190, 115, 3, 0.60}, {435, 30, 2, 0.00}, {82, 8, 1, 0.80}},
}};

/// Of the view's corner, in a landscape that is larger than the picture by a margin on every side.
constexpr Swing k_view_x{128, 120, 2, 0}, k_view_y{24, 20, 3, 0};
constexpr glm::ivec2 k_margin{static_cast<int>(k_view_x.middle), static_cast<int>(k_view_y.middle)};

/// Fills the frame with the part of the landscape at `corner`, bilinearly: a pan by whole pixels would judder.
void draw_view(const std::vector<std::uint8_t>& landscape, glm::dvec2 corner, Frame& frame) {
    constexpr std::size_t k_stride = std::size_t{4} * (k_width + 2 * k_margin.x), k_row = std::size_t{4} * k_width;
    const glm::ivec2 whole(corner), part(16.0 * glm::fract(corner)); // In sixteenths, so that sums fit 16 bits.
    const glm::ivec2 rest = 16 - part;
    const glm::u16vec4 weights(rest.x * rest.y, part.x * rest.y, rest.x * part.y, part.x * part.y);
    frame.rgba.resize(k_row * k_height);
    std::array<std::uint8_t, k_row> row{}; // which nothing aliases, so the loop is vectorised
    for (int y = 0; y < k_height; ++y) {
        const std::uint8_t* above = &landscape[(y + whole.y) * k_stride + std::size_t{4} * whole.x];
        const std::uint8_t* below = above + k_stride;
        for (std::size_t i = 0; i < k_row; ++i)
            row[i] = static_cast<std::uint16_t>(above[i] * weights.x + above[i + 4] * weights.y + below[i] * weights.z +
                                                below[i + 4] * weights.w + 128) >>
                     8;
        std::ranges::copy(row, &frame.rgba[y * k_row]);
    }
}

/// Blends the sprite, stretched bilinearly so that the balloon fills `box`, over the frame.
void draw(const Sprite& sprite, const gfx::Box& box, Frame& frame) {
    const float step_x = (sprite.width - 2) / box.w;
    const float step_y = (sprite.height - 2) / box.h;
    for (int y = static_cast<int>(box.y); y < static_cast<int>(std::ceil(box.y + box.h)); ++y) {
        const float v = std::clamp((y + 0.5F - box.y) * step_y + 0.5F, 0.0F, sprite.height - 1.001F);
        for (int x = static_cast<int>(box.x); x < static_cast<int>(std::ceil(box.x + box.w)); ++x) {
            const float u = std::clamp((x + 0.5F - box.x) * step_x + 0.5F, 0.0F, sprite.width - 1.001F);
            const int column = static_cast<int>(u), row = static_cast<int>(v);
            const glm::vec4* above = &sprite.texels[row * sprite.width + column];
            const glm::vec4* below = above + sprite.width;
            const glm::vec4 texel =
                glm::mix(glm::mix(above[0], above[1], u - column), glm::mix(below[0], below[1], u - column), v - row);
            std::uint8_t* pixel = &frame.rgba[4 * (y * k_width + x)];
            for (int c = 0; c < 3; ++c) pixel[c] = static_cast<std::uint8_t>(texel[c] + pixel[c] * (1 - texel.a));
        }
    }
}

class SceneSource final : public Source {
public:
    SceneSource() {
        m_info = {.kind = SourceKind::scene,
                  .name = "built-in scene",
                  .format = "generated 960x540 30 fps",
                  .width = k_width,
                  .height = k_height,
                  .fps = k_fps,
                  .frame_count = k_frames,
                  .duration_ms = 1000 * k_frames / k_fps,
                  .start_boxes = scene_boxes(0)};
        for (int design = 0; design < k_balloon_designs; ++design) {
            const Swing& height = k_flights[design].height;
            m_sprites[design] = paint_balloon(design, static_cast<int>(height.middle + height.reach));
        }
    }

    bool read(Frame& frame) override {
        if (m_next >= k_frames) return false;
        frame.width = k_width;
        frame.height = k_height;
        frame.bits = 8;
        frame.index = m_next;
        frame.time_ms = 1000.0 * m_next / k_fps;
        frame.damage.clear();
        frame.planes = nullptr;
        frame.transfer = gfx::Transfer::ordinary;
        draw_view(m_landscape, {k_view_x.at(m_next), k_view_y.at(m_next)}, frame);
        const auto boxes = scene_boxes(m_next++);
        for (std::size_t i = boxes.size(); i-- > 0;) draw(m_sprites[i], boxes[i], frame);
        return true;
    }

    std::int64_t skip_to(std::int64_t index) override {
        m_next = static_cast<int>(std::min<std::int64_t>(index, k_frames));
        return m_next - 1;
    }

    void seek(double time_ms) override {
        m_next = static_cast<int>(std::clamp(time_ms * k_fps / 1000 + 0.001, 0.0, k_frames - 1.0));
    }

private:
    std::vector<std::uint8_t> m_landscape = paint_landscape({k_width, k_height}, k_margin);
    std::array<Sprite, k_balloon_designs> m_sprites;
    int m_next = 0;
};

} // namespace

std::vector<gfx::Box> scene_boxes(std::int64_t index) {
    std::vector<gfx::Box> boxes;
    for (const Flight& flight : k_flights) {
        const auto height = static_cast<float>(flight.height.at(index));
        const float width = height * k_balloon_aspect;
        boxes.push_back({.x = static_cast<float>(flight.x.at(index)) - width / 2,
                         .y = static_cast<float>(flight.y.at(index)) - height / 2,
                         .w = width,
                         .h = height});
    }
    return boxes;
}

glm::vec2 scene_shift(std::int64_t index) {
    const std::int64_t before = index + k_frames - 1;
    return {k_view_x.at(before) - k_view_x.at(index), k_view_y.at(before) - k_view_y.at(index)};
}

std::unique_ptr<Source> open_scene() {
    return std::make_unique<SceneSource>();
}

} // namespace fn::media
