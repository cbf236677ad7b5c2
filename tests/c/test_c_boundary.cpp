// What C adds to the C++ API: handles, messages, the caller's memory, and binaries of other versions.
#include "c_api.h"

#include <glad/gl.h>

#include <algorithm>
#include <thread>

using namespace test;

namespace {

/// A tracker with two tracks and one update, whose result has not been fetched.
fngfx_tracker two_tracks(CContext& c, const fngfx_tracker_desc* desc) {
    const fngfx_tracker tracker = c.make(fngfx_tracker_create, desc);
    const fn::gfx::GpuImage image = c_frame(0);
    const fngfx_picture picture = c_picture(image);
    const fngfx_box boxes[] = {{20, 30, 40, 36}, {130, 70, 36, 40}};
    C_OK(fngfx_tracker_add(tracker, &picture, boxes, nullptr, 2, nullptr));
    C_OK(fngfx_tracker_update(tracker, &picture, nullptr));
    return tracker;
}

fngfx_tracker_desc cheap_tracker() {
    fngfx_tracker_desc desc = c_defaults(fngfx_tracker_defaults);
    desc.method = FNGFX_METHOD_NCC;
    desc.max_tracks = 4;
    return desc;
}

constexpr std::uint32_t k_untouched = 0xABABABAB;

/// A struct, and what lies behind it: a later version's field, or memory that is not the library's to touch.
template <class T>
struct Followed {
    T value;
    std::uint32_t next[2] = {k_untouched, k_untouched};
};

} // namespace

TEST_CASE("c: a handle that is null, destroyed, made up or of another kind is refused") {
    CContext c;
    const fngfx_histogram histogram = c.make(fngfx_histogram_create, nullptr);
    const fngfx_matcher gone = c.make(fngfx_matcher_create, nullptr);
    C_OK(fngfx_destroy(gone));
    CHECK(c.make(fngfx_matcher_create, nullptr) != gone);

    C_REFUSED(fngfx_matcher_update(0, nullptr), INVALID_HANDLE, "fngfx_matcher_update: it needs a matcher");
    C_REFUSED(fngfx_matcher_update(gone, nullptr), INVALID_HANDLE, "was destroyed");
    C_REFUSED(fngfx_matcher_update(UINT64_MAX, nullptr), INVALID_HANDLE, "was never created");
    C_REFUSED(fngfx_matcher_update(histogram, nullptr), INVALID_HANDLE, "is a histogram, not a matcher");
    C_REFUSED(fngfx_destroy(gone), INVALID_HANDLE, "was destroyed");
    C_REFUSED(fngfx_destroy(0), INVALID_HANDLE, "is null");

    fngfx_result result{.size = sizeof result};
    fngfx_boxes boxes{.size = sizeof boxes};
    fngfx_buffer buffer{};
    C_REFUSED(fngfx_fetch(c.context, FNGFX_POLL, &result), INVALID_HANDLE, "a context, which has no results");
    C_REFUSED(fngfx_buffer_of(c.context, 0, &buffer), INVALID_HANDLE, "no buffer");
    C_REFUSED(fngfx_buffer_of(histogram, 1, &buffer), INVALID_ARGUMENT, "part is 1");
    C_REFUSED(fngfx_boxes_of(histogram, &boxes), INVALID_HANDLE, "no boxes");
    C_REFUSED(fngfx_get_points(histogram, nullptr, 0), INVALID_HANDLE, "no points");
    C_REFUSED(fngfx_get_crops(histogram, nullptr, 0, sizeof(fngfx_crop)), INVALID_HANDLE, "no crops");

    // Also inside a struct.
    const fngfx_picture picture{.size = sizeof picture, .image = gone};
    C_REFUSED(fngfx_histogram_update(histogram, &picture, nullptr, nullptr, nullptr), INVALID_HANDLE, "an image");
    fngfx_tracker_desc desc = cheap_tracker();
    desc.reid = histogram;
    fngfx_tracker tracker = 7;
    C_REFUSED(fngfx_tracker_create(&desc, &tracker), INVALID_HANDLE, "not a re-identification model");
    CHECK(tracker == 0);
}

TEST_CASE("c: null pointers and values with no meaning are named, on their own thread") {
    CContext c;
    fngfx_handle handle = 0;
    C_REFUSED(fngfx_context_create(nullptr, nullptr, &handle), INVALID_ARGUMENT, "get_proc is null");
    C_REFUSED(fngfx_tracker_create(nullptr, nullptr), INVALID_ARGUMENT, "new handle is null");
    C_REFUSED(fngfx_tracker_defaults(nullptr, 8), INVALID_ARGUMENT, "desc is null");
    C_REFUSED(fngfx_onnx_load(nullptr, nullptr, &handle), INVALID_ARGUMENT, "path is null");
    C_REFUSED(fngfx_onnx_load("absent.onnx", nullptr, &handle), IO_ERROR, "absent.onnx");
    C_REFUSED(fngfx_onnx_load_bytes("\xFF\xFF", 2, nullptr, &handle), INVALID_DATA, "fngfx_onnx_load_bytes");
    C_REFUSED(fngfx_onnx_load_reid("absent.onnx", 256, &handle), INVALID_ARGUMENT, "precision is 256");
    C_REFUSED(fngfx_loading_create(-1, &handle), INVALID_ARGUMENT, "milliseconds is -1");
    fngfx_tracker_desc desc = cheap_tracker();
    desc.max_tracks = 5000;
    C_REFUSED(fngfx_tracker_create(&desc, &handle), LIMIT_EXCEEDED, "max_tracks is 5000");

    const fngfx_histogram histogram = c.make(fngfx_histogram_create, nullptr);
    const fn::gfx::GpuImage image = c_frame(0);
    const auto update = [&](auto change, const fngfx_picture* mask = nullptr, const fngfx_boxes* boxes = nullptr) {
        fngfx_picture picture = c_picture(image);
        change(picture);
        return fngfx_histogram_update(histogram, &picture, nullptr, mask, boxes);
    };
    const fngfx_picture blank{.size = sizeof blank};
    const fngfx_boxes boxes{.size = sizeof boxes, .has = 32};
    C_REFUSED(fngfx_histogram_update(histogram, nullptr, nullptr, nullptr, nullptr), INVALID_ARGUMENT,
              "picture is null");
    C_REFUSED(update([](auto& p) { p.size = 0; }), INVALID_ARGUMENT, "the size of picture is 0");
    C_REFUSED(update([](auto& p) { p.size = 0xCCCCCCCC; }), INVALID_ARGUMENT, "sizeof");
    C_REFUSED(update([](auto& p) { p.origin = -1; }), INVALID_ARGUMENT, "origin is -1; it must be from 0 to 1");
    C_REFUSED(update([](auto& p) { p.image = 1; }), INVALID_ARGUMENT, "names an image");
    C_REFUSED(update([](auto&) {}, &blank), INVALID_ARGUMENT, "mask has neither");
    C_REFUSED(update([](auto&) {}, nullptr, &boxes), INVALID_ARGUMENT, "boxes.has is 32");

    std::string before, after;
    std::thread([&] {
        before = fngfx_message();
        update([](auto&) {});
        after = fngfx_message();
    }).join();
    CHECK(before.empty());
    CHECK(after.find("context is current on this thread") != std::string::npos);
    fngfx_result result{.size = sizeof result};
    C_REFUSED(fngfx_fetch(histogram, FNGFX_POLL, &result), NOT_READY, "boxes.has is 32");
}

TEST_CASE("c: a long message is cut between characters") {
    for (std::string path : {"a", "ab"}) {
        while (path.size() < 20000) path += "é";
        fngfx_graph graph = 0;
        CHECK(fngfx_onnx_load(path.c_str(), nullptr, &graph) != FNGFX_OK);
        const std::string message = fngfx_message();
        CHECK((message.size() > 8000 && message.size() < 8192));
        CHECK(message.ends_with("é"));
    }
}

TEST_CASE("c: what a host's loader throws does not cross the boundary") {
    // The DLL catches with a C++ runtime of its own, so ours counts the exception as uncaught until its thread ends.
    const auto outcome = [](fngfx_proc_loader loader) {
        std::string text;
        std::thread([&] {
            fngfx_context context = 0;
            text = std::to_string(fngfx_context_create(loader, nullptr, &context));
            text += fngfx_message();
        }).join();
        return text;
    };
    CHECK(outcome([](const char*) -> fngfx_proc { throw std::bad_alloc(); }) ==
          std::to_string(FNGFX_OUT_OF_MEMORY) + "fngfx_context_create: context_create: out of host memory");
    CHECK(outcome([](const char*) -> fngfx_proc { throw 7; }) ==
          std::to_string(FNGFX_INTERNAL_ERROR) + "fngfx_context_create: an exception of an unknown type was thrown");
}

TEST_CASE("c: objects belong to their context, and outlive it safely") {
    CContext c;
    const fngfx_image_format format{.size = sizeof format, .width = 512, .height = 512};
    const fngfx_image image = c.make(fngfx_image_create, &format);
    std::vector<std::uint32_t> pixels(std::size_t{512} * 512);
    const auto read = [&] { return fngfx_image_read(image, pixels.data(), pixels.size() * 4); };

    const TempDir cache;
    const fngfx_context_options options{sizeof options, 0, 1 << 19, cache.path.c_str()};
    const fngfx_context second = c.make(fngfx_context_create, fn::gfx::headless_get_proc, &options);
    fngfx_image too_large = 0;
    C_REFUSED(fngfx_image_create(&format, &too_large), OUT_OF_MEMORY, "budget");
    C_REFUSED(read(), WRONG_CONTEXT, "another context");
    fngfx_context_release_current();
    C_REFUSED(read(), NO_CONTEXT, "");
    C_OK(fngfx_context_make_current(c.context));
    C_OK(read());

    std::uint32_t texture = 0;
    C_OK(fngfx_image_texture(image, &texture));
    C_OK(fngfx_context_abandon(c.context));
    C_OK(fngfx_context_make_current(second));
    C_REFUSED(read(), WRONG_CONTEXT, "has gone");
    C_OK(fngfx_destroy(image));
    CHECK(glIsTexture(texture) == GL_TRUE); // No GL call was made.
}

TEST_CASE("c: an array that is too small is not written, and the result is not lost") {
    CContext c;
    const fngfx_tracker_desc desc = cheap_tracker();
    const fngfx_tracker tracker = two_tracks(c, &desc);
    fngfx_track tracks[2] = {};
    C_REFUSED(fngfx_get_tracks(tracker, tracks, 2, sizeof *tracks), INVALID_ARGUMENT, "call fngfx_fetch first");
    glFinish();
    C_REFUSED(fngfx_fetch(tracker, FNGFX_POLL, nullptr), INVALID_ARGUMENT, "result is null");
    CHECK(c_fetch(tracker, FNGFX_POLL).count == 2);
    fngfx_result result{.size = sizeof result};
    C_REFUSED(fngfx_fetch(tracker, FNGFX_POLL, &result), NOT_READY, "");

    C_REFUSED(fngfx_get_tracks(tracker, tracks, 1, sizeof *tracks), LIMIT_EXCEEDED, "has room for 1, and needs 2");
    C_REFUSED(fngfx_get_tracks(tracker, nullptr, 2, sizeof *tracks), INVALID_ARGUMENT, "tracks is null");
    C_REFUSED(fngfx_get_tracks(tracker, tracks, 2, 0), INVALID_ARGUMENT, "the size of a record is 0");
    CHECK(tracks[0].id == 0);
    C_OK(fngfx_get_tracks(tracker, tracks, 2, sizeof *tracks));
    CHECK(tracks[1].id == 2);
}

TEST_CASE("c: an older binary, whose structs are shorter, gets the defaults and keeps the memory behind them") {
    struct OldDesc {
        std::uint32_t size;
        std::int32_t max_tracks, method;
    };
    struct OldResult {
        std::uint32_t size, count;
    };
    struct OldTrack {
        fngfx_box box;
        std::uint32_t id;
    };
    CContext c;
    Followed<OldDesc> desc{};
    C_OK(fngfx_tracker_defaults(reinterpret_cast<fngfx_tracker_desc*>(&desc), sizeof(OldDesc)));
    CHECK(desc.value.size == sizeof(OldDesc));
    CHECK(desc.value.max_tracks == 64);
    CHECK(desc.next[0] == k_untouched);
    desc.value.method = FNGFX_METHOD_NCC;
    // As `rules`, what lies behind would be refused. The poll needs the default of `frames_in_flight`.
    const fngfx_tracker tracker = two_tracks(c, reinterpret_cast<fngfx_tracker_desc*>(&desc));
    glFinish();
    Followed<OldResult> result{{sizeof(OldResult)}};
    C_OK(fngfx_fetch(tracker, FNGFX_POLL, reinterpret_cast<fngfx_result*>(&result)));
    CHECK(result.value.count == 2);
    CHECK(result.next[0] == k_untouched);

    const fngfx_box detections[] = {{20, 30, 40, 36}, {80, 10, 30, 30}}; // With no score and no class.
    C_OK(fngfx_tracker_associate(tracker, 0, reinterpret_cast<const fngfx_detection*>(detections), 2,
                                 sizeof(fngfx_box)));
    REQUIRE(c_fetch(tracker).count == 3);
    Followed<OldTrack[3]> tracks{};
    C_OK(fngfx_get_tracks(tracker, reinterpret_cast<fngfx_track*>(&tracks), 3, sizeof(OldTrack)));
    CHECK(tracks.value[2].id == 3);
    CHECK(same_bits(tracks.value[2].box, detections[1]));
    CHECK(tracks.next[0] == k_untouched);
}

TEST_CASE("c: a newer binary, whose structs are longer, gets zeros in the new fields and may not set them") {
    CContext c;
    Followed<fngfx_tracker_desc> desc{};
    C_OK(fngfx_tracker_defaults(&desc.value, sizeof desc));
    CHECK(desc.value.size == sizeof desc);
    CHECK((desc.next[0] == 0 && desc.next[1] == 0));
    desc.value.method = FNGFX_METHOD_NCC;
    const fngfx_tracker tracker = two_tracks(c, &desc.value);
    desc.next[1] = 1;
    fngfx_tracker refused = 0;
    C_REFUSED(fngfx_tracker_create(&desc.value, &refused), UNSUPPORTED, "newer than this library");

    Followed<fngfx_detection> detections[] = {{{{20, 30, 40, 36}, 0.5f, 3}, {}}, {{{80, 10, 30, 30}, 0.5f, 4}, {0, 1}}};
    C_REFUSED(fngfx_tracker_associate(tracker, 0, &detections[0].value, 2, sizeof *detections), UNSUPPORTED, "newer");
    detections[1].next[1] = 0;
    C_OK(fngfx_tracker_associate(tracker, 0, &detections[0].value, 2, sizeof *detections));

    Followed<fngfx_result> result{{.size = sizeof result}};
    C_OK(fngfx_fetch(tracker, FNGFX_WAIT, &result.value));
    CHECK((result.value.size == sizeof result && result.value.count == 3 && result.next[1] == 0));
    Followed<fngfx_track> tracks[3] = {};
    C_OK(fngfx_get_tracks(tracker, &tracks[0].value, 3, sizeof *tracks));
    CHECK(tracks[2].value.class_id == 4);
    CHECK(std::ranges::all_of(tracks, [](const auto& track) { return track.next[0] == 0 && track.next[1] == 0; }));
}
