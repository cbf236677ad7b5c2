// The example of docs/masks.md, which CMake copies into this header.
#include "masks_example.h"
#include "support/hostile_host.h"
#include "support/test_texels.h"
#include "toy_pictures.h"

TEST_CASE("the manual's background blur keeps a red disc and blurs the stripes behind, with no wait") {
    const test::TempDir folder;
    const test::HostileHost host;
    test::Texels picture = test::grey_texels({192, 128}, [](int x, int) { return x % 2 == 0 ? 0.3 : 0.7; });
    test::Texels expected = test::grey_texels(picture.size, [](int, int) { return 0.5; });
    for (int y = 0; y < 128; ++y)
        for (int x = 0; x < 192; ++x)
            if (std::hypot(x - 90, y - 60) < 33) expected.at(x, y) = picture.at(x, y) = {0.9 + 0.1 * (y % 2), 0, 0, 1};
    const GpuImage frame = test::float_image(picture);
    const test::FloatTarget target(picture.size);

    BackgroundBlur example(test::write_toy_portrait(folder.path), picture.size);
    for (int i = 0; i < 3; ++i) {
        const ContextStats before = test::stats();
        REQUIRE_OK(example.run(frame, target.view));
        const ContextStats after = test::stats();
        CHECK((after.waits == before.waits && after.programs_built == before.programs_built));
        CHECK((i == 0 || after.allocations == before.allocations));
    }
    CHECK(test::largest_gap(target.read(), expected) < 0.06); // The stripes were 0.2 from their mean.
    CHECK_REFUSED(BackgroundBlur(folder / "none.onnx", picture.size).run(frame, target.view), empty_object,
                  "none.onnx");
}
