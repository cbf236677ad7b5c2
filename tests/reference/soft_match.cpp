#include "reference/soft_match.h"

#include <algorithm>
#include <cmath>
#include <valarray>

namespace reference {

namespace {

using Values = std::valarray<double>;

/// The share of each of `from` old pixels in new pixel `index` of `to`.
std::vector<double> covered_shares(int index, int from, int to) {
    const double zoom = static_cast<double>(from) / to, width = std::max(zoom, 1.0);
    const double low = (index + 0.5) * zoom - width / 2;
    std::vector<double> shares(from);
    for (int i = -1; i <= from; ++i)
        shares[std::clamp(i, 0, from - 1)] +=
            std::max(std::min(i + 1.0, low + width) - std::max<double>(i, low), 0.0) / width;
    return shares;
}

/// What is left of `values` after the best fit of `direction`. Nothing is taken for a direction that is only rounding.
Values without(const Values& values, const Values& direction, const Values& weights) {
    const double energy = (weights * direction * direction).sum();
    return energy > 1e-20 ? Values(values - (weights * values * direction).sum() / energy * direction) : values;
}

} // namespace

Planes resized(const Planes& planes, int width, int height) {
    Planes wide{width, planes.height, planes.channels,
                std::vector<double>(std::size_t{1} * width * planes.height * planes.channels)};
    for (int x = 0; x < width; ++x) {
        const std::vector<double> shares = covered_shares(x, planes.width, width);
        for (int old = 0; old < planes.width; ++old)
            for (int i = 0; shares[old] > 0 && i < planes.height * planes.channels; ++i)
                wide.values[(i / planes.channels * width + x) * planes.channels + i % planes.channels] +=
                    shares[old] * planes.at(old, i / planes.channels, i % planes.channels);
    }
    const int row = width * planes.channels;
    Planes out{width, height, planes.channels, std::vector<double>(std::size_t{1} * row * height)};
    for (int y = 0; y < height; ++y) {
        const std::vector<double> shares = covered_shares(y, planes.height, height);
        for (int old = 0; old < planes.height; ++old)
            for (int i = 0; shares[old] > 0 && i < row; ++i)
                out.values[y * row + i] += shares[old] * wide.values[old * row + i];
    }
    return out;
}

MatchScores soft_match(const Planes& image, const Planes& pattern, bool shape_alone, int x, int y) {
    const auto plane = [&](const Planes& from, int left, int top, int channel) {
        Values values(std::size_t{1} * pattern.width * pattern.height);
        for (int i = 0; i < pattern.width * pattern.height; ++i)
            values[i] = from.at(left + i % pattern.width, top + i / pattern.width, channel);
        return values;
    };
    const Values opacity = plane(pattern, 0, 0, image.channels), ones(1.0, opacity.size());
    const Values& weights = shape_alone ? ones : opacity;
    const auto dot = [&](const Values& a, const Values& b) { return (weights * a * b).sum(); };
    const Values shape = without(opacity, ones, weights);

    double energy = 0, unexplained = 0, product = 0, colour_energy = 0, difference = 0;
    for (int channel = 0; channel < image.channels; ++channel) {
        const Values window = plane(image, x, y, channel), colour = plane(pattern, 0, 0, channel);
        const Values centred = without(window, ones, weights), rest = without(centred, shape, weights);
        const Values colour_rest = without(without(colour, ones, weights), shape, weights);
        energy += dot(centred, centred);
        unexplained += dot(rest, rest);
        product += dot(rest, colour_rest);
        colour_energy += dot(colour_rest, colour_rest);
        const Values error = without(window - colour, 1.0 - opacity, weights);
        difference += dot(error, error);
    }
    if (energy < 1e-20) return {0, difference};
    const double by_colour = colour_energy > 1e-20 ? product * std::abs(product) / colour_energy : 0;
    const double share = (energy - unexplained + by_colour) / energy;
    return {std::copysign(std::sqrt(std::abs(share)), share), difference};
}

} // namespace reference
