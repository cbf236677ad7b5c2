// If a header fails here, it must put Xlib's macro aside as gfx/status.h does, or it uses another of Xlib's names.
#include <doctest/doctest.h>

#include <type_traits>

// clang-format off
#include <X11/Xlib.h>
#include "public_headers.h"
#include <X11/Xutil.h>
// clang-format on

static_assert(std::is_same_v<Status, int>, "The host still has Xlib's Status");

TEST_CASE("the library is used in a file that includes Xlib before its headers") {
    const auto status = fn::gfx::gpu_histogram_1d_clear({});
    CHECK(status.code == fn::gfx::StatusCode::empty_object);
    CHECK(fn::gfx::gpu_histogram_1d_create(4).status.ok());
}
