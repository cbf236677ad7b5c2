// Crops as the rest of nn reaches them, inside a call.
#pragma once

#include "gfx/detail/result_stream.h"
#include "gfx/nn/gpu_crops.h"

namespace fn::gfx::detail {

/// What comes before the Crops in their buffer.
struct CropsHeader {
    std::uint32_t count, left_out;
};

struct CropsState : State {
    TensorShape batch;
    CropsDesc desc;
    Kernel kernel;
    Buffer records;
    ResultStream results;
};

/// From a copy of the buffer that starts `offset` bytes into `readback`.
CropsResult unpack_crops(const Readback& readback, std::size_t offset = 0);

} // namespace fn::gfx::detail
