// If a header fails here, it uses a name that windows.h defines, such as min, max, near, far or small.
#include <doctest/doctest.h>

// Microsoft's C++ headers bear the macros min and max, and MinGW's do not, so they come first.
#ifdef __MINGW32__
#include <bits/stdc++.h>
#endif

// As a host has it that asks for nothing.
#undef NOMINMAX
#undef WIN32_LEAN_AND_MEAN
// clang-format off
#include <windows.h>
#ifndef max // Microsoft's windows.h has these in C++ too.
#define max(a, b) ((a) > (b) ? (a) : (b))
#define min(a, b) ((a) < (b) ? (a) : (b))
#endif
#include "public_headers.h"
// clang-format on

#if !defined(max) || !defined(near)
#error "The host no longer has the macros of windows.h"
#endif

TEST_CASE("the library is used in a file that includes windows.h before its headers") {
    CHECK(fn::gfx::gpu_image_histogram_create({.min = 0, .max = 2}).status.ok());
}
