#include "gfx/detail/passing_buffer.h"
#include "gfx/gpu_compute_program.h"
#include "gfx/gpu_dispatch.h"
#include "gfx/gpu_ssbo.h"
#include "support/hostile_host.h"
#include "support/test_gpu.h"

#include <glad/gl.h>

#include <numeric>

using namespace fn::gfx;

TEST_CASE("a buffer gives back what was put in, at any offset and size") {
    const test::HostileHost host;
    test::Random random(1);
    for (const int size : {1, 3, 257, (2 << 20) + 5}) {
        CAPTURE(size);
        std::vector<std::uint8_t> expected = random.bytes(size);
        const Ssbo ssbo = ssbo_create(size, expected.data(), GL_STATIC_DRAW);
        const int offset = random.integer(0, size - 1);
        const std::vector<std::uint8_t> patch = random.bytes(random.integer(1, size - offset));
        REQUIRE_OK(ssbo_upload(ssbo, offset, patch.size(), patch.data()));
        std::copy(patch.begin(), patch.end(), expected.begin() + offset);
        CHECK(test::download<std::uint8_t>(ssbo) == expected);

        std::vector<std::uint8_t> part(patch.size());
        REQUIRE_OK(ssbo_readback(ssbo, offset, part.size(), part.data()));
        CHECK(part == patch);
    }
}

TEST_CASE("a buffer with no data holds zeros, and may have no bytes") {
    CHECK(test::download<std::uint8_t>(ssbo_create(1001)) == std::vector<std::uint8_t>(1001));
    const Ssbo none = ssbo_create(0);
    REQUIRE_OK(none);
    CHECK_OK(ssbo_upload(none, 0, 0, nullptr));
    CHECK_OK(ssbo_readback(none, 0, 0, nullptr));
}

TEST_CASE("a range outside the buffer is refused and changes nothing") {
    const std::vector<int> values{1, 2, 3, 4};
    const Ssbo ssbo = test::make_ssbo(values);
    int room[8] = {};
    CHECK_REFUSED(ssbo_upload(ssbo, 4, 16, room), invalid_argument, "16 bytes at offset 4");
    CHECK_REFUSED(ssbo_upload(ssbo, SIZE_MAX, 2, room), invalid_argument, "buffer of 16");
    CHECK_REFUSED(ssbo_upload(ssbo, 0, 4, nullptr), invalid_argument, "null");
    CHECK_REFUSED(ssbo_readback(ssbo, 17, 0, room), invalid_argument, "offset 17");
    CHECK_REFUSED(buffer_readback({ssbo.id, 8, 12}, room), invalid_argument, "which has 16");
    CHECK_REFUSED(buffer_readback({987654, 0, 4}, room), invalid_argument, "987654 is not the name of a buffer");
    CHECK_REFUSED(ssbo_bind(ssbo, 100000), limit_exceeded, "100000");
    CHECK_REFUSED(ssbo_create(4, nullptr, GL_TEXTURE_2D), invalid_argument, "usage");
    CHECK_REFUSED(ssbo_create(SIZE_MAX), limit_exceeded, "the limit is");
    CHECK(test::download<int>(ssbo) == values);
}

TEST_CASE("a buffer has one owner") {
    const std::size_t bytes_before = test::stats().gpu_bytes;
    Ssbo first = ssbo_create(64);
    const unsigned name = first.id;
    Ssbo second = std::move(first);
    CHECK(second.id == name);
    // NOLINTBEGIN(bugprone-use-after-move): the empty state is what is tested
    CHECK(first.id == 0);
    CHECK_REFUSED(ssbo_bind(first, 0), empty_object, "empty");
    // NOLINTEND(bugprone-use-after-move)
    CHECK(test::stats().gpu_bytes == bytes_before + 64);
    ssbo_destroy(second);
    ssbo_destroy(second);
    CHECK(glIsBuffer(name) == GL_FALSE);
    CHECK(test::stats().gpu_bytes == bytes_before);
}

TEST_CASE("reading a bound buffer in a loop always gives the newest value") {
    ComputeProgram count = compile_compute("layout(std430, binding = 0) buffer B { uint n; }; void main() { ++n; }", 1);
    REQUIRE_OK(count);
    const Ssbo ssbo = ssbo_create(4, nullptr, GL_DYNAMIC_READ);
    glUseProgram(count.program);
    REQUIRE_OK(ssbo_bind(ssbo, 0));
    int stale = 0;
    for (unsigned i = 1; i <= 2000; ++i) {
        dispatch_1d(1, 1);
        barrier_storage();
        unsigned value = 0;
        if (i % 2 == 0) {
            ssbo_readback(ssbo, 0, 4, &value);
        } else {
            barrier_buffer_update();
            glGetBufferSubData(GL_SHADER_STORAGE_BUFFER, 0, 4, &value);
        }
        stale += value != i ? 1 : 0;
    }
    CHECK(stale == 0);
    glUseProgram(0);
    CHECK_OK(delete_compute_program(count));
}

TEST_CASE("a dispatch past 65,535 groups keeps the built-in ids") {
    ComputeProgram program = compile_compute(R"(
        layout(std430, binding = 0) buffer B { uint values[]; };
        uniform uint u_count;
        void main() {
            uint i = gl_GlobalInvocationID.x;
            bool consistent = i == gl_WorkGroupID.x * WIDTH + gl_LocalInvocationID.x &&
                              gl_NumWorkGroups.x == (u_count + WIDTH - 1u) / WIDTH;
            if (i < u_count && consistent) values[i] += i;
        })",
                                             2,
                                             "#ifdef GL_ARB_shader_clock\n#extension GL_ARB_shader_clock : enable\n"
                                             "#endif\nconst uint WIDTH = 2u;");
    REQUIRE_OK(program);
    glUseProgram(program.program);
    // The small count comes last, to show that no offset is left behind.
    for (const unsigned count : {2 * 65535u, 2 * 65535u + 1, 4 * 65535u + 7, 5u}) {
        CAPTURE(count);
        const Ssbo ssbo = ssbo_create(std::size_t{4} * count);
        ssbo_bind(ssbo, 0);
        glUniform1ui(glGetUniformLocation(program.program, "u_count"), count);
        REQUIRE_OK(dispatch_1d(count, 2));
        std::vector<unsigned> expected(count);
        std::iota(expected.begin(), expected.end(), 0u);
        CHECK(test::download<unsigned>(ssbo) == expected);
    }
    CHECK_OK(dispatch_1d(0, 2));
    CHECK_REFUSED(dispatch_1d(-1, 2), invalid_argument, "count is -1");
    CHECK_REFUSED(dispatch_1d(8, 0), invalid_argument, "local_size is 0");
    CHECK_REFUSED(dispatch_1d(8, 4), invalid_argument, "compiled with 2");
    glUseProgram(0);
    CHECK_REFUSED(dispatch_1d(8, 2), invalid_argument, "no program");
    CHECK_OK(delete_compute_program(program.program));
}

TEST_CASE("an upload does not reach the dispatches that were queued before it") {
    constexpr unsigned k_rounds = 200;
    const Ssbo input = test::make_ssbo(std::vector<unsigned>(1)),
               seen = test::make_ssbo(std::vector<unsigned>(k_rounds));
    // The loop keeps the GPU behind the CPU.
    ComputeProgram note = compile_compute(R"(
        layout(std430, binding = 0) readonly buffer Input { uint round_number; };
        layout(std430, binding = 1) buffer Seen { uint seen[]; };
        void main() {
            uint noise = round_number;
            for (int i = 0; i < 20000; ++i) noise = noise * noise + 12345u;
            seen[round_number] += noise == 1u ? 2u : 1u;
        })",
                                          1);
    REQUIRE(note.ok);
    for (unsigned round = 0; round < k_rounds; ++round) {
        REQUIRE_OK(ssbo_upload(input, 0, sizeof round, &round));
        test::with_gpu([&](detail::Gpu& gpu) {
            gpu.use({note.program});
            gpu.bind(0, input);
            gpu.bind(1, seen);
            gpu.dispatch(1);
            gpu.publish();
        });
    }
    CHECK(test::download<unsigned>(seen) == std::vector(k_rounds, 1u));
    delete_compute_program(note.program);
}

TEST_CASE("uploads allocate nothing while the GPU keeps up, and the library counts those that do") {
    constexpr std::size_t k_half = detail::PassingBuffer::k_half_bytes;
    const test::OwnContext own;
    const Ssbo buffer = ssbo_create(k_half + 1);
    const auto allocations_of = [&](std::size_t bytes, std::uint8_t value) {
        const std::vector data(bytes, value);
        const ContextStats real = test::stats(), counted = context_stats(own.headless.context);
        REQUIRE_OK(ssbo_upload(buffer, 0, bytes, data.data()));
        const std::uint64_t made = test::stats().allocations - real.allocations;
        CHECK(context_stats(own.headless.context).allocations - counted.allocations == made);
        CHECK(test::stats().waits == real.waits);
        CHECK(test::stats().gl_objects == real.gl_objects);
        CHECK(test::download<std::uint8_t>(BufferView(buffer).part(0, bytes)) == data);
        return made;
    };
    test::Random random(1);
    for (std::uint8_t round = 1; round < 30; ++round) CHECK(allocations_of(random.integer(1, k_half / 2), round) == 0);
    CHECK(allocations_of(k_half, 30) == 0);
    CHECK(allocations_of(k_half + 1, 31) == 1);
}

TEST_CASE("uploads that outrun the GPU all arrive, with no wait") {
    constexpr std::size_t k_words = detail::PassingBuffer::k_half_bytes / 4 / 3, k_pieces = 12;
    const test::OwnContext own;
    std::vector<std::uint32_t> words(k_words * k_pieces);
    std::iota(words.begin(), words.end(), 1);
    const Ssbo buffer = ssbo_create(words.size() * 4);
    const ContextStats before = test::stats();
    {
        const test::StalledGpu stalled(own.headless.context);
        for (std::size_t at = 0; at < words.size(); at += k_words)
            REQUIRE_OK(ssbo_upload(buffer, at * 4, k_words * 4, &words[at]));
    }
    CHECK(test::stats().waits == before.waits);
    CHECK(test::stats().allocations > before.allocations); // A half that may still be read is not written again.
    CHECK(test::download<std::uint32_t>(buffer) == words);
}
