// The stages of the dcf tracker in double precision, for upright boxes and a model of one frame.
#pragma once

#include "reference/fourier.h"
#include "reference/scene.h"

#include <glm/vec3.hpp>
#include <glm/vec4.hpp>

#include <array>
#include <optional>
#include <string>

namespace reference::dcf {

inline constexpr int k_side = 32, k_channels = 16;

/// A constant of settings.glsl, without its "k_".
double setting(const std::string& name, const std::string& settings = "vision/dcf/settings.glsl");

/// A square of cells, row by row.
using Cells = std::vector<std::array<double, k_channels>>;

/// Box-filtered levels of 8 bits, read trilinearly.
class Pyramid {
public:
    /// RGBA, with sides that are multiples of 8.
    Pyramid(glm::ivec2 picture_size, const std::vector<std::uint8_t>& bytes);
    explicit Pyramid(const Scene& scene) : Pyramid(scene.size, scene.draw()) {}

    [[nodiscard]] glm::dvec3 sample(glm::dvec2 position, double level) const;
    [[nodiscard]] bool holds(glm::dvec2 position) const;

private:
    [[nodiscard]] glm::dvec3 bilinear(glm::dvec2 position, int level) const;

    glm::ivec2 m_size;
    std::vector<std::vector<glm::dvec3>> m_levels;
};

/// The samples that colours are counted on and the outline is found in, row by row.
struct Grid {
    static constexpr int k_side = 64;

    Grid(const Pyramid& frame, const fn::gfx::Box& box);

    /// The box's edges are at -1 and 1.
    [[nodiscard]] glm::dvec2 place(int x, int y) const;

    glm::dvec2 extent;                              ///< In boxes.
    std::vector<std::optional<glm::dvec3>> colours; ///< None outside the picture.
};

/// Histograms of a box and of its surroundings.
class Colours {
public:
    Colours(const Pyramid& frame, const fn::gfx::Box& box);

    [[nodiscard]] double object_chance(glm::dvec3 colour) const;

private:
    std::vector<glm::dvec2> m_counts;
};

glm::dvec2 centre_of(const fn::gfx::Box& box);
/// The sides of a box of ordinary proportions in a window.
glm::dvec2 cells_of(const fn::gfx::Box& box);

/// `side` by `side` cells of `cell` pixels, with cell (side / 2, side / 2) on `centre`. Row 0 and column 0 are zero.
Cells features(const Pyramid& frame, const Colours& colours, glm::dvec2 centre, glm::dvec2 cell, int side);

/// The filter that a new track learns from this window, cell by cell.
Cells first_filter(const Cells& window, glm::dvec2 cells);

/// What the track then measures its responses against.
double usual_peak(const Cells& filter, const Cells& window);

/// The filter's response at a shift of `half_step` / 2 plus each whole number of cells, circularly.
std::vector<double> response(const Cells& filter, const Cells& window, glm::ivec2 half_step);

/// How far the outline lies outside the left, top, right and bottom of a new track's box, in half sides.
glm::dvec4 outline(const Pyramid& frame, const fn::gfx::Box& box);

/// Pearson's correlation of two tiles over their complete cells, with a mean and a gain for each channel.
double look(const Cells& first, const Cells& now);

/// By what factor a box's size changes when it was learned on `before` and is then found at `centre` on `after`.
double growth(const Pyramid& before, const fn::gfx::Box& box, const Pyramid& after, glm::dvec2 centre);

} // namespace reference::dcf
