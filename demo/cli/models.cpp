// fngfx models: the named models.
#include "cli/models.h"

#include "cli/commands.h"
#include "cli/console.h"
#include "cli/gpu.h"
#include "tables/csv.h"

#include "gfx/onnx/onnx_tracker.h"

#include <algorithm>

namespace fn::cli {

namespace {

template <class Resolve>
models::ModelFile with_progress(Resolve resolve, const std::string& path_or_name) {
    ProgressBar bar("downloading", "KiB");
    return resolve(path_or_name, [&](std::int64_t done, std::int64_t total) {
        bar.update(done / 1024, total / 1024);
        return true;
    });
}

bool names_a_folder(const std::string& name) {
    return std::ranges::any_of(models::model_list(),
                               [&](const models::NamedModel& model) { return model.name.starts_with(name + "/"); });
}

} // namespace

models::ModelFile resolve_model(const std::string& path_or_name) {
    return with_progress(models::model_resolve, path_or_name);
}

gfx::TrackerModel load_tracker_model(const std::string& path_or_name, gfx::Precision precision) {
    return created(gfx::onnx_load_tracker(with_progress(models::model_resolve_folder, path_or_name).path, precision));
}

gfx::ReidModel load_reid_model(const std::string& path_or_name, gfx::Precision precision) {
    return created(gfx::onnx_load_reid(resolve_model(path_or_name).path, precision));
}

void run_models(const std::vector<std::string>& fetch) {
    for (const std::string& name : fetch)
        with_progress(names_a_folder(name) ? models::model_resolve_folder : models::model_resolve, name);
    print(tables::csv_line({"name", "description", "licence", "bytes", "sha256", "url", "path"}));
    for (const models::NamedModel& model : models::model_list())
        print(tables::csv_line({model.name, model.description, model.licence, std::to_string(model.bytes), model.sha256,
                                model.url, models::model_cache_path(model)}));
}

} // namespace fn::cli
