// Real models and ONNX's own test cases, against their stored outputs.
#include "reference/onnx/cases.h"
#include "runtime_models.h"
#include "support/test.h"

#include <filesystem>
#include <set>

using namespace fn::gfx;
using reference::OnnxCase;

namespace {

void check_model(const std::string& folder, bool fuse) {
    INFO(folder, ", fuse ", fuse);
    OnnxCase model(folder, {.fuse = fuse});
    CHECK(model.check(reference::k_runtime_sigmoid_error) == "");
    const NetworkMemory& memory = network_info(model.network).memory;
    CHECK(memory.activations <= memory.live_activations * 3 / 2);
}

void check_models(bool fuse) {
    for (const char* name : {"mnist", "yunet_n_dynamic", "ultraface_slim_320", "fastestdet", "nanotrack_v2_backbone",
                             "nanotrack_v2_head", "yolox_nano"})
        check_model(test::data_path(std::string("models/") + name), fuse);
}

/// Five cases of ONNX 1.17 on which ONNX Runtime gives our values, not the stored ones: those let an int8 wrap where it
/// should saturate, and count what lies past the pads in an average.
bool is_disputed(const std::string& name) {
    return (name.starts_with("test_qlinearmatmul") && name.find("_int8") != std::string::npos) ||
           name == "test_averagepool_3d_dilations_large_count_include_pad_is_1_ceil_mode_is_True";
}

} // namespace

TEST_CASE("seven real models match ONNX Runtime, in little more memory than is live" * test::needs_data() *
          test::slow()) {
    check_models(true);
}

TEST_CASE("seven real models match ONNX Runtime with fusion off" * test::needs_data() * test::slowest()) {
    check_models(false);
}

TEST_CASE("each real model of the second set matches ONNX Runtime" * test::needs_data() * test::slow()) {
    for (const char* name : {"face_mesh", "osnet_x0_25", "selfie_segmentation", "sinet", "squeezenet_fp16",
                             "tcmonodepth", "ultraface_undecoded", "yolov5n"}) {
        INFO(name);
        CHECK(OnnxCase(test::data_path(std::string("models-more/") + name)).check(reference::k_runtime_sigmoid_error) ==
              "");
    }
}

TEST_CASE("ONNX's cases of gathering are right with indices that come at run time") {
    int cases = 0;
    for (const std::string& folder : reference::listed_onnx_cases()) {
        if (folder.find("/test_gather") == std::string::npos) continue;
        INFO(folder);
        CHECK(OnnxCase(folder, {}, false).check() == "");
        ++cases;
    }
    CHECK(cases == 10);
}

TEST_CASE("quantised, fused and half-float models give what their operators define") {
    for (const test::WorkedModel& worked : test::runtime_models()) {
        INFO(worked.model.nodes.back().type);
        CHECK(reference::first_difference(test::run_graph(worked.model.load(), {worked.input}).at(0),
                                          worked.expected) == "");
    }
}

TEST_CASE("every listed case of ONNX's own suite is right") {
    const std::vector<std::string> folders = reference::listed_onnx_cases();
    CHECK_FALSE(folders.empty());
    for (const std::string& folder : folders) {
        INFO(folder);
        CHECK(OnnxCase(folder).check() == "");
    }
}

TEST_CASE("the other cases of ONNX's suite that the library can run still load") {
    const std::vector<std::string> folders = reference::listed_onnx_cases("onnx_cases_more.txt");
    CHECK_FALSE(folders.empty());
    for (const std::string& folder : folders) {
        INFO(folder);
        CHECK_OK(onnx_load(folder + "/model.onnx", {reference::case_tensors(folder, "input")}));
    }
}

TEST_CASE("of ONNX's whole suite, the cases in the two lists are right and the rest are refused" *
          test::too_long_for_ci()) {
    std::set<std::string> listed;
    for (const char* list : {"onnx_cases.txt", "onnx_cases_more.txt"})
        for (const std::string& folder : reference::listed_onnx_cases(list)) listed.insert(folder);
    REQUIRE_FALSE(listed.empty());
    // A later suite has more cases than the lists. Those that run must be right too.
    const bool is_later = !std::filesystem::exists(reference::onnx_suite_folder() + "/node/test_basic_convinteger");
    for (const char* suite : {"node", "simple", "pytorch-converted", "pytorch-operator"}) {
        for (const auto& entry : std::filesystem::directory_iterator(reference::onnx_suite_folder() + "/" + suite)) {
            INFO(entry.path().string());
            OnnxCase one(entry.path().generic_string());
            const bool should_run = listed.erase(entry.path().generic_string()) > 0;
            if (should_run || (one.network && !is_disputed(entry.path().filename().string()))) CHECK(one.check() == "");
            if (!should_run && one.network && !is_later) FAIL_CHECK("it runs, so add it to onnx_cases_more.txt");
        }
    }
    CHECK(listed.empty());
}

TEST_CASE("a model runs at another input size than it declares" * test::needs_data()) {
    const std::string path = test::data_path("models/nanotrack_v2_backbone/model.onnx");
    const Graph graph = onnx_load(path, {.inputs = {{.shape = {1, 3, 127, 127}}}});
    CHECK(graph.outputs.at(0).shape == std::vector<std::int64_t>{1, 48, 8, 8});
    CHECK_OK(network_create(graph, {.fuse = false}));
}
