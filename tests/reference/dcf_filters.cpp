// From cells to filters and their answers.
#include "reference/dcf.h"

#include <glm/common.hpp>

#include <algorithm>
#include <numeric>

namespace reference::dcf {

namespace {

constexpr int k_cells = k_side * k_side, k_pairs = k_channels / 2, k_tiles = 8, k_tile_side = 8;
constexpr int k_first_iterations = 6;
constexpr double k_pi = std::numbers::pi;

std::array<double, k_channels> channel_gains() {
    std::array<double, k_channels> gains{};
    std::fill_n(gains.begin(), 12, 1.0);
    gains[12] = setting("grey_gain");
    gains[13] = gains[14] = setting("chroma_gain");
    gains[15] = setting("object_gain");
    return gains;
}

glm::dvec2 cell_at(int index) {
    return glm::ivec2(index % k_side, index / k_side);
}

glm::dvec2 frequency_at(int index) {
    return glm::fract(cell_at(index) / (1.0 * k_side) + 0.5) - 0.5;
}

double fade(int index, double taper) {
    const glm::dvec2 weights = glm::smoothstep(0.0, taper, 1.0 - glm::abs(cell_at(index) / (k_side / 2.0) - 1.0));
    return weights.x * weights.y;
}

/// The channel that is the real part of a pair. The imaginary part is two further on.
int real_channel(int pair) {
    return pair / 2 * 4 + pair % 2;
}

/// The variance that a filter assumes belongs to pairs of channels, so the reference pairs them too.
struct Pair {
    Signal window = Signal(k_cells), filter = window, dual = window, rest = window;
    std::vector<double> stiffness = std::vector<double>(k_cells);
};

std::vector<double> support(const Cells& window, glm::dvec2 cells) {
    const double native = setting("native_chance"), shrink = setting("alien_shrink");
    const double reach = setting("support") / 2, shape = 4, edge = setting("support_edge");
    std::vector<double> weights(k_cells, 1.0);
    for (int i = 0; i < k_cells; ++i) {
        const double alien = 1 - std::min(window[i].back() / native, 1.0);
        const glm::dvec2 place = glm::abs(cell_at(i) - k_side / 2.0) * (1 + shrink * alien) / (reach * cells);
        weights[i] /= 1 + std::pow(std::pow(place.x, shape) + std::pow(place.y, shape), edge / shape);
    }
    return weights;
}

void admm_step(std::vector<Pair>& pairs, glm::dvec2 cells, const std::vector<double>& weights) {
    const double coupling = setting("coupling"), memory = setting("dual_memory");
    Signal answer(k_cells);
    std::vector<double> reach(k_cells);
    for (Pair& pair : pairs) {
        for (int f = 0; f < k_cells; ++f) {
            pair.dual[f] *= memory;
            pair.rest[f] = coupling * (pair.filter[f] - pair.dual[f]) / pair.stiffness[f];
            answer[f] += pair.window[f] * std::conj(pair.rest[f]);
            reach[f] += std::norm(pair.window[f]) / pair.stiffness[f];
        }
    }
    const double width = std::max(setting("label_width") * std::sqrt(cells.x * cells.y), setting("least_label_width"));
    const double variance = width * width;
    for (Pair& pair : pairs) {
        for (int f = 0; f < k_cells; ++f) {
            const int opposite = (k_side - f / k_side) % k_side * k_side + (k_side - f % k_side) % k_side;
            const glm::dvec2 turns = frequency_at(f);
            const double label = 2 * k_pi * variance / k_side *
                                 std::exp(-2 * k_pi * k_pi * variance * (turns.x * turns.x + turns.y * turns.y));
            const Complex error =
                (label - (answer[f] + std::conj(answer[opposite])) / 2.0) / (1 + (reach[f] + reach[opposite]) / 2);
            pair.dual[f] += pair.rest[f] + pair.window[f] * std::conj(error) / pair.stiffness[f];
        }
        Signal bound = dft_2d(pair.dual, k_side, 1);
        for (int i = 0; i < k_cells; ++i) bound[i] *= weights[i];
        pair.filter = dft_2d(bound, k_side, -1);
        for (int f = 0; f < k_cells; ++f) pair.dual[f] -= pair.filter[f];
    }
}

/// For each channel of each cell, the spectrum along eight sizes of the box.
std::vector<Signal> size_spectra(const Pyramid& frame, const Colours& colours, glm::dvec2 centre, glm::dvec2 sides) {
    const auto gains = channel_gains();
    std::vector<Signal> lines(std::size_t{k_tile_side} * k_tile_side * k_channels, Signal(k_tiles));
    for (int tile = 0; tile < k_tiles; ++tile) {
        const double factor = setting("shape_extent") * std::exp((tile - k_tiles / 2.0) * setting("scale_step"));
        const Cells cells = features(frame, colours, centre, sides * factor / (1.0 * k_tile_side), k_tile_side);
        const double hann = std::pow(std::sin(k_pi * (tile + 1) / (k_tiles + 2)), 2);
        for (std::size_t i = 0; i < lines.size(); ++i)
            lines[i][tile] = cells[i / k_channels][i % k_channels] * gains[i % k_channels] * hann / 8;
    }
    for (Signal& line : lines) line = dft(line, -1);
    return lines;
}

} // namespace

Cells first_filter(const Cells& window, glm::dvec2 cells) {
    const auto gains = channel_gains();
    const double taper = setting("learn_taper"), rim = setting("rim_taper");
    const double coupling = setting("coupling"), assumed = setting("assumed_variance");
    std::vector<Pair> pairs(k_pairs);
    for (int p = 0; p < k_pairs; ++p) {
        const int c = real_channel(p);
        Signal faded(k_cells);
        for (int i = 0; i < k_cells; ++i)
            faded[i] =
                Complex(window[i][c] * gains[c], window[i][c + 2] * gains[c + 2]) * fade(i, taper) * fade(i, rim);
        pairs[p].window = dft_2d(faded, k_side, -1);
        for (int f = 0; f < k_cells; ++f) pairs[p].stiffness[f] = coupling + assumed * std::norm(pairs[p].window[f]);
    }
    for (int i = 0; i < k_first_iterations; ++i) admm_step(pairs, cells, support(window, cells));

    Cells filter(k_cells);
    for (int p = 0; p < k_pairs; ++p) {
        const Signal weights = dft_2d(pairs[p].filter, k_side, 1);
        for (int i = 0; i < k_cells; ++i) {
            filter[i][real_channel(p)] = weights[i].real();
            filter[i][real_channel(p) + 2] = weights[i].imag();
        }
    }
    return filter;
}

double usual_peak(const Cells& filter, const Cells& window) {
    const auto gains = channel_gains();
    const double taper = setting("learn_taper"), rim = setting("rim_taper");
    double peak = 0;
    for (int i = 0; i < k_cells; ++i) {
        for (int c = 0; c < k_channels; ++c)
            peak += filter[i][c] * window[i][c] * gains[c] * fade(i, taper) * fade(i, rim);
    }
    return std::max(setting("first_peak") * peak / k_side, setting("least_peak"));
}

std::vector<double> response(const Cells& filter, const Cells& window, glm::ivec2 half_step) {
    const auto gains = channel_gains();
    const double taper = setting("search_taper");
    Signal sums(k_cells);
    for (int seen = 0; seen < k_cells; ++seen) {
        const double weight = fade(seen, taper) / k_side;
        for (int tap = 0; tap < k_cells; ++tap) {
            double sum = 0;
            for (int c = 0; c < k_channels; ++c) sum += filter[tap][c] * window[seen][c] * gains[c];
            const int x = (seen - tap + k_cells) % k_side, y = (seen / k_side - tap / k_side + k_side) % k_side;
            sums[y * k_side + x] += sum * weight;
        }
    }
    // Between cells, the band-limited interpolation.
    Signal spectrum = dft_2d(sums, k_side, -1);
    for (int i = 0; i < k_cells; ++i) {
        const glm::dvec2 f = frequency_at(i);
        spectrum[i] *= std::min(f.x, f.y) == -0.5 ? 0.0 : turn((f.x * half_step.x + f.y * half_step.y) / 2);
    }
    std::vector<double> values;
    for (const Complex& value : dft_2d(spectrum, k_side, 1)) values.push_back(value.real());
    return values;
}

double look(const Cells& first, const Cells& now) {
    const auto gains = channel_gains();
    std::vector<glm::dvec2> centred;
    for (int c = 0; c < k_channels; ++c) {
        std::vector<glm::dvec2> values;
        for (int i = k_tile_side; i < k_tile_side * k_tile_side; ++i) {
            if (i % k_tile_side > 0) values.emplace_back(first[i][c], now[i][c]);
        }
        const glm::dvec2 mean =
            std::reduce(values.begin(), values.end(), glm::dvec2(0)) / static_cast<double>(values.size());
        for (const glm::dvec2 value : values) centred.push_back(gains[c] * (value - mean));
    }
    glm::dvec3 sums(0);
    for (const glm::dvec2 value : centred) sums += glm::dvec3(value.x * value.y, value * value);
    return sums.x / std::sqrt(sums.y * sums.z);
}

double growth(const Pyramid& before, const fn::gfx::Box& box, const Pyramid& after, glm::dvec2 centre) {
    const Colours colours(before, box);
    const std::vector<Signal> model = size_spectra(before, colours, centre_of(box), {box.w, box.h});
    const std::vector<Signal> seen = size_spectra(after, colours, centre, {box.w, box.h});
    Signal answer(k_tiles);
    double full = 0;
    for (int f = 1 - k_tiles / 2; f < k_tiles / 2; ++f) {
        const int i = (f + k_tiles) % k_tiles;
        double energy = setting("shape_ridge");
        for (std::size_t line = 0; line < model.size(); ++line) {
            answer[i] += seen[line][i] * std::conj(model[line][i]);
            energy += std::norm(model[line][i]);
        }
        const double label = std::exp(-2 * std::pow(k_pi * setting("shape_label_width") * f / k_tiles, 2));
        answer[i] *= label / energy;
        full += label;
    }

    double best_merit = 0, best_shift = 0;
    for (int step = -1000; step <= 1000; ++step) {
        const double shift = step / 500.0;
        double sum = 0;
        for (int f = 1 - k_tiles / 2; f < k_tiles / 2; ++f)
            sum += (answer[(f + k_tiles) % k_tiles] * turn(f * shift / k_tiles)).real();
        const double merit = sum / full / (1 + 0.01 * shift * shift);
        if (merit > best_merit) best_merit = merit, best_shift = shift;
    }
    return std::exp(best_shift * setting("scale_gain") * setting("scale_step"));
}

} // namespace reference::dcf
