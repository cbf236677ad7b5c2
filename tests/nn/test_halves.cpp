// The conversions of shaders/nn/halves.glsl, in both of their forms.
#include "support/test_gpu.h"

#include <glad/gl.h>

#include <algorithm>
#include <cmath>
#include <limits>

using namespace fn::gfx;

TEST_CASE("each float becomes the nearest number in half precision, or infinity") {
    constexpr int k_count = 1 << 16, k_infinity = 0x7C00, k_sign = 0x8000;
    const auto value_of = [](int bits) {
        const int exponent = bits >> 10 & 31, fraction = bits & 1023;
        const double size = exponent == 0 ? std::ldexp(fraction, -24) : std::ldexp(1024 + fraction, exponent - 25);
        return (bits & k_sign) != 0 ? -size : size;
    };
    std::vector<float> inputs(k_count), expected(k_count);
    std::vector<std::uint16_t> expected_bits(k_count);
    for (int bits = 0; bits < k_count; ++bits) {
        const int size = bits & ~k_sign;
        // Off by a little under half a step, either way. The smallest are exact, as drivers may round those as they
        // like.
        const double off = size <= 1024 ? -0.0 : 0.49 * (value_of(bits + (bits % 3 == 0 ? -1 : 1)) - value_of(bits));
        inputs[bits] = size > k_infinity + 100 ? NAN : static_cast<float>(value_of(bits) + off);
        expected[bits] =
            size < k_infinity ? static_cast<float>(value_of(bits)) : std::numeric_limits<float>::infinity();
        expected_bits[bits] = size < k_infinity ? bits : k_infinity;
    }
    const std::string vendor = reinterpret_cast<const char*>(glGetString(GL_VENDOR));
    for (const detail::Defines& defines : {detail::Defines{}, detail::Defines{{"SOFTWARE", true}}}) {
        CAPTURE(defines.size());
        const Ssbo values = test::make_ssbo(inputs), halves = ssbo_create(sizeof(std::uint16_t) * k_count);
        test::with_gpu([&](detail::Gpu& gpu) {
            gpu.use(gpu.kernel("nn/halves.comp", defines, detail::test_shader_files()));
            gpu.bind(0, values);
            gpu.bind(1, halves);
            gpu.dispatch_linear(k_count / 4 / 64);
            gpu.publish();
        });
        auto found_bits = test::download<std::uint16_t>(halves);
        auto found = test::download<float>(values);
        // NVIDIA's own conversion keeps an infinity's sign, and NaN.
        if (defines.empty() && vendor.starts_with("NVIDIA")) {
            std::ranges::replace_if(
                found_bits, [](int bits) { return (bits & k_infinity) == k_infinity; }, k_infinity);
            std::ranges::replace_if(
                found, [](float value) { return !std::isfinite(value); }, INFINITY);
        }
        CHECK((found_bits == expected_bits));
        CHECK((found == expected));
    }
}
