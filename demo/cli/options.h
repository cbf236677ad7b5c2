// Kinds of option that the command and the window share.
#pragma once

#include "gfx/nn/detector_head.h"
#include "gfx/nn/precision.h"
#include "gfx/vision/gpu_tracker.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <glm/vec2.hpp>

#include <array>
#include <map>
#include <optional>
#include <sstream>

namespace fn::cli {

/// A gfx::Box or a gfx::Rect from "x,y,w,h".
template <class Region>
Region parse_region(const std::string& option, const std::string& text) {
    Region region;
    std::array<char, 3> commas{};
    std::istringstream in(text);
    in >> region.x >> commas[0] >> region.y >> commas[1] >> region.w >> commas[2] >> region.h;
    const char* numbers = std::is_integral_v<decltype(region.x)> ? "whole numbers" : "numbers";
    if (!in || !(in >> std::ws).eof() || commas != std::array{',', ',', ','})
        throw CLI::ValidationError(option, "'" + text + "' is not four " + numbers + " x,y,w,h");
    return region;
}

/// A width and a height from "WxH".
inline glm::ivec2 parse_size(const std::string& option, const std::string& text) {
    glm::ivec2 size{0};
    char by = 0;
    std::istringstream in(text);
    if (!(in >> size.x >> by >> size.y) || !in.eof() || by != 'x' || size.x <= 0 || size.y <= 0)
        throw CLI::ValidationError(option, "'" + text + "' is not a size such as 640x480");
    return size;
}

/// A number from 0 to 1.
inline float parse_score(const std::string& option, const std::string& text) {
    float score = 0;
    std::istringstream in(text);
    if (!(in >> score) || !in.eof() || score < 0 || score > 1)
        throw CLI::ValidationError(option, "'" + text + "' is not a number from 0 to 1");
    return score;
}

/// An option that takes a decimal number from `least` to `most`. On its own, CLI11 would read 010 as octal.
template <class Target>
CLI::Option* add_number(CLI::App& command, const std::string& name, Target& target, int least, int most,
                        const std::string& help) {
    const auto store = [&target, name, least, most](const std::string& text) {
        int value = 0;
        std::istringstream in(text);
        if (!(in >> value) || !in.eof() || value < least || value > most)
            throw CLI::ValidationError(name, "'" + text + "' is not a whole number from " + std::to_string(least) +
                                                 " to " + std::to_string(most));
        target = value;
    };
    return command.add_option_function<std::string>(name, store, help)->type_name("N");
}

/// An option that takes one of the names in `choices`.
template <class Target, class Value>
CLI::Option* add_choice(CLI::App& command, const std::string& name, Target& target,
                        const std::map<std::string, Value>& choices, const std::string& help) {
    const auto store = [&target, choices](const std::string& text) { target = choices.at(text); };
    std::string names;
    for (const auto& choice : choices) names += (names.empty() ? "" : "|") + choice.first;
    return command.add_option_function<std::string>(name, store, help)
        ->check(CLI::IsMember(choices).description(""))
        ->type_name(names);
}

inline CLI::Option* add_method(CLI::App& command, gfx::TrackerMethod& method) {
    using Choice = gfx::TrackerMethod;
    const std::map<std::string, Choice> choices{
        {"dcf", Choice::dcf}, {"ncc", Choice::ncc}, {"siamese", Choice::siamese}};
    return add_choice(command, "--method", method, choices,
                      "dcf (default) needs no model; siamese is more accurate; ncc is a fixed template");
}

inline CLI::Option* add_rules(CLI::App& command, gfx::TrackerRules& rules) {
    using Choice = gfx::TrackerRules;
    const std::map<std::string, Choice> choices{{"identities", Choice::identities}, {"overlap", Choice::overlap}};
    return add_choice(command, "--rules", rules, choices,
                      "identities (default) uses motion and appearance; overlap follows every detection");
}

inline CLI::Option* add_precision(CLI::App& command, gfx::Precision& precision) {
    using Choice = gfx::Precision;
    const std::map<std::string, Choice> choices{{"fp16", Choice::fp16}, {"fp32", Choice::fp32}};
    return add_choice(command, "--precision", precision, choices,
                      "Of every network: fp32 (default), or fp16, which takes less memory and is less exact");
}

/// --box, which may be repeated.
inline void add_boxes(CLI::App& command, std::vector<gfx::Box>& boxes) {
    const auto store = [&boxes](const std::vector<std::string>& texts) {
        for (const std::string& text : texts) boxes.push_back(parse_region<gfx::Box>("--box", text));
    };
    command.add_option_function<std::vector<std::string>>("--box", store, "An object in frame 0; may be repeated")
        ->allow_extra_args(false)
        ->type_name("x,y,w,h");
}

/// --family, which it gives back, --labels and --classes.
inline CLI::Option* add_class_options(CLI::App& command, std::string& family, std::string& labels,
                                      std::optional<std::string>& classes) {
    const auto filled = [](const std::string& text) { return std::string(text.empty() ? "it is empty" : ""); };
    command.add_option("--labels", labels, "The classes' names, one a line (default: the model's own)")
        ->check(filled)
        ->type_name("FILE");
    command
        .add_option_function<std::string>(
            "--classes", [&classes](const std::string& text) { classes = text; },
            "Keep only these classes, by name or number")
        ->check(filled)
        ->type_name("A,B");
    return command.add_option("--family", family, "The model's family, such as yolov5 or yolov8 (default: recognised)")
        ->check(CLI::IsMember(gfx::detector_families(), CLI::ignore_case).description(""))
        ->type_name("NAME");
}

} // namespace fn::cli
