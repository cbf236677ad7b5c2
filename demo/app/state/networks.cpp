#include "app/state/networks.h"

#include <algorithm>

namespace fn::app {
namespace {

// The time that a model's compiling may take between two frames. With no picture moving, only the controls wait.
constexpr float k_compile_milliseconds = 4, k_still_compile_milliseconds = 30;

} // namespace

Networks::Networks(gfx::Precision precision) {
    detector.precision = landmarks.precision = effect.precision = methods.precision = precision;
}

Networks::News Networks::advance(bool moving, Messages& messages) {
    for (ModelLoader* loader : loaders_of(*this))
        loader->milliseconds = moving ? k_compile_milliseconds : k_still_compile_milliseconds;
    News news;
    messages.attempt([&] { news.detector = detector.advance(); });
    messages.attempt([&] { landmarks.advance(); });
    messages.attempt([&] { news.effect = effect.advance(); });
    messages.attempt([&] { news.method = methods.advance(); });
    for (ModelLoader* loader : loaders_of(*this)) news.progress |= loader->take_news();
    return news;
}

bool Networks::loading() const {
    return std::ranges::any_of(loaders_of(*this), &ModelLoader::busy);
}

std::vector<std::string> Networks::take_overflowed(const Tracking& tracking, bool still) {
    std::vector<std::string> models;
    if (loading()) return models; // Until then a part goes by the name of the model that is on its way.
    const auto note = [&](bool overflowed, const std::string& model) {
        if (overflowed && m_overflowed.insert(model).second) models.push_back(model);
    };
    note(detector.overflowed(), detector.model());
    note(landmarks.overflowed(), landmarks.model());
    note(effect.overflowed(still), effect.model());
    note(tracking.overflowed(), methods.model_name);
    return models;
}

bool Networks::compiling() const {
    return std::ranges::count(loaders_of(*this), ModelLoader::Phase::compiling, &ModelLoader::phase) > 0;
}

} // namespace fn::app
