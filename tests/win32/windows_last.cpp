#include "support/test.h"

#undef NOMINMAX
#undef WIN32_LEAN_AND_MEAN
// clang-format off
#include "public_headers.h"
#include <windows.h>
// clang-format on

using namespace fn::gfx;

namespace {

/// A driver that says "none" with a small number.
template <std::intptr_t None>
PROC WINAPI get_proc_saying(LPCSTR name) {
    const PROC function = wglGetProcAddress(name);
    return function != nullptr ? function : reinterpret_cast<PROC>(None);
}

} // namespace

TEST_CASE("a bare wglGetProcAddress is a loader") {
    const test::OwnContext own;
    for (const WglLoader loader : {WglLoader(wglGetProcAddress), &get_proc_saying<1>, &get_proc_saying<-1>}) {
        const Context context = context_create(loader);
        REQUIRE_OK(context);
        const GpuImage image = test::make_image<std::uint8_t>({3, 1}, PixelFormat::r8, {0, 255, 255});
        GpuImageHistogram histogram = gpu_image_histogram_create({.bins = 2});
        REQUIRE_OK(gpu_image_histogram_update(histogram, image));
        CHECK(gpu_image_histogram_read(histogram)->histograms.at(0).bins == std::vector<std::uint32_t>{1, 2});
    }
    CHECK_REFUSED(context_create(WglLoader()), invalid_argument, "get_proc is null");
}

TEST_CASE("a path in a code page is refused, not misread") {
    CHECK_REFUSED(onnx_load("mod\xe8le.onnx"), invalid_argument, "not UTF-8");
}
