// One dispatch chooses the boxes and samples their crops; nn/crops/sample.comp says how.
#include "gfx/nn/gpu_crops.h"

#include "gfx/detail/boxes.h"
#include "gfx/detail/inputs.h"
#include "gfx/nn/detail/crops_state.h"
#include "gfx/nn/detail/tensor_state.h"

#include <glm/gtc/type_ptr.hpp>

#include <algorithm>
#include <cmath>

namespace fn::gfx {

using namespace detail;

namespace {

constexpr int k_crop_tile = 16;
/// Along each axis of one pixel of a crop. A crop that shrinks more than this spreads them out.
constexpr int k_max_crop_taps = 32;
/// At the most taps, this keeps an invocation's loops under llvmpipe's 65,535 turns.
constexpr int k_max_group_tiles = 32;
/// Enough to fill the largest GPUs. Every group chooses the boxes for itself, so more would only repeat that.
constexpr int k_crop_groups = 1024, k_software_crop_groups = 32;

void check_crops(const Limits& limits, const TensorShape& batch, const CropsDesc& desc) {
    require_tensor_fits(limits, batch, "the batch");
    require_picture_tensor(batch);
    require_at_most(batch.n, k_max_crops, "the number of crops");
    require(desc.margin > -0.5f && std::isfinite(desc.margin), "the margin is ", desc.margin,
            "; it must be finite and above -0.5");
    require(std::isfinite(desc.angle), "the angle is not finite");
    require(desc.fit <= CropFit::square, static_cast<int>(desc.fit), " is not a CropFit");
    require(desc.filter <= ImageFilter::area, static_cast<int>(desc.filter), " is not an ImageFilter");
    require(desc.order <= ChannelOrder::bgr, static_cast<int>(desc.order), " is not a ChannelOrder");
    for (const auto& values : {desc.mean, desc.scale, desc.fill})
        for (const float value : values) require(std::isfinite(value), "the mean, the scale or the fill is not finite");
}

/// The block to bind, and u_turns.
struct TurnSource {
    BufferView block;
    glm::ivec4 words{-1};
};

TurnSource inspect_turns(Gpu& gpu, const CropTurns& turns, int count) {
    const int bytes = turns.to_offset ? sizeof(glm::vec2) : sizeof(float);
    Records records("the turns", count, turns.stride, bytes);
    records.add("offset", turns.offset, bytes);
    records.add("to_offset", turns.to_offset, bytes);
    const Words words = records.inspect(gpu, turns.buffer);
    return {words.block, {words.at(turns.offset), words.at(turns.to_offset), turns.stride / 4, 0}};
}

int crop_groups(const Limits& limits, const TensorShape& batch, int boxes) {
    const int tiles = std::min(batch.n, boxes) * ceil_div(batch.w, k_crop_tile) * ceil_div(batch.h, k_crop_tile);
    const int enough = limits.software ? k_software_crop_groups : k_crop_groups;
    return std::max({std::min(tiles, enough), ceil_div(tiles, k_max_group_tiles), 1});
}

void sample_crops(Gpu& gpu, const CropsState& state, const BufferView& batch, const Picture& picture,
                  const BoxSource& boxes, const TurnSource& turns) {
    const CropsDesc& desc = state.desc;
    gpu.use(state.kernel);
    gpu.bind(0, state.records);
    boxes.bind(gpu, 1, 1);
    gpu.bind(2, turns.block);
    gpu.bind(3, batch);
    gpu.bind_picture(0, 0, picture);
    gpu.uniform(3, turns.words);
    gpu.uniform(
        4, glm::vec4(std::cos(desc.angle), std::sin(desc.angle), 1 + 2 * desc.margin, desc.fit == CropFit::square));
    gpu.uniform(5, glm::ivec4(state.batch.w, state.batch.h, state.batch.c, desc.order == ChannelOrder::bgr));
    gpu.uniform(6, glm::make_vec4(desc.mean.data()));
    gpu.uniform(7, glm::make_vec4(desc.scale.data()));
    gpu.uniform(8, glm::make_vec4(desc.fill.data()));
    gpu.dispatch_linear(crop_groups(gpu.limits(), state.batch, boxes.count()));
}

} // namespace

CropsResult detail::unpack_crops(const Readback& readback, std::size_t offset) {
    const auto header = readback.value<CropsHeader>(offset);
    return {readback.frame, readback.dropped, header.left_out,
            readback.values<Crop>(offset + sizeof header, header.count)};
}

GpuCrops gpu_crops_create(TensorShape batch, const CropsDesc& desc) {
    return create<GpuCrops>("gpu_crops_create", [&](Gpu& gpu, GpuCrops& crops) {
        check_crops(gpu.limits(), batch, desc);
        auto& state = gpu.attach<CropsState>(crops);
        state.batch = batch;
        state.desc = desc;
        state.records = gpu.buffer(sizeof(CropsHeader) + batch.n * sizeof(Crop));
        state.results = ResultStream(gpu, state.records.bytes(), desc.frames_in_flight);
        state.kernel =
            gpu.kernel("nn/crops/sample.comp", {{"TILE", k_crop_tile},
                                                {"MAX_BOXES", k_max_crops},
                                                {"MAX_TAPS", desc.filter == ImageFilter::area ? k_max_crop_taps : 1}});

        // Drivers finish compiling on first use, and that must not fall in a frame. With no boxes nothing is sampled.
        const Buffer unused = gpu.buffer(sizeof(glm::vec4));
        const Texture blank = gpu.texture({1, 1}, PixelFormat::rgba8);
        sample_crops(gpu, state, unused, gpu.inspect(ImageView{blank.id()}), {unused}, {unused});
        gpu.publish();
    });
}

Status gpu_crops_update(GpuCrops& crops, Tensor& batch, const ImageView& image, const BoxBuffer& boxes,
                        const std::optional<CropTurns>& turns) {
    return call("gpu_crops_update", [&](Gpu& gpu) {
        auto& state = gpu.state<CropsState>(crops);
        const BufferView target = checked_buffer(gpu, batch, state.batch, "the batch");
        const BoxSource source = inspect_boxes(gpu, boxes, k_max_crops);
        const TurnSource turn_source = turns ? inspect_turns(gpu, *turns, boxes.count) : TurnSource{source.block};
        for (const unsigned read : {source.block.id, turn_source.block.id})
            require(read != state.records.id() && read != target.id,
                    "the boxes or the turns lie in a buffer that this call writes");
        sample_crops(gpu, state, target, gpu.inspect(image), source, turn_source);
        state.results.submit(gpu, state.records);
    });
}

BufferView gpu_crops_buffer(const GpuCrops& crops) {
    const auto* state = peek<CropsState>(crops);
    return state != nullptr ? state->records : BufferView{};
}

Result<CropsResult> gpu_crops_poll(GpuCrops& crops) {
    return fetch<CropsResult>("gpu_crops_poll", [&](Gpu& gpu) {
        const auto readback = gpu.state<CropsState>(crops).results.poll(gpu);
        return readback ? std::optional(unpack_crops(*readback)) : std::nullopt;
    });
}

Result<CropsResult> gpu_crops_read(GpuCrops& crops) {
    return fetch<CropsResult>("gpu_crops_read",
                              [&](Gpu& gpu) { return unpack_crops(gpu.state<CropsState>(crops).results.read(gpu)); });
}

void gpu_crops_destroy(GpuCrops& crops) {
    crops = {};
}

} // namespace fn::gfx
