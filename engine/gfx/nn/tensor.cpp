#include "gfx/nn/tensor.h"

#include "gfx/nn/detail/kernels/launch.h"
#include "gfx/nn/detail/tensor_state.h"

namespace fn::gfx {

using namespace detail;

namespace {

// Calls visit(i, j) for every value: i is its place in NCHW order, and j among the floats on the GPU.
template <class Visit>
void for_each_value(const TensorShape& shape, const Visit& visit) {
    const std::size_t plane = static_cast<std::size_t>(shape.h) * shape.w;
    std::size_t plain = 0;
    for (int item = 0; item < shape.n; ++item) {
        for (int c = 0; c < shape.c; ++c) {
            const std::size_t first = (item * slices_of(shape.c) + c / 4) * plane * 4 + c % 4;
            for (std::size_t pixel = 0; pixel < plane; ++pixel) visit(plain++, first + pixel * 4);
        }
    }
}

std::vector<float> into_slices(const TensorShape& shape, std::span<const float> values, std::string_view what) {
    require(values.size() == value_count(shape), what, " ", describe(shape), " takes ", value_count(shape),
            " values, not ", values.size());
    std::vector<float> sliced(tensor_bytes(shape) / sizeof(float));
    for_each_value(shape, [&](std::size_t plain, std::size_t at) { sliced[at] = values[plain]; });
    return sliced;
}

} // namespace

Tensor detail::make_tensor(Gpu& gpu, const TensorShape& shape, std::span<const float> values, std::string_view what) {
    require_tensor_fits(gpu.limits(), shape, what);
    Tensor tensor;
    auto& state = gpu.attach<TensorState>(tensor);
    state.shape = shape;
    state.buffer = gpu.buffer(tensor_bytes(shape), values.empty() ? nullptr : into_slices(shape, values, what).data());
    return tensor;
}

BufferView detail::checked_buffer(Gpu& gpu, const Tensor& tensor, const TensorShape& shape, std::string_view what) {
    const auto& state = gpu.state<TensorState>(tensor);
    if (state.shape != shape)
        refuse(StatusCode::invalid_argument, what, " is ", describe(state.shape), "; it must be ", describe(shape));
    return state.buffer;
}

Kernel detail::floats_to_tensor_kernel(Gpu& gpu) {
    return gpu.kernel("nn/tensor_from_floats.comp", {{"LANES", k_element_lanes}});
}

void detail::copy_floats_to_tensor(Gpu& gpu, Kernel kernel, const BufferView& floats, const TensorShape& shape,
                                   const BufferView& tensor) {
    gpu.use(kernel);
    gpu.bind(0, tensor);
    gpu.bind(1, floats);
    gpu.uniform(0, glm::uvec4(shape.c, slices_of(shape.c), shape.h * shape.w, vec4_count(shape)));
    gpu.dispatch_linear(ceil_div(vec4_count(shape), k_element_lanes));
}

Tensor tensor_create(TensorShape shape, std::span<const float> values) {
    return create<Tensor>("tensor_create", [&](Gpu& gpu, Tensor& tensor) { tensor = make_tensor(gpu, shape, values); });
}

void tensor_destroy(Tensor& tensor) {
    tensor = {};
}

TensorShape tensor_shape(const Tensor& tensor) {
    return tensor ? peek<TensorState>(tensor)->shape : TensorShape{0, 0, 0, 0};
}

BufferView tensor_buffer(const Tensor& tensor) {
    return tensor ? peek<TensorState>(tensor)->buffer : BufferView{};
}

Status tensor_upload(Tensor& tensor, std::span<const float> values) {
    return call("tensor_upload", [&](Gpu& gpu) {
        const auto& state = gpu.state<TensorState>(tensor);
        gpu.upload(state.buffer, into_slices(state.shape, values, "the tensor").data());
    });
}

Status tensor_clear(Tensor& tensor) {
    return call("tensor_clear", [&](Gpu& gpu) { gpu.fill(gpu.state<TensorState>(tensor).buffer); });
}

Result<std::vector<float>> tensor_read(const Tensor& tensor) {
    return fetch<std::vector<float>>("tensor_read", [&](Gpu& gpu) {
        const auto& state = gpu.state<TensorState>(tensor);
        std::vector<float> sliced(state.buffer.bytes() / sizeof(float));
        gpu.download(state.buffer, sliced.data());
        std::vector<float> values(value_count(state.shape));
        for_each_value(state.shape, [&](std::size_t plain, std::size_t at) { values[plain] = sliced[at]; });
        return values;
    });
}

} // namespace fn::gfx
