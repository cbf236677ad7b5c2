// NPP on the work of the benchmark's matching rows: the score map only, with no search for peaks. It is timed on 8-bit
// and on float pixels, with its plain call and with the one for large templates, and the fastest counts.
#include "cuda_timing.cuh"

#include <nppi_statistics_functions.h>

#include <cmath>
#include <random>

namespace {

constexpr NppiSize k_image{1920, 1080};
constexpr NppiPoint k_place{700, 400};

NppStreamContext default_stream() {
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    NppStreamContext context{};
    context.nMultiProcessorCount = device.multiProcessorCount;
    context.nMaxThreadsPerMultiProcessor = device.maxThreadsPerMultiProcessor;
    context.nMaxThreadsPerBlock = device.maxThreadsPerBlock;
    context.nSharedMemPerBlock = device.sharedMemPerBlock;
    context.nCudaDevAttrComputeCapabilityMajor = device.major;
    context.nCudaDevAttrComputeCapabilityMinor = device.minor;
    return context;
}

// NPP's call for large templates, with the arguments of its plain one.
template <class Match>
auto with_scratch(Match match, Npp8u* advanced) {
    return [=](auto image, int image_step, NppiSize image_size, auto pattern, int pattern_step, NppiSize pattern_size,
               float* scores, int scores_step, Npp8u* scratch, NppStreamContext stream) {
        return match(image, image_step, image_size, pattern, pattern_step, pattern_size, scores, scores_step, scratch,
                     advanced, stream);
    };
}

template <class Pixel, class ScratchSize, class Match>
double time_match(const std::vector<Pixel>& pixels, int side, ScratchSize scratch_size, Match match) {
    std::vector<Pixel> patch;
    for (int y = 0; y < side; ++y) {
        const auto row = pixels.begin() + (k_place.y + y) * k_image.width + k_place.x;
        patch.insert(patch.end(), row, row + side);
    }
    const NppStreamContext stream = default_stream();
    const NppiSize map{k_image.width - side + 1, k_image.height - side + 1};
    std::size_t bytes = 0;
    check(scratch_size(k_image, &bytes, stream) == NPP_SUCCESS, "NPP gave no scratch size");
    const DeviceArray<Pixel> image(pixels), pattern(patch);
    const DeviceArray<float> scores(k_image.width * map.height);
    const DeviceArray<Npp8u> scratch(bytes);
    check(cudaMemset(scores.data, 0, scores.count * sizeof(float)));
    const auto run = [&] {
        const NppStatus status =
            match(image.data, k_image.width * sizeof(Pixel), k_image, pattern.data, side * sizeof(Pixel),
                  NppiSize{side, side}, scores.data, k_image.width * sizeof(float), scratch.data, stream);
        check(status == NPP_SUCCESS, "NPP refused to match");
    };
    run();
    const std::vector<float> result = scores.download();
    const auto best = std::max_element(result.begin(), result.end());
    check(best - result.begin() == k_place.y * k_image.width + k_place.x && std::abs(*best - 1) < 0.01f,
          "NPP's best match is wrong");
    return time_us(run);
}

} // namespace

int main() {
    std::mt19937 random(1);
    std::vector<Npp8u> bytes(k_image.width * k_image.height);
    for (Npp8u& value : bytes) value = random() >> 24;
    const std::vector<Npp32f> floats(bytes.begin(), bytes.end());
    for (const int side : {16, 32, 128}) {
        std::size_t size = 0;
        check(nppiCrossCorrValid_NormLevel_GetAdvancedScratchBufferSize(k_image, {side, side}, sizeof(float), 1,
                                                                        &size) == NPP_SUCCESS,
              "NPP gave no scratch size");
        const DeviceArray<Npp8u> advanced(size);
        const auto for_bytes = nppiValidNormLevelGetBufferHostSize_8u32f_C1R_Ctx;
        const auto for_floats = nppiValidNormLevelGetBufferHostSize_32f_C1R_Ctx;
        report("match 1080p, " + std::to_string(side) + " px",
               std::min({time_match(bytes, side, for_bytes, nppiCrossCorrValid_NormLevel_8u32f_C1R_Ctx),
                         time_match(floats, side, for_floats, nppiCrossCorrValid_NormLevel_32f_C1R_Ctx),
                         time_match(bytes, side, for_bytes,
                                    with_scratch(nppiCrossCorrValid_NormLevelAdvanced_8u32f_C1R_Ctx, advanced.data)),
                         time_match(floats, side, for_floats,
                                    with_scratch(nppiCrossCorrValid_NormLevelAdvanced_32f_C1R_Ctx, advanced.data))}));
    }
}
