#include "effects/effect.h"

#include "media/gpu_frame.h"
#include "media/source.h"

#include <algorithm>
#include <stdexcept>

namespace fn::effects {
namespace {

constexpr float k_usual_blur = 1.0F / 50;

struct NamedSettings {
    Normalisation normalisation;
    int channel;
};

const std::map<std::string, NamedSettings> k_named_settings{
    {"sinet",
     {{true, glm::vec2(0, 255), glm::vec3(102.89F, 111.25F, 126.91F), 255.0F * glm::vec3(62.93F, 62.82F, 66.36F)}, 1}}};

/// A message opens with the library's call, which means nothing to a user of the programs.
void must(const gfx::Status& status) {
    if (!status) throw std::runtime_error(status.message.substr(status.message.find(": ") + 2));
}

template <class Object>
Object made(Object object) {
    must(object.status);
    return object;
}

void fit(gfx::GpuImage& image, const gfx::GpuImageDesc& desc) {
    if (gfx::gpu_image_desc(image) != desc) image = made(gfx::gpu_image_create(desc));
}

/// A name goes first, since exporters give numbers as names too.
int find_output(const gfx::Graph& graph, const std::string& wanted) {
    const auto named = std::ranges::find(graph.outputs, wanted, &gfx::GraphPort::name);
    if (named != graph.outputs.end()) return static_cast<int>(named - graph.outputs.begin());
    std::string names;
    for (int i = 0; i < std::ssize(graph.outputs); ++i) {
        if (wanted == std::to_string(i)) return i;
        names += (i == 0 ? "" : ", ") + graph.outputs[i].name;
    }
    throw std::runtime_error("it has no output '" + wanted + "'; from 0, they are " + names);
}

gfx::PictureModelDesc whole_desc(const gfx::Graph& graph, const Settings& settings) {
    gfx::PictureModelDesc desc = settings.desc;
    const Normalisation& given = settings.normalisation;
    const glm::vec2 range = given.range.value_or(glm::vec2(0, 1));
    const glm::vec3 mean = given.mean.value_or(glm::vec3(0)), deviation = given.deviation.value_or(glm::vec3(1));
    desc.input.order = given.bgr ? gfx::ChannelOrder::bgr : gfx::ChannelOrder::rgb;
    for (int i = 0; i < 4; ++i) {
        desc.input.mean[i] = ((i < 3 ? mean[i] : 0) - range.x) / (range.y - range.x);
        desc.input.scale[i] = (range.y - range.x) / (i < 3 ? deviation[i] : 1);
    }
    if (!settings.output.empty()) desc.output = find_output(graph, settings.output);
    return desc;
}

gfx::GpuImage image_behind(const Settings& settings) {
    gfx::GpuImage image, stored;
    if (settings.background == Background::picture)
        media::upload_rgb(media::read_picture(settings.picture), image, stored);
    if (settings.background == Background::colour) {
        fit(image, {.size = {1, 1}});
        must(gfx::gpu_image_upload(image, std::as_bytes(std::span(settings.colour))));
    }
    return image;
}

} // namespace

Settings with_named_settings(const std::string& name, Settings settings) {
    if (!k_named_settings.contains(name)) return settings;
    const NamedSettings& named = k_named_settings.at(name);
    Normalisation& given = settings.normalisation;
    given.bgr = given.bgr || named.normalisation.bgr;
    if (!given.range) given.range = named.normalisation.range;
    if (!given.mean) given.mean = named.normalisation.mean;
    if (!given.deviation) given.deviation = named.normalisation.deviation;
    if (!settings.desc.channel && settings.desc.values != gfx::PictureValues::argmax)
        settings.desc.channel = named.channel;
    return settings;
}

Effect::Effect(const gfx::Graph& graph, const Settings& settings)
    : m_settings(settings), m_model(made(gfx::gpu_picture_model_create(graph, whole_desc(graph, settings)))),
      m_info(gfx::gpu_picture_model_info(m_model)) {
    const bool parts = settings.background != Background::unchanged;
    const bool is_coarse = m_info.output_size != settings.load.picture_size;
    const bool refine = settings.refine.value_or(parts && is_coarse);
    const float steadiness = settings.steadiness.value_or(refine ? gfx::MaskRefinerDesc().steadiness : 0);
    if (!parts && !refine && steadiness == 0) return;

    if (m_info.channels != 1)
        throw std::runtime_error("its output has " + std::to_string(m_info.channels) + " channels, and a mask has one");
    if (m_info.has_classes && !settings.desc.channel)
        throw std::runtime_error("class numbers are no mask; choose a class as the channel");
    if (settings.desc.palette != gfx::Palette::grey) throw std::runtime_error("a mask cannot have a palette");
    if (parts) m_background = made(gfx::gpu_background_create());
    if (refine) m_refiner = made(gfx::gpu_mask_refiner_create({.steadiness = steadiness}));
    if (!refine && steadiness > 0)
        m_refiner = made(gfx::gpu_mask_refiner_create({.radius = 0, .contrast = 1, .steadiness = steadiness}));
    m_behind = image_behind(settings); // Last, since a load over many frames starts this again after each pause.
}

bool Effect::has_alpha() const {
    return m_behind || m_info.channels == 4;
}

void Effect::make_mask(const gfx::GpuImage& frame, const gfx::GpuImage& target) {
    if (!m_refiner) return must(gfx::gpu_picture_model_run(m_model, frame, target));
    fit(m_coarse, {.size = m_info.output_size, .format = gfx::PixelFormat::r16});
    must(gfx::gpu_picture_model_run(m_model, frame, m_coarse));
    must(gfx::gpu_mask_refiner_run(m_refiner, frame, m_coarse, target));
}

void Effect::run(const gfx::GpuImage& frame, gfx::GpuImage& result) {
    const glm::ivec2 size = gfx::gpu_image_desc(frame).size;
    fit(result, {.size = size});
    if (!m_background) return make_mask(frame, result);

    fit(m_mask, {.size = size, .format = gfx::PixelFormat::r8});
    make_mask(frame, m_mask);
    if (m_behind) return must(gfx::gpu_background_replace(m_background, frame, m_mask, m_behind, result));
    const float usual = std::max(k_usual_blur * static_cast<float>(std::min(size.x, size.y)), 1.0F);
    must(gfx::gpu_background_blur(m_background, frame, m_mask, m_settings.blur.value_or(usual), result));
}

bool Effect::overflowed(bool wait) {
    return *made(gfx::gpu_picture_model_overflowed(m_model, wait));
}

void Effect::reset() {
    must(gfx::gpu_picture_model_reset(m_model));
    if (m_refiner) must(gfx::gpu_mask_refiner_reset(m_refiner));
}

} // namespace fn::effects
