#include "gfx/onnx/onnx_tracker.h"

#include "gfx/detail/paths.h"
#include "gfx/learned/detail/reid.h"
#include "gfx/learned/detail/siamese_model.h"
#include "gfx/onnx/detail/importer.h"
#include "gfx/onnx/onnx.h"

#include <algorithm>
#include <array>

namespace fn::gfx {

using namespace detail;

namespace {

/// A Siamese tracker as its makers export it, known by the names of its files. To support another, add a row.
struct SiameseExport {
    const char* name;
    std::array<const char*, 3> files; ///< For the template's features, the search's, and the head.
    SiameseLayout layout;
};

constexpr std::array k_siamese_exports{
    SiameseExport{"NanoTrack",
                  {"backbone.onnx", "backbone.onnx", "head.onnx"},
                  {.template_side = 127,
                   .search_side = 255,
                   .square = true,
                   .margin = 0.5f,
                   .search_scale = 255.0f / 127,
                   .order = ChannelOrder::bgr,
                   .white = 255,
                   .stride = 16}},
};

const SiameseExport& export_in(const std::string& folder) {
    std::string known;
    for (const SiameseExport& row : k_siamese_exports) {
        std::error_code ignored;
        if (std::ranges::any_of(row.files, [&](const char* file) {
                return std::filesystem::exists(utf8_path(folder + "/" + file), ignored);
            }))
            return row;
        known += text(known.empty() ? "" : ", or ", row.name, "'s ", row.files[1], " and ", row.files[2]);
    }
    refuse(StatusCode::io_error, "it is not a folder that holds ", known);
}

TrackerModel load_siamese(const std::string& folder, Precision precision) {
    const SiameseExport& row = export_in(folder);
    // One file may serve for both windows, whichever size it declares.
    const auto backbone = [&](const char* file, int side) {
        return pass_on(onnx_load(folder + "/" + file, {.inputs = {{.shape = {1, 3, side, side}}}}));
    };
    return make_siamese_model(row.layout, {backbone(row.files[0], row.layout.template_side),
                                           backbone(row.files[1], row.layout.search_side),
                                           pass_on(onnx_load(folder + "/" + row.files[2])), precision});
}

} // namespace

TrackerModel onnx_load_tracker(const std::string& folder, Precision precision) {
    TrackerModel model;
    const Status status = guard("onnx_load_tracker",
                                [&] { model = concerning(folder, [&] { return load_siamese(folder, precision); }); });
    model.status = status;
    return model;
}

ReidModel onnx_load_reid(const std::string& path, Precision precision) {
    ReidModel model;
    const Status status = guard("onnx_load_reid", [&] {
        Graph graph = pass_on(onnx_load(path));
        const CropsDesc imagenet{.mean = {0.485f, 0.456f, 0.406f}, .scale = {1 / 0.229f, 1 / 0.224f, 1 / 0.225f}};
        model = concerning(path, [&] { return make_reid_model(std::move(graph), imagenet, precision); });
    });
    model.status = status;
    return model;
}

} // namespace fn::gfx
