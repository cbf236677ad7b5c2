#pragma once

#include "media/frame.h"

#include "gfx/vision/gpu_tracker.h"

#include <functional>
#include <span>
#include <string>

namespace fn::media {

struct Colour {
    std::uint8_t r = 0, g = 0, b = 0;
};

struct Annotation {
    gfx::Box box;
    Colour colour;
    std::string label; ///< UTF-8, drawn as it stands.
    bool dashed = false;
};

/// A bright colour for a track; neighbouring ids are far apart in hue.
Colour track_colour(std::uint32_t id);

/// What is drawn on.
class Canvas {
public:
    Canvas(int columns, int rows) : width(columns), height(rows) {}
    virtual ~Canvas() = default;

    /// Mixes `coverage` 255ths of `colour` into a pixel that lies inside.
    virtual void blend(int x, int y, Colour colour, int coverage) = 0;

    int width, height;

protected:
    static void mix(std::uint8_t& sample, int target, int coverage) {
        sample = (sample * (255 - coverage) + target * coverage + 127) / 255;
    }
};

/// Draws outlines and labels in a size that suits the canvas. Boxes may lie partly or wholly outside.
void annotate(Canvas& canvas, std::span<const Annotation> annotations);

/// The same on a frame of 8-bit RGBA.
void annotate(Frame& frame, std::span<const Annotation> annotations);

/// Each track in its colour, with its id, its class's name if there is one, and its score. A lost one is dashed.
std::vector<Annotation> track_annotations(std::span<const gfx::Track> tracks,
                                          const std::function<std::string(int class_id)>& class_name = {});

/// The TrueType font that labels use (DejaVu Sans), embedded in the program.
std::span<const unsigned char> font_data();

} // namespace fn::media
