// fngfx run.
#include "demo/support.h"
#include "onnx/model_text.h"
#include "reference/onnx/cases.h"

#include <algorithm>
#include <filesystem>

using namespace test;
using fn::gfx::onnx_tensor_load;

namespace {

struct Case {
    std::string path;
    TempDir scratch = {};

    [[nodiscard]] std::string model() const { return path + "/model.onnx"; }
    [[nodiscard]] std::string input(int i) const {
        return path + "/test_data_set_0/input_" + std::to_string(i) + ".pb";
    }
    [[nodiscard]] std::string out() const { return scratch / "new/folder"; }

    void check_outputs(const Outcome& run) const {
        REQUIRE_MESSAGE(run.status == 0, run.err);
        int index = 0;
        for (const auto& expected : reference::case_tensors(path, "output")) {
            const auto actual = onnx_tensor_load(out() + "/output_" + std::to_string(index++) + ".pb").value;
            CHECK((actual.shape == expected.shape && actual.type == expected.type));
            CHECK(reference::first_difference({actual.values.begin(), actual.values.end()}, expected.values) == "");
        }
        CHECK(index > 0);
    }
};

Case node_case(const std::string& name) {
    return {reference::onnx_suite_folder() + "/node/test_" + name};
}

} // namespace

TEST_CASE("run writes each output, with an integer input that sets their shapes") {
    const std::vector<std::string> listed = reference::listed_onnx_cases(); // ONNX's releases name this one apart.
    const Case split{*std::ranges::find_if(
        listed, [](const std::string& path) { return path.find("split_variable_parts_2d") != std::string::npos; })};
    split.check_outputs(fngfx({"run", split.model(), "--input", split.input(0), split.input(1), "--out", split.out()}));
}

TEST_CASE("run gives tensors to the inputs that they name, in any order") {
    const Case sub = node_case("sub_bcast");
    sub.check_outputs(
        fngfx({"run", "--input", sub.input(1), "--input", sub.input(0), "--out", sub.out(), sub.model()}));
}

TEST_CASE("run writes integer outputs as integers") {
    const Case shape = node_case("shape");
    shape.check_outputs(fngfx({"run", shape.model(), "--input", shape.input(0), "--out", shape.out()}));
}

TEST_CASE("run refuses with the cause and writes nothing") {
    const Case relu = node_case("relu");
    const Case other = node_case("det_2d");
    const std::string junk = write_file(relu.scratch / "junk", "not a protobuf");
    const auto run = [&](const std::string& model, const std::string& input, const std::string& out) {
        return fngfx({"run", model, "--input", input, "--out", out});
    };
    check_refused(run(other.model(), other.input(0), relu.out()), 1, "Det");
    check_refused(run(junk, relu.input(0), relu.out()), 1, "error: " + junk + ": it is not an ONNX model");
    check_refused(run(relu.model(), junk, relu.out()), 1, "not an ONNX tensor");
    check_refused(run(relu.model(), other.input(0), relu.out()), 1, "rank");
    check_refused(run(relu.model(), relu.input(0), junk), 1, "cannot make the folder");
    check_refused(fngfx({"run", relu.model(), "--out", relu.out()}), 1, "it has 1 input, and --input gave 0");
    check_refused(fngfx({"run", relu.model(), "--input", relu.input(0)}), 2, "--out");
    CHECK_FALSE(file_exists(relu.out()));
}

TEST_CASE("run never overwrites an input, as when one run's output is the next one's") {
    const Case relu = node_case("relu");
    const std::string earlier = write_file(relu.scratch / "output_0.pb", file_bytes(relu.input(0)));
    check_refused(fngfx({"run", relu.model(), "--input", earlier, "--out", relu.scratch.path}), 1, "overwritten");
    CHECK((file_bytes(earlier) == file_bytes(relu.input(0))));
}

TEST_CASE("run warns when NonMaxSuppression reaches its bound, and only then") {
    const TempDir folder;
    constexpr int k_boxes = 1100;
    fn::gfx::OnnxTensor apart{"boxes", {1, k_boxes, 4}};
    for (int i = 0; i < k_boxes; ++i) apart.values.insert(apart.values.end(), {0, 2.0 * i, 1, 2.0 * i + 1});
    const ModelText model{.inputs = {{"x", {1, 1, k_boxes}}},
                          .weights = {apart, integer_list("all", {5000}), {"half", {}, {}, {0.5}}},
                          .nodes = {{"NonMaxSuppression", {"boxes", "x", "all", "half", "half"}, "y"}}};
    write_file(folder / "model.onnx", model.bytes());
    for (const int found : {1000, k_boxes}) {
        fn::gfx::OnnxTensor scores{"x", {1, 1, k_boxes}, {}, std::vector<double>(found, 1)};
        scores.values.resize(k_boxes);
        REQUIRE_OK(fn::gfx::onnx_tensor_save(folder / "x.pb", scores));
        const Outcome run = fngfx({"run", folder / "model.onnx", "--input", folder / "x.pb", "--out", folder.path});
        REQUIRE_MESSAGE(run.status == 0, run.err);
        CHECK(onnx_tensor_load(folder / "output_0.pb")->shape == Integers{std::min(found, 1024), 3});
        CHECK((run.err.find("limit of 1024") != std::string::npos) == (found > 1024));
        CHECK_FALSE(file_exists(folder / "output_1.pb"));
    }
}
