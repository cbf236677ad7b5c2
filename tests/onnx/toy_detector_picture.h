// Apart from toy_detectors.h, which programs without the tests' support use too.
#pragma once

#include "support/test_picture.h"
#include "toy_detectors.h"

#include <algorithm>

namespace test {

/// In which the toy detector of `family` finds its toy_detection.
inline TestPicture toy_picture(const std::string& family) {
    TestPicture picture({192, 96}, fn::gfx::PixelFormat::rgba8, k_toy_ground);
    const fn::gfx::Box box = toy_detection(family).box;
    TestPicture patch(glm::vec2(box.w, box.h), fn::gfx::PixelFormat::rgba8);
    std::ranges::fill(patch.pixels, k_toy_colour);
    picture.paste(patch, glm::vec2(box.x, box.y));
    return picture;
}

} // namespace test
