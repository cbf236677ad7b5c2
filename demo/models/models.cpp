// The list of named models and the cache that holds them.
#include "models/models.h"

#include "models/detail/download.h"
#include "tables/csv.h"

extern "C" {
#include <libavutil/hash.h>
}
#include <unistd.h>

#include <array>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <span>

namespace fn::models {

// Generated from assets/ by demo/CMakeLists.txt.
std::span<const unsigned char> models_csv();
std::span<const unsigned char> labels_csv();

namespace {

namespace fs = std::filesystem;

std::vector<std::vector<std::string>> rows_of(std::span<const unsigned char> asset) {
    std::vector<std::vector<std::string>> rows;
    const std::string_view text(reinterpret_cast<const char*>(asset.data()), asset.size());
    tables::csv_for_each_row(text, ',', "assets", [&](const tables::Row& row) {
        rows.push_back(row.fields);
        return true;
    });
    return rows;
}

std::vector<NamedModel> parse_list() {
    std::map<std::string, std::vector<std::string>> label_sets{{"", {}}};
    for (const auto& row : rows_of(labels_csv())) label_sets[row.at(0)].assign(row.begin() + 1, row.end());

    const std::map<std::string, Use> uses{{"detector", Use::detector},
                                          {"points", Use::points},
                                          {"tracker", Use::tracker},
                                          {"picture", Use::picture},
                                          {"reid", Use::reid}};
    std::vector<NamedModel> list;
    const auto rows = rows_of(models_csv());
    for (const auto& row : std::span(rows).subspan(1))
        list.push_back({.name = row.at(0),
                        .description = row.at(1),
                        .url = row.at(6),
                        .licence = row.at(2),
                        .sha256 = row.at(5),
                        .bytes = std::stoll(row.at(4)),
                        .labels = label_sets.at(row.at(3)),
                        .use = uses.at(row.at(7))});
    return list;
}

std::string sha256(const std::string& data) {
    AVHashContext* hash = nullptr;
    if (av_hash_alloc(&hash, "SHA256") < 0) throw std::bad_alloc();
    av_hash_init(hash);
    av_hash_update(hash, reinterpret_cast<const std::uint8_t*>(data.data()), data.size());
    std::array<std::uint8_t, 2 * AV_HASH_MAX_SIZE + 1> digits{};
    av_hash_final_hex(hash, digits.data(), digits.size());
    av_hash_freep(&hash);
    return reinterpret_cast<const char*>(digits.data());
}

bool holds(const fs::path& path, const NamedModel& model) {
    std::error_code missing;
    if (fs::file_size(path, missing) != static_cast<std::uintmax_t>(model.bytes)) return false;
    std::string data(model.bytes, '\0');
    return std::ifstream(path, std::ios::binary).read(data.data(), model.bytes) && sha256(data) == model.sha256;
}

/// Under another name until it is whole, so that no other process finds half a model.
void store(const fs::path& path, const std::string& data) {
    fs::create_directories(path.parent_path());
    const fs::path partial = path.string() + "." + std::to_string(::getpid()) + ".part";
    std::ofstream file(partial, std::ios::binary);
    file.write(data.data(), static_cast<std::streamsize>(data.size()));
    file.close();
    if (!file) {
        const std::string cause = std::strerror(errno);
        fs::remove(partial);
        throw std::runtime_error("the cache cannot be written: " + cause);
    }
    fs::rename(partial, path);
}

std::string environment(const char* name) {
    const char* value = std::getenv(name);
    return value ? value : "";
}

} // namespace

const std::vector<NamedModel>& model_list() {
    static const std::vector<NamedModel> list = parse_list();
    return list;
}

std::string cache_folder(const std::string& name) {
    fs::path cache = environment("XDG_CACHE_HOME");
    if (!cache.is_absolute()) cache = fs::path(environment("HOME")) / ".cache";
    return cache.is_absolute() ? cache / "fngfx" / name : "";
}

std::string model_cache_path(const NamedModel& model) {
    return fs::absolute(fs::path(cache_folder("models")) / (model.name + ".onnx"));
}

std::string model_fetch(const NamedModel& model, const Progress& progress) {
    std::string path = model_cache_path(model);
    if (holds(path, model)) return path;

    const std::string mirror = environment("FNGFX_MODEL_MIRROR");
    try {
        const std::string url = mirror.empty() ? model.url : mirror + "/" + model.name + ".onnx";
        const std::string data = detail::download(url, model.bytes, progress);
        if (const std::string found = sha256(data); found != model.sha256)
            throw std::runtime_error("what arrived has the SHA-256 " + found + ", not " + model.sha256);
        store(path, data);
    } catch (const std::runtime_error& error) {
        throw std::runtime_error("the model " + model.name + " could not be downloaded: " + error.what() + "\nFetch " +
                                 model.url + "\nand save it as " + path);
    }
    return path;
}

std::string ModelFile::label(int class_id) const {
    if (class_id < 0) return {};
    return static_cast<std::size_t>(class_id) < labels.size() ? labels[class_id] : "class " + std::to_string(class_id);
}

ModelFile model_resolve(const std::string& path_or_name, const Progress& progress) {
    std::error_code missing;
    if (fs::exists(path_or_name, missing) && !fs::is_directory(path_or_name, missing)) {
        for (const NamedModel& model : model_list())
            if (holds(path_or_name, model)) return {path_or_name, model.labels, model.name};
        return {path_or_name, {}};
    }

    std::string names;
    for (const NamedModel& model : model_list()) {
        if (model.name == path_or_name) return {model_fetch(model, progress), model.labels, model.name};
        if (model.use != Use::tracker) names += (names.empty() ? "" : ", ") + model.name;
    }
    throw std::runtime_error(path_or_name + ": no such file, and not the name of a model (" + names + ")");
}

ModelFile model_resolve_folder(const std::string& path_or_name, const Progress& progress) {
    if (std::error_code missing; fs::is_directory(path_or_name, missing)) return {path_or_name, {}};
    std::string folder, names;
    for (const NamedModel& model : model_list()) {
        if (model.use != Use::tracker) continue;
        if (model.whole_name() == path_or_name) folder = fs::path(model_fetch(model, progress)).parent_path();
        if (!names.ends_with(model.whole_name())) names += (names.empty() ? "" : ", ") + model.whole_name();
    }
    if (folder.empty())
        throw std::runtime_error(path_or_name + ": no such folder, and not the name of a tracker's model (" + names +
                                 ")");
    return {folder, {}};
}

} // namespace fn::models
