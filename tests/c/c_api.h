// For tests of the C API. libfngfx has a context of its own on the tests' GL context, so that the same texture can go
// through it and through the C++ API.
#pragma once

#include "reference/scene.h"
#include "support/test.h"

#include <fngfx.h>

#include <cstring>
#include <deque>

namespace test {

#define C_OK(...) test::expect_c_status(__VA_ARGS__, FNGFX_OK, "", __FILE__, __LINE__)
/// The call gives `FNGFX_<status>`, and the message contains `words`.
#define C_REFUSED(call, status, words) test::expect_c_status(call, FNGFX_##status, words, __FILE__, __LINE__)

inline void expect_c_status(fngfx_status status, fngfx_status expected, const char* words, const char* file, int line) {
    const std::string message = fngfx_message();
    INFO(std::string(file), ":", line, ": ", message);
    REQUIRE(status == expected);
    CHECK(message.find(words) != std::string::npos);
}

/// A context of the C API, and the handles that go with it.
class CContext {
public:
    CContext() {
        const fngfx_context_options options{.size = sizeof options, .baseline = headless_desc().context.baseline};
        C_OK(fngfx_context_create(fn::gfx::headless_get_proc, &options, &context));
    }
    ~CContext() {
        for (const fngfx_handle handle : m_handles) fngfx_destroy(handle);
        fngfx_destroy(context);
    }
    CContext(const CContext&) = delete;
    CContext& operator=(const CContext&) = delete;

    /// Calls a create function with `arguments`, and gives the handle.
    template <class Create, class... Arguments>
    fngfx_handle make(Create create, Arguments... arguments) {
        C_OK(create(arguments..., &m_handles.emplace_back()));
        return m_handles.back();
    }

    fngfx_context context = 0;

private:
    OwnContext m_own; ///< In a shared build both APIs have one current context, and this puts the program's back.
    std::deque<fngfx_handle> m_handles;
};

template <class Desc>
Desc c_defaults(fngfx_status (*fill)(Desc*, std::uint32_t)) {
    Desc desc;
    C_OK(fill(&desc, sizeof desc));
    return desc;
}

inline fngfx_picture c_picture(const fn::gfx::GpuImage& image) {
    return {.size = sizeof(fngfx_picture), .texture = gpu_image_texture(image)};
}

inline fngfx_result c_fetch(fngfx_handle handle, int mode = FNGFX_WAIT) {
    fngfx_result result{.size = sizeof result};
    C_OK(fngfx_fetch(handle, mode, &result));
    return result;
}

template <class Record>
std::vector<Record> c_records(fngfx_status (*get)(fngfx_handle, Record*, std::uint32_t, std::uint32_t),
                              fngfx_handle handle, std::uint32_t count) {
    std::vector<Record> records(count);
    C_OK(get(handle, records.data(), count, sizeof(Record)));
    return records;
}

inline fngfx_boxes c_boxes(fngfx_handle handle) {
    fngfx_boxes boxes{.size = sizeof boxes};
    C_OK(fngfx_boxes_of(handle, &boxes));
    return boxes;
}

inline std::vector<std::uint32_t> c_download(fngfx_handle handle, std::uint32_t part = 0) {
    fngfx_buffer buffer{};
    C_OK(fngfx_buffer_of(handle, part, &buffer));
    std::vector<std::uint32_t> words(buffer.bytes / 4);
    C_OK(fngfx_buffer_read(&buffer, words.data()));
    return words;
}

/// Whether two values have the same bits, such as an fngfx_box and a Box.
template <class A, class B>
bool same_bits(const A& a, const B& b) {
    static_assert(sizeof a == sizeof b);
    return std::memcmp(static_cast<const void*>(&a), static_cast<const void*>(&b), sizeof a) == 0;
}

/// A red and a blue thing that move, before a background that pans.
inline reference::Scene c_scene(int frame) {
    const auto step = static_cast<float>(frame);
    return {.sprites = {{{20 + 3 * step, 30 + step, 40, 36}, 1, {1, 0.1f, 0.1f}},
                        {{130 - 2 * step, 70, 36, 40}, 2, {0.1f, 0.1f, 1}}},
            .pan = {2 * step, -step}};
}

inline fn::gfx::GpuImage c_frame(int frame) {
    const reference::Scene scene = c_scene(frame);
    return make_image(scene.size, fn::gfx::PixelFormat::rgba8, scene.draw());
}

} // namespace test
