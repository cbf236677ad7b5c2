// The options of a picture model and its effects, which the command and the window share.
#pragma once

#include "cli/options.h"
#include "effects/effect.h"

#include <glm/ext/vector_float1.hpp>

#include <climits>
#include <cmath>

namespace fn::cli {

/// Exactly N finite numbers with `separator` between them. `example` is for the complaint.
template <int N>
glm::vec<N, float> parse_numbers(const std::string& option, const std::string& text, char separator,
                                 const std::string& example) {
    glm::vec<N, float> numbers{0};
    std::istringstream in(text);
    bool sound = true;
    for (int i = 0; i < N && sound; ++i) sound = in >> numbers[i] && (i + 1 < N ? in.get() == separator : in.eof());
    if (!sound) throw CLI::ValidationError(option, "'" + text + "' is not of the form " + example);
    return numbers;
}

inline glm::vec2 parse_range(const std::string& option, const std::string& text) {
    const glm::vec2 range = parse_numbers<2>(option, text, ':', "LOW:HIGH");
    if (!std::isnormal(range.y - range.x)) throw CLI::ValidationError(option, "'" + text + "' is an empty range");
    return range;
}

/// One number for all channels, or three.
inline glm::vec3 parse_channels(const std::string& option, const std::string& text) {
    if (text.find(',') != std::string::npos) return parse_numbers<3>(option, text, ',', "A or A,B,C");
    return glm::vec3(parse_numbers<1>(option, text, ',', "A or A,B,C").x);
}

inline float parse_within(const std::string& option, const std::string& text, float least, float most,
                          const std::string& bounds) {
    float value = 0;
    std::istringstream in(text);
    if (!(in >> value) || !in.eof() || value < least || value > most)
        throw CLI::ValidationError(option, "'" + text + "' is not a number from " + bounds);
    return value;
}

inline void parse_background(const std::string& text, effects::Settings& settings) {
    using effects::Background;
    settings.background = text == "blur" ? Background::blurred : Background::colour;
    if (text == "blur" || text == "none") return;
    if (!text.empty() && !text.starts_with('#')) {
        settings.background = Background::picture;
        settings.picture = text;
        return;
    }
    if (text.size() != 7 || text.find_first_not_of("0123456789abcdefABCDEF", 1) != std::string::npos)
        throw CLI::ValidationError("--background", "'" + text + "' is not blur, none, a file or a colour as #00b140");
    for (int i = 0; i < 3; ++i) settings.colour[i] = std::stoi(text.substr(1 + 2 * i, 2), nullptr, 16);
    settings.colour[3] = 255;
}

/// Adds options to a command, each under one heading of its help and each needing the option that names the model.
class EffectOptions {
public:
    EffectOptions(CLI::App& command, CLI::Option* model) : m_command(command), m_model(model) {}

    void add_all(effects::Settings& settings, const std::string& size_option) {
        add_input(settings, size_option);
        add_output(settings);
        add_effects(settings);
    }

private:
    CLI::Option* place(CLI::Option* option) const { return option->group(m_group)->needs(m_model); }

    CLI::Option* add(const std::string& name, const std::string& form, const std::string& help,
                     const std::function<void(const std::string&)>& store) const {
        return place(m_command.add_option_function<std::string>(name, store, help)->type_name(form));
    }

    template <class Target, class Value>
    CLI::Option* add_flag(const std::string& name, const std::string& help, Target& target, Value value) const {
        return place(m_command.add_flag_callback(
            name, [&target, value] { target = value; }, help));
    }

    template <class Target, class Value>
    void add_named(const std::string& name, const std::string& help, Target& target,
                   const std::map<std::string, Value>& choices) const {
        place(add_choice(m_command, name, target, choices, help));
    }

    static std::map<std::string, gfx::TensorLayout> layouts() {
        return {{"nchw", gfx::TensorLayout::nchw}, {"nhwc", gfx::TensorLayout::nhwc}};
    }

    void add_input(effects::Settings& settings, const std::string& size_option) {
        m_group = "The picture model's input";
        effects::Normalisation& levels = settings.normalisation;
        add(size_option, "WxH", "Its size (default: the model's own, or else the picture's)",
            [&settings, size_option](const std::string& text) {
                settings.load.input_size = parse_size(size_option, text);
            });
        add_flag("--letterbox", "Keep the picture's proportions, and pad it with black", settings.desc.input.fit,
                 gfx::ImageFit::letterbox_centre);
        add_flag("--area", "Shrink by the mean of the pixels, and not bilinearly", settings.desc.input.filter,
                 gfx::ImageFilter::area);
        add_flag("--bgr", "Blue comes first", levels.bgr, true);
        add("--input-range", "LOW:HIGH", "Black and white (default: 0:1, or all of a byte)",
            [&levels](const std::string& text) { levels.range = parse_range("--input-range", text); });
        add("--mean", "A,B,C", "Then taken from each channel",
            [&levels](const std::string& text) { levels.mean = parse_channels("--mean", text); });
        add("--std", "A,B,C", "Then divides each channel", [&levels](const std::string& text) {
            const glm::vec3 deviation = parse_channels("--std", text);
            for (int i = 0; i < 3; ++i)
                if (!std::isnormal(deviation[i])) throw CLI::ValidationError("--std", "it cannot be 0");
            levels.deviation = deviation;
        });
        add_named("--input-layout", "Where its shape allows both", settings.desc.input_layout, layouts());

        const auto store_numbers = [&settings](const std::vector<std::string>& texts) {
            for (const std::string& text : texts) {
                const std::size_t equals = text.rfind('=');
                if (equals == std::string::npos) throw CLI::ValidationError("--set", "'" + text + "' has no '='");
                settings.load.numbers[text.substr(0, equals)] =
                    parse_numbers<1>("--set", text.substr(equals + 1), ',', "0.25").x;
            }
        };
        place(m_command.add_option_function<std::vector<std::string>>("--set", store_numbers,
                                                                      "An input of one number; may be repeated"))
            ->allow_extra_args(false)
            ->type_name("NAME=X");
    }

    void add_output(effects::Settings& settings) {
        m_group = "The picture model's output";
        gfx::PictureModelDesc& desc = settings.desc;
        add("--output", "NAME|N", "Which one (default: the first mask, or else the first picture)",
            [&settings](const std::string& text) { settings.output = text; });
        place(add_number(m_command, "--channel", desc.channel, 0, INT_MAX, "Only this channel or class, from 0"));
        auto* sigmoid = add_flag("--sigmoid", "It holds logits", desc.values, gfx::PictureValues::sigmoid);
        auto* softmax =
            add_flag("--softmax", "Take a softmax over its channels", desc.values, gfx::PictureValues::softmax);
        add_flag("--argmax", "The best channel's number; with --channel, where that one is best", desc.values,
                 gfx::PictureValues::argmax)
            ->excludes(sigmoid, softmax->excludes(sigmoid));
        add("--range", "LOW:HIGH|auto", "Black and white (default: 0:1); auto takes each frame's own",
            [&desc](const std::string& text) {
                desc.own_range = text == "auto";
                if (!desc.own_range) desc.range = parse_range("--range", text);
            });
        add_named("--palette", "How one channel is coloured", desc.palette,
                  std::map<std::string, gfx::Palette>{
                      {"grey", gfx::Palette::grey}, {"heat", gfx::Palette::heat}, {"classes", gfx::Palette::classes}});
        add_named("--output-layout", "Where its shape allows both", desc.output_layout, layouts());
    }

    void add_effects(effects::Settings& settings) {
        m_group = "Effects of a mask";
        add("--background", "blur|none|#RRGGBB|FILE", "Keep the picture, and change what is behind",
            [&settings](const std::string& text) { parse_background(text, settings); });
        add("--blur", "PIXELS", "Blur the background by so much (default: 1/50 of the shorter side)",
            [&settings](const std::string& text) {
                settings.blur = parse_within("--blur", text, 1, gfx::k_max_background_blur, "1 to 1000");
                if (settings.background != effects::Background::blurred &&
                    settings.background != effects::Background::unchanged)
                    throw CLI::ValidationError("--blur", "the background cannot be both blurred and replaced");
                settings.background = effects::Background::blurred;
            });
        auto* refine = add_flag("--refine", "Fit the mask to the picture's edges (default: for a background)",
                                settings.refine, true);
        add_flag("--no-refine", "Only scale it", settings.refine, false)->excludes(refine);
        add("--steady", "0..0.99", "Keep so much of the last mask where nothing moves (if refined: 0.7)",
            [&settings](const std::string& text) {
                settings.steadiness = parse_within("--steady", text, 0, 0.99F, "0 to 0.99");
            });
    }

    CLI::App& m_command;
    CLI::Option* m_model;
    std::string m_group;
};

/// `settings` is borrowed. `size_option` is the name of the one that sets the network's input size.
inline void add_effect_options(CLI::App& command, CLI::Option* model, effects::Settings& settings,
                               const std::string& size_option) {
    EffectOptions(command, model).add_all(settings, size_option);
}

} // namespace fn::cli
