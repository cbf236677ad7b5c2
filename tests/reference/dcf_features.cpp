// From pixels to cells.
#include "gfx/detail/shader_source.h"
#include "reference/dcf.h"

#include <glm/common.hpp>
#include <glm/geometric.hpp>

#include <algorithm>
#include <charconv>
#include <stdexcept>

namespace reference::dcf {

namespace {

constexpr int k_levels = 4, k_cell = 4, k_bins = 4096;

double luma(glm::dvec3 colour) {
    return glm::dot(colour, {0.299, 0.587, 0.114});
}

glm::dvec2 opponents(glm::dvec3 colour) {
    return {colour.r - colour.g, (colour.r + colour.g) / 2 - colour.b};
}

int colour_bin(glm::dvec3 colour, glm::dvec3 scatter = glm::dvec3(0)) {
    static const double knee = setting("chroma_knee");
    const glm::dvec2 chroma = opponents(colour);
    const glm::dvec3 place(16 * luma(colour), 8.5 + 8.0 * chroma / (glm::abs(chroma) + knee));
    const glm::ivec3 level = glm::clamp(glm::ivec3(place + scatter), 0, 15);
    return level.x + 16 * level.y + 256 * level.z;
}

double level_for(glm::dvec2 spacing) {
    return std::max(std::log2(spacing.x * spacing.y) / 2, 0.0);
}

/// Adds to the four cells around `place`, bilinearly.
void spread(Cells& cells, int side, glm::dvec2 place, int channel, double value) {
    for (int corner = 0; corner < 4; ++corner) {
        const glm::ivec2 cell = glm::ivec2(place) + glm::ivec2(corner % 2, corner / 2);
        const glm::dvec2 weights = 1.0 - glm::abs(place - glm::dvec2(cell));
        if (cell.x > 0 && cell.y > 0 && cell.x < side && cell.y < side)
            cells[cell.y * side + cell.x][channel] += weights.x * weights.y * value;
    }
}

void add_gradient(Cells& cells, int side, glm::dvec2 place, glm::dvec3 along_x, glm::dvec3 along_y) {
    static const double floor = setting("lobe_floor");
    glm::dvec2 g(0);
    for (int i = 0; i < 3; ++i) {
        if (std::hypot(along_x[i], along_y[i]) > glm::length(g)) g = {along_x[i], along_y[i]};
    }
    const double length = glm::length(g), angle = std::atan2(g.y, g.x), pi = std::numbers::pi;
    for (int i = 0; i < 8; ++i)
        spread(cells, side, place, i, length * std::max(std::cos(2 * angle - i * pi / 4) - floor, 0.0) / (1 - floor));
    for (int i = 0; i < 4; ++i)
        spread(cells, side, place, 8 + i, length * std::max(std::cos(angle - i * pi / 2), 0.0) / 2);
}

Cells normalised(const Cells& cells, int side) {
    const double clip = setting("clip"), noise = 2 * k_cell * k_cell * setting("noise");
    const auto energy = [&](int x, int y) {
        const auto& cell = cells[std::clamp(y, 1, side - 1) * side + std::clamp(x, 1, side - 1)];
        double sum = 0;
        for (int i = 0; i < 8; ++i) sum += cell[i] * cell[i];
        return sum;
    };
    Cells result = cells;
    for (int index = 0; index < side * side; ++index) {
        std::fill_n(result[index].begin(), 12, 0.0);
        for (int block = 0; block < 4; ++block) {
            const int x = index % side - block % 2, y = index / side - block / 2;
            const double norm =
                std::sqrt(energy(x, y) + energy(x + 1, y) + energy(x, y + 1) + energy(x + 1, y + 1) + noise * noise);
            for (int i = 0; i < 12; ++i) result[index][i] += 0.1 * std::min(cells[index][i] / norm / clip, 1.0);
        }
    }
    return result;
}

} // namespace

double setting(const std::string& name, const std::string& settings) {
    for (const auto& file : fn::gfx::detail::embedded_shader_files()) {
        const std::string key = " k_" + name + " = ";
        const std::size_t at = file.text.find(key);
        if (file.name != settings || at == std::string_view::npos) continue;
        double value = 0;
        std::from_chars(file.text.data() + at + key.size(), file.text.data() + file.text.size(), value);
        return value;
    }
    throw std::invalid_argument("there is no setting " + name);
}

Pyramid::Pyramid(glm::ivec2 picture_size, const std::vector<std::uint8_t>& bytes)
    : m_size(picture_size), m_levels(k_levels) {
    for (int level = 0; level < k_levels; ++level) {
        const int step = 1 << level;
        const glm::ivec2 size = m_size / step;
        m_levels[level].resize(static_cast<std::size_t>(size.x) * size.y, glm::dvec3(0));
        for (int i = 0; i < m_size.x * m_size.y; ++i) {
            const std::uint8_t* pixel = &bytes[std::size_t{4} * i];
            m_levels[level][i / m_size.x / step * size.x + i % m_size.x / step] +=
                glm::dvec3(pixel[0], pixel[1], pixel[2]);
        }
        for (glm::dvec3& colour : m_levels[level]) colour = glm::round(colour / (1.0 * step * step)) / 255.0;
    }
}

glm::dvec3 Pyramid::sample(glm::dvec2 position, double level) const {
    const int below = static_cast<int>(level);
    return glm::mix(bilinear(position, below), bilinear(position, below + 1), level - below);
}

bool Pyramid::holds(glm::dvec2 position) const {
    return position == glm::clamp(position, glm::dvec2(0), glm::dvec2(m_size));
}

glm::dvec3 Pyramid::bilinear(glm::dvec2 position, int level) const {
    const glm::ivec2 size = m_size >> level;
    const glm::dvec2 place = position / std::exp2(level) - 0.5, t = glm::fract(place);
    const auto at = [&](int x, int y) {
        const glm::ivec2 p = glm::clamp(glm::ivec2(glm::floor(place)) + glm::ivec2(x, y), glm::ivec2(0), size - 1);
        return m_levels.at(level)[p.y * size.x + p.x];
    };
    return glm::mix(glm::mix(at(0, 0), at(1, 0), t.x), glm::mix(at(0, 1), at(1, 1), t.x), t.y);
}

Grid::Grid(const Pyramid& frame, const fn::gfx::Box& box) {
    const glm::dvec2 sides(box.w, box.h);
    extent = glm::min(1.0 + setting("colour_padding") * std::sqrt(sides.x * sides.y) / sides, 4.0);
    const double level = std::floor(level_for(sides * extent / (1.0 * k_side)));
    for (int i = 0; i < k_side * k_side; ++i) {
        const glm::dvec2 position = centre_of(box) + place(i % k_side, i / k_side) * sides / 2.0;
        colours.push_back(frame.holds(position) ? std::optional(frame.sample(position, level)) : std::nullopt);
    }
}

glm::dvec2 Grid::place(int x, int y) const {
    return ((glm::dvec2(x, y) + 0.5) / (k_side / 2.0) - 1.0) * extent;
}

Colours::Colours(const Pyramid& frame, const fn::gfx::Box& box) : m_counts(k_bins, glm::dvec2(0)) {
    const Grid grid(frame, box);
    const double core = setting("colour_core"), gap = setting("colour_gap"), width = setting("colour_scatter");
    glm::dvec2 total(0);
    for (int i = 0; i < std::ssize(grid.colours); ++i) {
        const std::optional<glm::dvec3> colour = grid.colours[i];
        if (!colour) continue;
        const glm::dvec2 place = grid.place(i % Grid::k_side, i / Grid::k_side);
        const double inner = std::round(15 * std::max(1 - glm::dot(place, place) / (core * core), 0.0));
        const glm::dvec2 weights =
            std::max(std::abs(place.x), std::abs(place.y)) > gap ? glm::dvec2(0, 1) : glm::dvec2(inner, 0);
        const glm::dvec3 scatter = glm::fract(glm::dvec3(839, 687, 563) * (i / 1024.0)) - 0.5;
        m_counts[colour_bin(*colour, width * scatter)] += weights;
        total += weights;
    }
    for (glm::dvec2& counts : m_counts) counts *= (1.0 * k_bins) / total;
}

double Colours::object_chance(glm::dvec3 colour) const {
    static const double rare = setting("rare_colour"), unseen = setting("unseen_colour");
    const glm::dvec2 counts = m_counts[colour_bin(colour)];
    return (counts.x + unseen * rare) / (counts.x + counts.y + rare);
}

glm::dvec2 centre_of(const fn::gfx::Box& box) {
    return {box.x + box.w / 2, box.y + box.h / 2};
}

glm::dvec2 cells_of(const fn::gfx::Box& box) {
    const glm::dvec2 sides(box.w, box.h);
    return (1.0 * k_side) * sides / (sides + setting("padding") * std::sqrt(sides.x * sides.y));
}

Cells features(const Pyramid& frame, const Colours& colours, glm::dvec2 centre, glm::dvec2 cell, int side) {
    const int samples = side * k_cell;
    const double knee = setting("chroma_knee");
    const glm::dvec2 spacing = cell / (1.0 * k_cell);
    std::vector<glm::dvec3> patch;
    for (int y = 0; y <= samples; ++y) {
        for (int x = 0; x <= samples; ++x) {
            const glm::dvec2 offset = glm::dvec2(x, y) - samples / 2.0;
            patch.push_back(frame.sample(centre + offset * spacing, level_for(spacing)));
        }
    }

    Cells cells(static_cast<std::size_t>(side) * side);
    for (int y = 0; y < samples; ++y) {
        for (int x = 0; x < samples; ++x) {
            const glm::dvec3 *top = &patch[y * (samples + 1) + x], *bottom = top + samples + 1;
            const glm::dvec2 place = glm::dvec2(x, y) / (1.0 * k_cell);
            add_gradient(cells, side, place + 0.5 / k_cell, top[1] + bottom[1] - top[0] - bottom[0],
                         bottom[0] + bottom[1] - top[0] - top[1]);
            if (x % 2 == 0 || y % 2 == 0) continue;
            const glm::dvec3 colour = glm::round(*top * 255.0) / 255.0;
            glm::dvec2 chroma = opponents(colour) / (luma(colour) + 0.2);
            chroma /= glm::length(chroma) + knee;
            const std::array values{luma(colour) - 0.5, chroma.x, chroma.y, colours.object_chance(colour)};
            for (int i = 0; i < 4; ++i) spread(cells, side, place, 12 + i, values[i] / 4);
        }
    }
    return normalised(cells, side);
}

} // namespace reference::dcf
