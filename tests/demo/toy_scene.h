// Pictures for the generated models.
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

/// For write_toy_portrait: a red disc around (90, 60), before columns of 80 and 160.
inline fn::media::Frame toy_portrait_frame() {
    fn::media::Frame frame{.width = 192, .height = 128};
    for (int y = 0; y < frame.height; ++y) {
        for (int x = 0; x < frame.width; ++x) {
            const bool inside = (x - 90) * (x - 90) + (y - 60) * (y - 60) < 33 * 33;
            const int grey = x % 2 == 0 ? 80 : 160;
            for (const int level : {250, 0, 0}) frame.rgba.push_back(inside ? level : grey);
            frame.rgba.push_back(255);
        }
    }
    return frame;
}

} // namespace test
