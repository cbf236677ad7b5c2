// Frames and models for tests of half precision.
#pragma once

#include "demo/support.h"
#include "media/writer.h"
#include "onnx/model_text.h"
#include "onnx/toy_detectors.h"
#include "onnx/toy_tracker.h"

#include <random>
#include <utility>

namespace test {

/// Four grey frames, of which 2 and 3 are bright. In fp16 every model overflows on those, and only on those.
struct Overflowing {
    TempDir frames, models;
    std::string detector = write("detector.onnx", toy_detector("YOLOX"), 128);
    /// It gives its input back.
    std::string picture = write("picture.onnx", one_node("Relu"), 0.9);
    std::string points = write("points.onnx", one_node("Flatten"), 0.9);
    std::string reid = write("reid.onnx", one_node("Flatten"), 1.5); // ImageNet's normalisation takes white past 2.
    std::string tracker = write_toy_tracker(models.path);

    Overflowing() {
        for (int index = 0; index < 4; ++index) {
            fn::media::Frame frame{.width = 96, .height = 64};
            std::mt19937 grain(1); // the same in each frame, for a track to hold on to
            for (int i = 0; i < frame.width * frame.height; ++i) {
                frame.rgba.insert(frame.rgba.end(), 3,
                                  static_cast<std::uint8_t>((index < 2 ? 110 : 255) - grain() % 30));
                frame.rgba.push_back(255);
            }
            fn::media::write_png(frames / (std::to_string(index) + ".png"), frame);
        }
        const Integers kernel{15, 15}, strides{16, 16};
        const ModelText backbone{
            .inputs = {{"x", {1, 3, 255, 255}}},
            .weights = {{.name = "w", .shape = {2, 3, 1, 1}, .values = std::vector(6, 0.001)}},
            .nodes = {{"Conv", {"x", "w"}, "two"},
                      {"AveragePool", {"two"}, "y", {{"kernel_shape", kernel}, {"strides", strides}}}}};
        write("backbone.onnx", backbone, 128);
    }

private:
    static ModelText one_node(const std::string& type) {
        return {.inputs = {{"x", {1, 3, 4, 6}}}, .nodes = {{type, {"x"}, "y"}}};
    }

    /// Puts layers before the model that make its input larger and smaller again: too large for a half, past `limit`.
    std::string write(const std::string& name, ModelText model, double limit) {
        constexpr double k_gain = 1023.5; // times 64 is the largest half
        const auto diagonal = [](const char* id, double by) {
            return fn::gfx::OnnxTensor{.name = id, .shape = {3, 3, 1, 1}, .values = {by, 0, 0, 0, by, 0, 0, 0, by}};
        };
        model.weights.insert(
            model.weights.end(),
            {{.name = "scale", .values = {64 / limit}}, diagonal("up", k_gain), diagonal("down", limit / 64 / k_gain)});
        const std::string input = std::exchange(model.inputs[0].name, "given");
        model.nodes.insert(model.nodes.begin(), {{"Mul", {"given", "scale"}, "scaled"},
                                                 {"Conv", {"scaled", "up"}, "swollen"},
                                                 {"Conv", {"swollen", "down"}, input}});
        write_file(models / name, model.bytes());
        return models / name;
    }
};

} // namespace test
