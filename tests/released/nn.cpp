// FROZEN: a user's program, written against release 0.1.0. Never edit it to make a change pass: mend the change.
// Tensors, layers, networks and the detector.
#include "released.h"

#include <onnx/onnx_pb.h>

#include <cmath>
#include <fstream>

namespace released {

namespace {

Floats values_of(const Tensor& tensor) {
    return *made(tensor_read(tensor));
}

Floats forward(Layer layer, const Tensor& input) {
    ok(layer.status);
    Tensor output = made(tensor_create(layer_output_shape(layer)));
    ok(layer_forward(layer, input, output));
    return values_of(output);
}

void check_tensors() {
    Tensor tensor = made(tensor_create({2, 5, 1, 2}));
    Floats values(20);
    for (int i = 0; i < 20; ++i) values[i] = static_cast<float>(i);
    ok(tensor_upload(tensor, values));
    expect(values_of(tensor) == values && tensor_shape(tensor) == TensorShape{2, 5, 1, 2});
    expect_near(through_shader(tensor_buffer(tensor), "layout(std430, binding = 0) readonly buffer All { vec4 t[]; };",
                               "t[0].y, t[1].w, t[3].x, t[3].y, t[4].z, t[7].x"),
                {2, 7, 9, 0, 14, 19});

    const GpuImage image = made(gpu_image_create({{2, 1}, PixelFormat::r32f}));
    ok(tensor_to_image(tensor, image, {1, 1, ChannelOrder::rgb, {2}, {1}, 1}));
    Tensor padded = made(tensor_create({1, 1, 2, 2}));
    expect(*made(tensor_from_image(padded, image, {.fit = ImageFit::letterbox_top_left, .pad = 3})) ==
           Rect{0, 0, 2, 1});
    expect_near(values_of(padded), {25, 27, 3, 3});
    tensor_destroy(tensor);
    expect(tensor_shape(tensor) == TensorShape{0, 0, 0, 0});
}

void check_training(const Tensor& input) {
    const TensorShape shape = tensor_shape(input);
    const Floats weight{2}, bias{1};
    Layer conv = made(layer_create_conv(shape, {.out_channels = 1,
                                                .weights = weight,
                                                .bias = bias,
                                                .residual = Residual::after_activation,
                                                .trainable = true}));
    Tensor output = made(tensor_create(shape)), back = made(tensor_create(shape)), aside = made(tensor_create(shape));
    ok(layer_forward(conv, input, output, &input));
    expect_near(values_of(output), {4, -5, 10, 13});
    ok(layer_backward(conv, input, input, {&back, &aside}));
    expect_near(values_of(back), {2, -4, 6, 8});
    expect_near(values_of(aside), {1, -2, 3, 4});
    expect_near(values_of(*layer_tensor(conv, LayerTensor::weight_gradient)), {30});
    ok(layer_sgd_step(conv, 0.5F));
    expect_near(values_of(*layer_tensor(conv, LayerTensor::bias)), {-2});
    expect(layer_memory(conv).weight_bytes > 0 && layer_tensor(conv, LayerTensor::argmax) == nullptr);
    layer_destroy(conv);
    expect(layer_output_shape(conv) == TensorShape{0, 0, 0, 0});

    const Tensor logits = made(tensor_create({1, 2})), targets = made(tensor_create({1, 2}, Floats{1, 0}));
    Tensor loss = made(tensor_create({})), gradient = made(tensor_create({1, 2}));
    ok(tensor_softmax_cross_entropy(logits, targets, loss, gradient));
    expect_near(values_of(loss), {std::log(2.F)});
    expect_near(values_of(gradient), {-0.5F, 0.5F});
    expect_near(forward(layer_create_softmax({1, 2}), logits), {0.5F, 0.5F});
}

/// A model with the input x, of which a size of -1 is symbolic.
struct Model {
    explicit Model(const Shape& input) {
        proto.set_ir_version(8);
        proto.add_opset_import()->set_version(13);
        onnx::ValueInfoProto& x = *proto.mutable_graph()->add_input();
        x.set_name("x");
        auto& type = *x.mutable_type()->mutable_tensor_type();
        type.set_elem_type(onnx::TensorProto::FLOAT);
        for (const std::int64_t size : input) {
            auto& axis = *type.mutable_shape()->add_dim();
            size < 0 ? axis.set_dim_param("n") : axis.set_dim_value(size);
        }
    }

    void weight(const char* name, const Shape& shape, const Floats& values) {
        onnx::TensorProto& tensor = *proto.mutable_graph()->add_initializer();
        tensor.set_name(name);
        tensor.set_data_type(onnx::TensorProto::FLOAT);
        tensor.mutable_dims()->Add(shape.begin(), shape.end());
        tensor.mutable_float_data()->Add(values.begin(), values.end());
    }

    void node(const char* type, const std::vector<std::string>& inputs, const char* output, bool given = false) {
        onnx::NodeProto& added = *proto.mutable_graph()->add_node();
        added.set_op_type(type);
        for (const std::string& input : inputs) added.add_input(input);
        added.add_output(output);
        if (given) proto.mutable_graph()->add_output()->set_name(output);
    }

    std::string save(const std::string& path) const {
        std::string bytes = proto.SerializeAsString();
        std::ofstream(path, std::ios::binary) << bytes;
        return bytes;
    }

    onnx::ModelProto proto;
};

void check_network(const Graph& graph, int frames_in_flight) {
    Network network = made(network_create(graph, {false, 1 << 20, frames_in_flight}));
    const NetworkInfo& info = network_info(network);
    expect(info.input_shapes == std::vector<TensorShape>{{1, 2, 1, 2}} && info.memory.outputs > 0);
    const Tensor zeros = made(tensor_create({1, 2, 1, 2})),
                 input = made(tensor_create({1, 2, 1, 2}, Floats{1, -2, 3, 4}));
    const std::vector<Floats> wanted{{1, 0, 3, 4}, {2, -2, 6, 8}};
    if (frames_in_flight > 0) expect(network_poll(network).status.code == StatusCode::not_ready);
    ok(network_run(network, input));
    expect(network_request(network, 9).ok() == (frames_in_flight > 0));
    ok(network_run(network, std::span(&zeros, 1)));
    finish();
    if (frames_in_flight > 0) {
        const NetworkResult result = *made(network_poll(network));
        expect(result.frame == 9 && result.dropped == 0 && result.outputs == wanted);
        expect(network_poll(network).status.code == StatusCode::not_ready); // A run with no request gives none.
    }
    expect(made(network_read(network))->outputs.at(1) == Floats(4));
    ok(network_run(network, input));
    const BufferView second = info.outputs.at(1);
    expect(second.id == info.output_buffer.id && second.offset % 256 == 0);
    expect_near(through_shader(second, "layout(std430, binding = 0) readonly buffer All { float y[]; };",
                               "y[0], y[1], y[2], y[3]"),
                wanted[1]);

    int captured = 0;
    for (int step = 0; step < std::ssize(info.steps); ++step) {
        const NetworkStep& found = info.steps[step];
        if (found.name != "positive" || !found.feature_maps) continue;
        Tensor maps = made(tensor_create(*found.feature_maps));
        ok(network_capture(network, {&input, 1}, step, maps));
        expect_near(values_of(maps), wanted[0]);
        ++captured;
    }
    expect(captured > 0);
    expect(made(network_profile(network, {&input, 1}))->size() == info.steps.size());
    network_destroy(network);
    expect(network_info(network).steps.empty());
}

void check_onnx(const std::string& folder) {
    Model model({-1, 2, 1, 2});
    model.node("Relu", {"x"}, "positive");
    model.node("Abs", {"positive"}, "y", true);
    model.node("Add", {"positive", "x"}, "z", true);
    const std::string path = folder + "/model.onnx", saved = model.save(path);
    const auto bytes = std::as_bytes(std::span(saved));
    expect(made(onnx_signature(path))->inputs.at(0).shape == Shape{-1, 2, 1, 2});
    expect(made(onnx_signature(bytes))->outputs.at(1).name == "z");
    expect(made(onnx_load(bytes, {{{"x", {3, 2, 1, 2}}}})).outputs.at(0).shape == Shape{3, 2, 1, 2});
    const Graph absent = onnx_load(folder + "/absent.onnx");
    expect(!absent && absent.status.code == StatusCode::io_error);
    for (const int frames_in_flight : {4, 0}) check_network(made(onnx_load(path)), frames_in_flight);

    const OnnxTensor tensor{"x", {1, 2, 1, 2}, ElementType::float32, {1, -2, 3, 4}};
    ok(onnx_tensor_save(folder + "/input.pb", tensor));
    ok(onnx_tensor_save(folder + "/expected.pb", {"z", tensor.shape, ElementType::float32, {2, -2, 6, 8}}));
    const OnnxTensor loaded = *made(onnx_tensor_load(folder + "/input.pb"));
    expect(loaded.name == "x" && loaded.shape == tensor.shape && loaded.values == tensor.values);
}

/// A YOLOX of 32x32 and two classes. In any picture of 128x128 it finds (32, 32, 32, 32) and (96, 64, 32, 32).
void write_detector(const std::string& path) {
    Floats rows(std::size_t{21} * 7);
    const Floats best{0.5F, 0.5F, 0, 0, 1, 0, 0.75F}, next{0.5F, 0.5F, 0, 0, 1, 0.5F, 0};
    std::copy(best.begin(), best.end(), rows.begin() + 5 * 7);
    std::copy(next.begin(), next.end(), rows.begin() + 11 * 7);
    Model model({1, 3, 32, 32});
    model.weight("rows", {1, 21, 7}, rows);
    model.weight("little", {}, {1e-12F});
    model.node("ReduceMean", {"x"}, "mean");
    onnx::AttributeProto& keep = *model.proto.mutable_graph()->mutable_node(0)->add_attribute();
    keep.set_name("keepdims");
    keep.set_type(onnx::AttributeProto::INT);
    keep.set_i(0);
    model.node("Mul", {"mean", "little"}, "trace");
    model.node("Add", {"rows", "trace"}, "y", true);
    model.save(path);
}

void check_detector(const std::string& path) {
    write_detector(path);
    const GpuImage image = square_image({32, 32});
    GpuDetector detector = made(gpu_detector_create(made(onnx_load_detector(path, {{128, 128}})), {0.6F, {}, 8, 2}));
    const DetectorInfo info = gpu_detector_info(detector);
    expect(info.family == "YOLOX" && info.input_size == glm::ivec2(32) && info.classes == 2);
    expect_near({info.min_score, info.nms_iou}, {0.6F, 0.45F});
    expect(gpu_detector_poll(detector).status.code == StatusCode::not_ready);
    expect(gpu_detector_read(detector).status.code == StatusCode::not_ready);
    ok(gpu_detector_run(detector, image));
    ok(gpu_detector_run(detector, image, 20));
    ok(gpu_detector_set_thresholds(detector, 0.25F, 0.5F));
    ok(gpu_detector_run(detector, image, 30));
    finish();
    const DetectorResult polled = *made(gpu_detector_poll(detector));
    expect(polled.frame == 20 && polled.dropped == 1 && polled.detections.size() == 1 && !polled.truncated);
    const DetectorResult read = *made(gpu_detector_read(detector));
    const Detection best = read.detections.at(0);
    expect(read.frame == 30 && read.detections.size() == 2 && best.class_id == 1);
    expect_near({best.box.x, best.box.y, best.box.w, best.box.h, best.score}, {32, 32, 32, 32, 0.75F});
    expect(gpu_detector_poll(detector).status.code == StatusCode::not_ready);
    expect_near(through_shader(gpu_detector_buffer(detector), R"(
        struct Detection { float x, y, w, h, score; int class_id; };
        layout(std430, binding = 0) readonly buffer Detections { uint count; uint truncated; Detection d[]; };)",
                               "count, truncated, d[0].class_id, d[1].x, d[1].y, d[1].w, d[1].h, d[1].score, "
                               "d[1].class_id"),
                {2, 0, 1, 96, 64, 32, 32, 0.5F, 0});
    Network* network = gpu_detector_network(detector);
    const Tensor* input = gpu_detector_input(detector);
    expect(network_info(*network).input_shapes.at(0) == tensor_shape(*input));
    made(network_profile(*network, {input, 1}));
    gpu_detector_destroy(detector);
    expect(gpu_detector_network(detector) == nullptr && gpu_detector_input(detector) == nullptr);
    expect(gpu_detector_info(detector).classes == 0);
}

} // namespace

void check_layers() {
    check_tensors();
    const TensorShape shape{1, 1, 2, 2};
    const Tensor input = made(tensor_create(shape, Floats{1, -2, 3, 4}));
    expect_near(forward(layer_create_dense(shape, {1, Floats{1, 2, 3, 4}, Floats{5}}), input), {27});
    expect_near(forward(layer_create_pool(shape, {PoolKind::average}), input), {1.5F});
    expect_near(forward(layer_create_activation(shape, {ActivationKind::clip, 0, 3}), input), {1, 0, 3, 3});
    check_training(input);
}

void check_models(const std::string& folder) {
    check_onnx(folder);
    check_detector(folder + "/detector.onnx");
}

} // namespace released
