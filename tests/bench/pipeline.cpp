// Boxes that stay on the GPU, at 1080p: crops of them, and the face mesh once for each.
#include "footage.h"
#include "gfx/nn/gpu_points.h"
#include "reference/onnx/cases.h"

namespace {

using namespace bench;
using detail::text;

/// The first `alive` boxes of the footage's first picture, with as many records as there is room for.
struct MeshJob {
    MeshJob(const Footage& footage, const Graph& graph, int room, int alive)
        : image(footage.images[0]), boxes(footage, 0, alive),
          mesh(network_create(graph, {.frames_in_flight = 0, .max_items = room})) {
        check(mesh.status);
        batch = tensor_create(network_info(mesh).input_shapes[0]);
        crops = gpu_crops_create(tensor_shape(batch), {.margin = 0.2f, .fit = CropFit::square, .frames_in_flight = 0});
        points = gpu_points_create(crops, {.points = 468, .values = 3, .depth = true, .frames_in_flight = 0});
        run();
        check(std::ssize(gpu_points_read(points)->items) == alive, "crops are missing");
    }

    void crop() { check(gpu_crops_update(crops, batch, image, boxes.view)); }
    void run_network() { check(network_run_items(mesh, batch, gpu_crops_buffer(crops))); }
    void run() {
        crop();
        run_network();
        check(gpu_points_update(points, crops, network_info(mesh).outputs[0]));
    }

    /// The last item in use, against the same crop in a network with no items.
    void check_against(reference::OnnxCase& plain, int alive) {
        const std::vector<float> inputs = *tensor_read(batch), found = network_read(mesh)->outputs.at(0);
        const std::size_t room = tensor_shape(batch).n, each = inputs.size() / room, values = found.size() / room;
        check(tensor_upload(plain.inputs[0], std::span(inputs).subspan((alive - 1) * each, each)));
        check(network_run(plain.network, plain.inputs));
        const std::vector<float> alone = network_read(plain.network)->outputs.at(0);
        const auto own = std::span(found).subspan((alive - 1) * values, values);
        const std::string difference = reference::first_difference(alone, {own.begin(), own.end()});
        check(difference.empty(), "the face mesh is wrong: " + difference);
    }

    ImageView image;
    GpuDetections boxes;
    Network mesh;
    Tensor batch;
    GpuCrops crops;
    GpuPoints points;
};

const Group pipeline_group("pipeline", [] {
    const Footage faces({8, 8}, {120, 120});
    reference::OnnxCase plain(reference::data_path("models-more/face_mesh"));
    check(plain.check().empty(), "the face mesh is wrong");
    time({.row = "face mesh, the network with no items"}, [&] { check(network_run(plain.network, plain.inputs)); });
    for (const auto& [room, alive] : {std::pair(1, 1), {2, 2}, {16, 16}, {64, 2}, {64, 64}}) {
        MeshJob job(faces, plain.graph, room, alive);
        job.check_against(plain, alive);
        const std::string size = text(alive, " of ", room, " crops");
        time({.row = "face mesh, " + size, .note = "from boxes to points"}, [&] { job.run(); });
        time({.row = "face mesh, " + size + ", the network"}, [&] { job.run_network(); });
        time({.row = "face mesh, " + size + ", the crops"}, [&] { job.crop(); });
    }
});

} // namespace
