#include "media/annotate.h"

extern "C" {
#include <libavutil/avstring.h>
}
#include <stb_truetype.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace fn::media {
namespace {

constexpr Colour k_ink{16, 16, 20};

/// Pixels [left, right) x [top, bottom), which may lie outside the canvas.
struct Area {
    int left, top, right, bottom;
};

class RgbaCanvas final : public Canvas {
public:
    explicit RgbaCanvas(Frame& frame) : Canvas(frame.width, frame.height), m_rgba(frame.rgba.data()) {}

    void blend(int x, int y, Colour colour, int coverage) override {
        std::uint8_t* pixel = m_rgba + 4 * (std::size_t{1} * y * width + x);
        const std::array<int, 4> target{colour.r, colour.g, colour.b, 255};
        for (int c = 0; c < 4; ++c) mix(pixel[c], target[c], coverage);
    }

private:
    std::uint8_t* m_rgba;
};

void blend(Canvas& canvas, int x, int y, Colour colour, int coverage) {
    if (x >= 0 && y >= 0 && x < canvas.width && y < canvas.height) canvas.blend(x, y, colour, coverage);
}

/// With `dash` above 0, in diagonal stripes that wide, which make dashes of any thin line.
void fill(Canvas& canvas, Area area, Colour colour, int dash = 0) {
    for (int y = std::max(area.top, 0); y < std::min(area.bottom, canvas.height); ++y)
        for (int x = std::max(area.left, 0); x < std::min(area.right, canvas.width); ++x)
            if (dash == 0 || (x + y) / dash % 2 == 0) blend(canvas, x, y, colour, 255);
}

void outline(Canvas& canvas, Area box, int thickness, Colour colour, int dash) {
    const Area outer{box.left - thickness, box.top - thickness, box.right + thickness, box.bottom + thickness};
    fill(canvas, {outer.left, outer.top, outer.right, box.top}, colour, dash);
    fill(canvas, {outer.left, box.bottom, outer.right, outer.bottom}, colour, dash);
    fill(canvas, {outer.left, box.top, box.left, box.bottom}, colour, dash);
    fill(canvas, {box.right, box.top, outer.right, box.bottom}, colour, dash);
}

/// One line of text at a given height in pixels.
class Line {
public:
    Line(const std::string& text, int height) : m_height(height) {
        stbtt_InitFont(&m_font, font_data().data(), 0);
        m_scale = stbtt_ScaleForPixelHeight(&m_font, static_cast<float>(height));
        const auto* next = reinterpret_cast<const std::uint8_t*>(text.data());
        const auto* end = next + text.size();
        while (next < end) {
            std::int32_t letter = 0;
            if (av_utf8_decode(&letter, &next, end, 0) < 0) letter = 0xFFFD;
            const int glyph = stbtt_FindGlyphIndex(&m_font, letter);
            int advance = 0;
            stbtt_GetGlyphHMetrics(&m_font, glyph, &advance, nullptr);
            m_glyphs.push_back({glyph, m_width});
            m_width += static_cast<int>(std::lround(advance * m_scale));
        }
    }

    int width() const { return m_width; }

    void draw(Canvas& canvas, int left, int top) const {
        const int baseline = top + m_height * 4 / 5;
        for (const auto& [glyph, offset] : m_glyphs) {
            int width = 0, height = 0, dx = 0, dy = 0;
            unsigned char* coverage = stbtt_GetGlyphBitmap(&m_font, m_scale, m_scale, glyph, &width, &height, &dx, &dy);
            for (int y = 0; coverage && y < height; ++y)
                for (int x = 0; x < width; ++x)
                    blend(canvas, left + offset + dx + x, baseline + dy + y, k_ink, coverage[y * width + x]);
            stbtt_FreeBitmap(coverage, nullptr);
        }
    }

private:
    struct Glyph {
        int index, offset;
    };
    stbtt_fontinfo m_font{};
    std::vector<Glyph> m_glyphs;
    float m_scale = 0;
    int m_height = 0;
    int m_width = 0;
};

bool overlap(Area a, Area b) {
    return a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
}

/// A tab of this size inside the canvas: on the box's top-left corner or, if one of `taken` is in the way, near it.
Area place_tab(const Canvas& canvas, Area box, int width, int height, std::span<const Area> taken) {
    const auto at = [&](int wanted_top) {
        const int left = std::max(0, std::min(box.left, canvas.width - width));
        const int top = std::max(0, std::min(wanted_top, canvas.height - height));
        return Area{left, top, left + width, top + height};
    };
    for (const int top : {box.top - height, box.bottom, box.top - 2 * height, box.bottom + height})
        if (std::none_of(taken.begin(), taken.end(), [&](Area other) { return overlap(at(top), other); }))
            return at(top);
    return at(box.top - height);
}

int to_pixel(float coordinate) {
    constexpr float k_far_outside = 4 * k_max_side;
    return static_cast<int>(std::lround(std::fmin(std::fmax(coordinate, -k_far_outside), k_far_outside)));
}

} // namespace

Colour track_colour(std::uint32_t id) {
    constexpr double k_golden_ratio = 0.6180339887;
    const double hue = std::fmod(0.52 + id * k_golden_ratio, 1.0) * 6;
    const auto channel = [hue](double offset) {
        const double k = std::fmod(offset + hue, 6.0);
        return static_cast<std::uint8_t>(255 * (1 - 0.68 * std::clamp(std::min(k, 4 - k), 0.0, 1.0)));
    };
    return {channel(5), channel(3), channel(1)};
}

void annotate(Canvas& canvas, std::span<const Annotation> annotations) {
    const int side = std::min(canvas.width, canvas.height);
    const int thickness = std::max(1, (side + 180) / 360);
    const int text_height = std::max(13, side / 36);
    const int margin = text_height / 4;

    std::vector<std::pair<const Annotation*, Area>> labelled;
    for (const Annotation& annotation : annotations) {
        const gfx::Box& b = annotation.box;
        const Area box{to_pixel(b.x), to_pixel(b.y), to_pixel(b.x + b.w), to_pixel(b.y + b.h)};
        if (box.right < 0 || box.bottom < 0 || box.left > canvas.width || box.top > canvas.height) continue;
        outline(canvas, box, thickness, annotation.colour, annotation.dashed ? 3 * thickness : 0);
        if (!annotation.label.empty())
            labelled.emplace_back(&annotation, Area{box.left - thickness, box.top, box.right, box.bottom});
    }

    std::vector<Area> tabs;
    for (const auto& [annotation, box] : labelled) {
        const Line line(annotation->label, text_height);
        const Area tab = place_tab(canvas, box, line.width() + 2 * margin, text_height + 2, tabs);
        fill(canvas, tab, annotation->colour);
        line.draw(canvas, tab.left + margin, tab.top + 1);
        tabs.push_back(tab);
    }
}

void annotate(Frame& frame, std::span<const Annotation> annotations) {
    RgbaCanvas canvas(frame);
    annotate(canvas, annotations);
}

std::vector<Annotation> track_annotations(std::span<const gfx::Track> tracks,
                                          const std::function<std::string(int class_id)>& class_name) {
    std::vector<Annotation> annotations;
    for (const gfx::Track& track : tracks) {
        const bool lost = track.state == gfx::TrackState::lost;
        std::string label = "#" + std::to_string(track.id) + " ";
        if (const std::string name = class_name ? class_name(track.class_id) : ""; !name.empty()) label += name + " ";
        const bool is_share = track.score >= 0 && track.score <= 1; // A file's scores may be on any scale.
        const std::string score = std::to_string(std::llround((is_share ? 100 : 1) * track.score));
        label += lost ? "lost" : is_share ? score + "%" : score;
        annotations.push_back({.box = track.box, .colour = track_colour(track.id), .label = label, .dashed = lost});
    }
    return annotations;
}

} // namespace fn::media
