// fngfx apply: a picture-to-picture network on a picture or a video.
#include "cli/apply.h"

#include "cli/console.h"
#include "cli/frames.h"
#include "cli/gpu.h"
#include "cli/models.h"
#include "media/gpu_frame.h"
#include "media/outputs.h"
#include "media/recording.h"
#include "media/writer.h"
#include "models/overflow.h"
#include "tables/rows.h"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

namespace fn::cli {
namespace {

/// An output that overshoots its range by less than this share of it, as a restored picture does, is clipped quietly.
constexpr float k_quiet_overshoot = 0.25F;

/// What the graph left open and the library chose.
void report_choices(const gfx::Graph& graph, const gfx::PictureModelInfo& info, const effects::Settings& settings) {
    const auto states = std::ssize(info.states);
    if (settings.output.empty() && std::ssize(graph.outputs) > 1 + states)
        note("writing the output '" + graph.outputs[info.output].name + "'; --output chooses another");
    std::string pairs;
    for (const gfx::PictureModelState& state : info.states)
        pairs += ", '" + graph.outputs[state.output].name + "' to '" + graph.inputs[state.input].name + "'";
    if (states > 0) note("feeding back after each frame" + pairs);
}

/// Takes frames through the model and brings them back.
class Applier {
public:
    Applier(effects::Settings settings, glm::ivec2 size, gfx::Precision precision)
        : m_model(settings.model), m_effect(make_effect(settings, size, precision)),
          m_checks_range(!(m_effect.info().has_classes && settings.desc.channel)) {}

    bool has_alpha() const { return m_effect.has_alpha(); }

    /// Waits for the GPU.
    void apply(media::Frame& frame) {
        media::upload_rgb(frame, m_picture, m_stored);
        m_effect.run(m_picture, m_result);
        frame.planes = nullptr;
        frame.bits = 8;
        frame.transfer = gfx::Transfer::ordinary;
        frame.rgba.resize(std::size_t{4} * frame.width * frame.height);
        require(gfx::gpu_image_readback(m_result, std::as_writable_bytes(std::span(frame.rgba))));
        if (!m_overflowed && m_effect.overflowed(true)) {
            m_overflowed = true;
            warn(models::overflow_warning(m_model, "in frame " + std::to_string(frame.index)));
        }
        if (std::exchange(m_checks_range, false) && !m_overflowed) check_range();
    }

private:
    static effects::Effect make_effect(effects::Settings& settings, glm::ivec2 size, gfx::Precision precision) {
        settings.desc.network.precision = precision;
        settings.load.picture_size = size;
        const models::ModelFile file = resolve_model(settings.model);
        settings = effects::with_named_settings(file.name, settings);
        const gfx::Graph graph = created(gfx::onnx_load_picture_model(file.path, settings.load));
        try {
            effects::Effect effect(graph, settings);
            report_choices(graph, effect.info(), settings);
            return effect;
        } catch (const media::Error&) { // It names its own file.
            throw;
        } catch (const std::runtime_error& error) {
            throw std::runtime_error(settings.model + ": " + error.what());
        }
    }

    /// Depth and logits would otherwise come out as plain black and white, with no word of why.
    void check_range() {
        const std::vector<float> values = require(gfx::network_read(m_effect.network())).outputs.at(0);
        if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
            return warn("the output has values that are not finite");
        const glm::vec2 range = m_effect.info().range;
        const auto [least, most] = std::ranges::minmax(values);
        const auto [low, high] = std::minmax(range.x, range.y);
        if (std::max(low - least, most - high) <= k_quiet_overshoot * (high - low)) return;
        warn("the output runs from " + tables::fixed(least, 2) + " to " + tables::fixed(most, 2) +
             ", and is clipped to " + tables::fixed(low, 2) + " to " + tables::fixed(high, 2) +
             "; see --range, --sigmoid and --softmax");
    }

    std::string m_model;
    effects::Effect m_effect;
    bool m_overflowed = false;
    bool m_checks_range; ///< On the first frame, unless it is a mask of one class.
    gfx::GpuImage m_stored, m_picture, m_result;
};

void apply_to_picture(const CommonArgs& common, const ApplyArgs& args) {
    media::Frame frame = media::read_picture(args.file, args.frame.value_or(0), {.keep_16_bits = true});
    if (!frame.damage.empty()) warn(frame.damage);
    const auto gpu = open_gpu(common);
    Applier applier(args.effect, {frame.width, frame.height}, common.precision);
    applier.apply(frame);
    media::write_png(args.out, frame, applier.has_alpha());
}

void apply_to_video(const CommonArgs& common, const ApplyArgs& args) {
    media::Reader reader(media::open_file(args.file, {.keep_planes = true}));
    const media::SourceInfo& source = reader.info();
    const auto gpu = open_gpu(common);
    Applier applier(args.effect, {source.width, source.height}, common.precision);

    std::optional<media::Recording> recording;
    DamageWarnings damage;
    const std::int64_t limit = args.frames.value_or(INT64_MAX);
    std::int64_t done = 0;
    defer_stop_signals();
    ProgressBar bar("applying", "frames");
    for (media::Frame frame; done < limit && await_frame(reader, frame); frame = {}) {
        damage.note(frame.damage);
        applier.apply(frame);
        if (!recording) recording.emplace(args.out, source); // only now is all the input known to be good
        if (recording->failed()) break;
        recording->write(std::move(frame), {});
        bar.update(++done, std::min(source.frame_count, limit));
        stop_if_signalled();
    }
    if (!recording) throw std::runtime_error(reader.damage());
    recording->finish();
    if (done < limit) damage.note(reader.damage());
}

} // namespace

bool names_a_png(const std::string& out) {
    const std::string_view end = ".png";
    return out.size() >= end.size() &&
           std::equal(end.rbegin(), end.rend(), out.rbegin(),
                      [](char wanted, unsigned char c) { return wanted == std::tolower(c); });
}

void run_apply(const CommonArgs& common, const ApplyArgs& args) {
    const bool is_picture = names_a_png(args.out);
    if (!is_picture) {
        try {
            media::require_video_name(args.out);
        } catch (const media::Error& error) {
            throw media::Error(error.what() + std::string(", and a picture's in .png"));
        }
    }
    media::check_output(args.out, {args.file, args.effect.model, args.effect.picture});
    is_picture ? apply_to_picture(common, args) : apply_to_video(common, args);
}

} // namespace fn::cli
