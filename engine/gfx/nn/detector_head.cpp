// Choosing among the presets.
#include "gfx/nn/detector_head.h"

#include "gfx/detail/error.h"
#include "gfx/nn/detail/detect/detector_head.h"
#include "gfx/nn/detail/detect/presets.h"
#include "gfx/nn/detail/graph/graph_data.h"

#include <algorithm>
#include <sstream>

namespace fn::gfx {

using namespace detail;

namespace {

std::vector<Preset> all_presets() {
    std::vector<Preset> all(grid_presets().begin(), grid_presets().end());
    all.insert(all.end(), yolo_presets().begin(), yolo_presets().end());
    return all;
}

std::vector<std::string> keys_of(const Preset& preset) {
    std::vector<std::string> keys;
    std::istringstream words(preset.keys);
    for (std::string key; words >> key;) keys.push_back(key);
    return keys;
}

std::string listed(const std::vector<std::string>& words) {
    std::string all;
    for (const std::string& word : words) all += text(all.empty() ? "" : ", ", word);
    return all;
}

/// All of them for no name.
std::vector<Preset> presets_called(std::string_view family) {
    std::string key(family);
    for (char& c : key) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
    std::vector<Preset> presets = all_presets();
    std::erase_if(presets, [&](const Preset& p) { return !key.empty() && std::ranges::count(keys_of(p), key) == 0; });
    require(!presets.empty(), "'", family, "' is not a family of detectors: ", listed(detector_families()));
    return presets;
}

std::string describe_model(const Graph& graph, const ModelNotes& notes) {
    const auto shapes = [](std::span<const GraphPort> ports) {
        std::vector<std::string> all;
        for (const GraphPort& port : ports) all.push_back(describe(port.shape));
        return all.empty() ? "nothing" : listed(all);
    };
    return text("it takes ", shapes(graph.inputs), " and gives ",
                shapes(std::span(graph.outputs).first(graph.own_outputs())),
                notes.names.empty() ? "" : text(", and names ", notes.names.size(), " classes"));
}

std::string describe_presets(const std::vector<Preset>& presets) {
    std::string all;
    for (const Preset& preset : presets) all += text("\n  ", preset.name, ": ", preset.layout);
    return all;
}

/// Those whose shapes fit, the best founded first.
std::vector<std::pair<Preset, PresetFit>> fit_presets(const std::vector<Preset>& presets, const Graph& graph,
                                                      const ModelNotes& notes) {
    std::vector<std::pair<Preset, PresetFit>> fits;
    const std::optional<glm::ivec2> size = detector_input_size(graph);
    if (!size) return fits;
    DetectorModel model{graph, *size, {}, notes};
    for (std::size_t i = 0; i < graph.own_outputs(); ++i) model.outputs.push_back(graph.outputs[i].shape);
    for (const Preset& preset : presets)
        if (auto fit = preset.fit(model)) fits.emplace_back(preset, std::move(*fit));
    std::ranges::stable_sort(fits, std::greater(), [](const auto& fit) { return fit.second.evidence; });
    return fits;
}

DetectorHeadDesc choose_head(const Graph& graph, std::string_view family) {
    const std::vector<Preset> presets = presets_called(family);
    pass_on(graph.status);
    require(graph.data != nullptr, "the graph is empty");
    const ModelNotes notes = read_model_notes(graph.metadata);
    if (!notes.task.empty() && notes.task != "detect" && notes.task != "segment" && notes.task != "pose")
        refuse(StatusCode::unsupported, "the model's task is '", notes.task,
               "'; a detector takes 'detect', 'segment' and 'pose'");

    auto fits = fit_presets(presets, graph, notes);
    if (fits.empty())
        refuse(StatusCode::unsupported, "the model is not ", family.empty() ? "a known detector" : family, ": ",
               describe_model(graph, notes), ". ", family.empty() ? "The known ones" : "Those of that family",
               " take [1, 3, H, W] and give:", describe_presets(presets));
    const auto is_certain = [](const auto& fit) { return fit.second.evidence == Evidence::certain; };
    if (family.empty() && std::ranges::count_if(fits, is_certain) != 1) {
        std::vector<std::string> candidates;
        candidates.reserve(fits.size());
        for (const auto& fit : fits) candidates.push_back(keys_of(fit.first)[0]);
        refuse(StatusCode::unsupported, "the model's family is in doubt: ", describe_model(graph, notes),
               ", but neither its metadata nor its last operators show what those values mean. If it is a detector, "
               "give its family (--family, in the programs). These fit its shapes: ",
               listed(candidates));
    }

    DetectorHeadDesc head = std::move(fits[0].second.head);
    head.family = fits[0].first.name;
    if (std::ssize(notes.names) == head.classes) head.labels = notes.names;
    if (!is_float(graph.inputs[0].type) && head.input.scale[0] != 255)
        refuse(StatusCode::unsupported, "the model takes whole numbers, but ", head.family, " takes fractions");
    return head;
}

} // namespace

Result<DetectorHeadDesc> detector_head_for(const Graph& graph, std::string_view family) {
    Result<DetectorHeadDesc> result;
    result.status = guard("detector_head_for", [&] { result.value = choose_head(graph, family); });
    return result;
}

DetectorHeadDesc detail::recognise_head(const Graph& graph) {
    return choose_head(graph, {});
}

std::vector<std::string> detector_families() {
    std::vector<std::string> names;
    for (const Preset& preset : all_presets())
        for (const std::string& key : keys_of(preset))
            if (std::ranges::count(names, key) == 0) names.push_back(key);
    std::ranges::sort(names);
    return names;
}

} // namespace fn::gfx
