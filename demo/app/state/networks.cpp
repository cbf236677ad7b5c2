#include "app/state/networks.h"

#include <algorithm>

namespace fn::app {
namespace {

// The time that a model's compiling may take between two frames. With no picture moving, only the controls wait.
constexpr float k_compile_milliseconds = 4, k_still_compile_milliseconds = 30;

} // namespace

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

bool Networks::compiling() const {
    return std::ranges::count(loaders_of(*this), ModelLoader::Phase::compiling, &ModelLoader::phase) > 0;
}

} // namespace fn::app
