#include "c/detail/models.h"

#include "gfx/onnx/onnx.h"
#include "gfx/onnx/onnx_detector.h"
#include "gfx/onnx/onnx_picture_model.h"
#include "gfx/onnx/onnx_tracker.h"

using namespace fn::gfx;
using namespace fn::gfx::c;

namespace {

OnnxDesc read_shapes(const fngfx_onnx_shapes* shapes) {
    const fngfx_onnx_shapes in = read_or(shapes, "shapes", {});
    OnnxDesc desc;
    const std::int64_t* next = in.sizes;
    for (const std::uint32_t rank : given_array(in.ranks, in.count, "shapes.ranks")) {
        const auto sizes = given_array(next, rank, "shapes.sizes");
        desc.inputs.push_back({.shape = {sizes.begin(), sizes.end()}});
        next += rank;
    }
    return desc;
}

template <class Desc>
Desc read_sizes(const fngfx_onnx_sizes* sizes) {
    const fngfx_onnx_sizes in = read_or(sizes, "sizes", {});
    Desc desc{.input_size = {in.input_size[0], in.input_size[1]}};
    if (in.picture_size[0] != 0 || in.picture_size[1] != 0)
        desc.picture_size = {in.picture_size[0], in.picture_size[1]};
    return desc;
}

} // namespace

fngfx_status fngfx_onnx_load(const char* path, const fngfx_onnx_shapes* shapes, fngfx_graph* graph) {
    return create<Holder<Graph>>(__func__, graph,
                                 [&] { return onnx_load(given_text(path, "path"), read_shapes(shapes)); });
}

fngfx_status fngfx_onnx_load_bytes(const void* bytes, size_t count, const fngfx_onnx_shapes* shapes,
                                   fngfx_graph* graph) {
    return create<Holder<Graph>>(__func__, graph, [&] {
        return onnx_load(given_array(static_cast<const std::byte*>(bytes), count, "bytes"), read_shapes(shapes));
    });
}

fngfx_status fngfx_onnx_load_detector(const char* path, const fngfx_onnx_sizes* sizes, fngfx_graph* graph) {
    return create<Holder<Graph>>(__func__, graph, [&] {
        return onnx_load_detector(given_text(path, "path"), read_sizes<OnnxDetectorDesc>(sizes));
    });
}

fngfx_status fngfx_onnx_load_picture_model(const char* path, const fngfx_onnx_sizes* sizes, fngfx_graph* graph) {
    return create<Holder<Graph>>(__func__, graph, [&] {
        return onnx_load_picture_model(given_text(path, "path"), read_sizes<OnnxPictureModelDesc>(sizes));
    });
}

fngfx_status fngfx_onnx_load_tracker(const char* folder, int32_t precision, fngfx_tracker_model* model) {
    return create<Holder<TrackerModel>>(
        __func__, model, [&] { return onnx_load_tracker(given_text(folder, "folder"), precision_from_c(precision)); });
}

fngfx_status fngfx_onnx_load_reid(const char* path, int32_t precision, fngfx_reid_model* model) {
    return create<Holder<ReidModel>>(
        __func__, model, [&] { return onnx_load_reid(given_text(path, "path"), precision_from_c(precision)); });
}
