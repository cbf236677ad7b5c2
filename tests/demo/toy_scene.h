// A picture for the generated detectors.
#pragma once

#include "media/frame.h"
#include "onnx/toy_detectors.h"

namespace test {

/// The one in which `family` finds `toy_detection(family)`.
inline fn::media::Frame toy_frame(const std::string& family) {
    const fn::gfx::Box box = toy_detection(family).box;
    fn::media::Frame frame{.width = 192, .height = 96};
    for (int y = 0; y < frame.height; ++y) {
        for (int x = 0; x < frame.width; ++x) {
            const bool inside = x >= box.x && x < box.x + box.w && y >= box.y && y < box.y + box.h;
            for (const float level : k_toy_colour) frame.rgba.push_back(inside ? level : k_toy_ground);
            frame.rgba.push_back(255);
        }
    }
    return frame;
}

} // namespace test
