#include "gfx/nn/gpu_points.h"

#include "gfx/detail/inputs.h"
#include "gfx/nn/detail/crops_state.h"
#include "gfx/nn/detail/kernels/launch.h"

namespace fn::gfx {

using namespace detail;

namespace {

/// With these, the floats of a whole batch are counted without overflow.
constexpr int k_max_item_points = 1 << 20, k_max_point_values = 1 << 10;

struct PointsState : State {
    PointsDesc desc;
    int items = 0;
    Kernel kernel;
    /// The points, then a copy of the crops' buffer: a result has the crops that it was made with.
    Buffer mapped;
    ResultStream results;

    [[nodiscard]] std::size_t count() const { return std::size_t{1} * items * desc.points; }
    [[nodiscard]] std::size_t crops_offset() const { return round_up(count() * sizeof(glm::vec4), k_max_alignment); }
    [[nodiscard]] BufferView points() const { return mapped.part(0, count() * sizeof(glm::vec4)); }
};

void map_points(Gpu& gpu, const PointsState& state, const CropsState& crops, const Words& found) {
    const PointsDesc& desc = state.desc;
    const glm::vec2 unit = desc.normalised ? glm::vec2(crops.batch.w, crops.batch.h) : glm::vec2(1);
    gpu.use(state.kernel);
    gpu.bind(0, crops.records);
    gpu.bind(1, found.block);
    gpu.bind(2, state.points());
    gpu.bind(3, state.mapped.part(state.crops_offset(), crops.records.bytes()));
    gpu.uniform(0, glm::ivec4(found.first, desc.points, desc.values, desc.depth));
    gpu.uniform(1, unit);
    gpu.dispatch(ceil_div(desc.points, k_element_lanes), state.items);
}

PointsResult unpack_points(const PointsState& state, const Readback& readback) {
    const CropsResult crops = unpack_crops(readback, state.crops_offset());
    PointsResult result{crops.frame, crops.dropped, crops.left_out};
    const std::size_t item_bytes = state.desc.points * sizeof(glm::vec4);
    for (const Crop& crop : crops.crops)
        result.items.push_back({crop, readback.values<glm::vec4>(result.items.size() * item_bytes, state.desc.points)});
    return result;
}

} // namespace

GpuPoints gpu_points_create(const GpuCrops& crops, const PointsDesc& desc) {
    return create<GpuPoints>("gpu_points_create", [&](Gpu& gpu, GpuPoints& points) {
        const auto& source = gpu.state<CropsState>(crops);
        require_range(desc.points, 1, k_max_item_points, "the number of points");
        require_range(desc.values, 2, k_max_point_values, "the number of values of a point");
        require(!desc.depth || desc.values >= 3, "a point with depth has 3 values or more, not ", desc.values);
        auto& state = gpu.attach<PointsState>(points);
        state.desc = desc;
        state.items = source.batch.n;
        require_at_most(state.points().bytes, gpu.limits().storage_block_bytes, "the size in bytes of all points");
        state.mapped = gpu.buffer(state.crops_offset() + source.records.bytes());
        state.results = ResultStream(gpu, state.mapped.bytes(), desc.frames_in_flight);
        state.kernel = gpu.kernel("nn/crops/points.comp", {{"LANES", k_element_lanes}});

        // Drivers finish compiling on first use, and that must not fall in a frame. With no crops nothing is read.
        CropsState none;
        none.records = gpu.buffer(source.records.bytes());
        map_points(gpu, state, none, {none.records});
        gpu.publish();
    });
}

Status gpu_points_update(GpuPoints& points, const GpuCrops& crops, const BufferView& found) {
    return call("gpu_points_update", [&](Gpu& gpu) {
        auto& state = gpu.state<PointsState>(points);
        const auto& source = gpu.state<CropsState>(crops);
        require(source.batch.n == state.items, "the crops have room for ", source.batch.n,
                " items, and the points for ", state.items);
        const std::size_t bytes = state.count() * state.desc.values * sizeof(float);
        require(found.bytes == bytes, "the buffer has ", found.bytes / sizeof(float), " floats, not ", state.items,
                " items of ", state.desc.points, " points of ", state.desc.values);
        require(found.id != state.mapped.id(), "the buffer is the points' own");
        map_points(gpu, state, source, inspect_words(gpu, found, bytes, "the points that were found"));
        state.results.submit(gpu, state.mapped);
    });
}

BufferView gpu_points_buffer(const GpuPoints& points) {
    const auto* state = peek<PointsState>(points);
    return state != nullptr ? state->points() : BufferView{};
}

Result<PointsResult> gpu_points_poll(GpuPoints& points) {
    return fetch<PointsResult>("gpu_points_poll", [&](Gpu& gpu) {
        auto& state = gpu.state<PointsState>(points);
        const auto readback = state.results.poll(gpu);
        return readback ? std::optional(unpack_points(state, *readback)) : std::nullopt;
    });
}

Result<PointsResult> gpu_points_read(GpuPoints& points) {
    return fetch<PointsResult>("gpu_points_read", [&](Gpu& gpu) {
        auto& state = gpu.state<PointsState>(points);
        return unpack_points(state, state.results.read(gpu));
    });
}

void gpu_points_destroy(GpuPoints& points) {
    points = {};
}

} // namespace fn::gfx
