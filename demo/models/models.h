#pragma once

#include <cstdint>
#include <functional>
#include <string>
#include <vector>

namespace fn::models {

enum class Use { detector, points, tracker, picture, reid };

/// For the method siamese, unless the user names another.
inline constexpr const char* k_default_tracker_model = "nanotrack-v3";

/// One row of assets/models.csv, which is embedded in the programs.
struct NamedModel {
    std::string name; ///< "yolox-nano"; or "nanotrack-v3/head", one file of a model that is a folder.
    std::string description;
    std::string url;
    std::string licence;
    std::string sha256; ///< Lower-case hexadecimal.
    std::int64_t bytes = 0;
    std::vector<std::string> labels; ///< By class number.
    Use use = Use::detector;

    /// What users call it: the name of its folder, if it is in one.
    std::string whole_name() const { return name.substr(0, name.find('/')); }
};

/// Called now and then during a download with the bytes so far and in all. Returning false cancels it.
using Progress = std::function<bool(std::int64_t done, std::int64_t total)>;

const std::vector<NamedModel>& model_list();

/// The folder fngfx/`name` under $XDG_CACHE_HOME, or under ~/.cache. Empty if the user has neither.
std::string cache_folder(const std::string& name);

/// Where `model` is kept: NAME.onnx in the cache folder "models", or else in the working folder.
std::string model_cache_path(const NamedModel& model);

/// Gives the path of a verified copy, downloading it first unless the cache has one. This blocks: a window calls it
/// on another thread. Throws std::runtime_error, which says what to fetch and where to put it if the download fails.
/// If $FNGFX_MODEL_MIRROR is set, the download is of NAME.onnx under that address.
std::string model_fetch(const NamedModel& model, const Progress& progress = {});

struct ModelFile {
    std::string path;
    std::vector<std::string> labels; ///< Those of the listed model with this SHA-256, if there is one.
    std::string name = {};           ///< Likewise.

    /// The class's name, or "class N" if it has none; empty for a negative number.
    std::string label(int class_id) const;
};

/// What the user gave as a model: an existing file, or else a name in the list, which is fetched. Throws as
/// model_fetch does, and if it is neither.
ModelFile model_resolve(const std::string& path_or_name, const Progress& progress = {});

/// The same for a model that is a folder: an existing one, or else a name in the list, all of whose files are fetched.
ModelFile model_resolve_folder(const std::string& path_or_name, const Progress& progress = {});

} // namespace fn::models
