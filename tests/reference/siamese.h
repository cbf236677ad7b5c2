// The siamese method's windows and its decision for one track, from docs/siamese.md, in double precision.
#pragma once

#include "gfx/learned/detail/siamese_model.h"

#include <glm/vec4.hpp>

#include <span>
#include <vector>

namespace reference::siamese {

/// A constant of the method's settings.glsl.
double k(const char* name);

/// A centre and sides.
struct Place {
    glm::dvec2 centre{}, sides{};

    static Place of(const fn::gfx::Box& box) { return {{box.x + box.w / 2.0, box.y + box.h / 2.0}, {box.w, box.h}}; }
};

/// What is known of a track once the filter has moved.
struct Moved {
    Place last, lent, filter;
    glm::dvec2 searched{}; ///< Where the filter expects the object.
    double filter_score = 0;
    glm::dvec2 grown{}, wander{};
    double accord = 0;
    unsigned sights = 0;
    bool lost = false;
};

struct Decision {
    Place box;
    double score = 0;
    bool found = false;
    glm::dvec2 found_cells{}, wander{};
    bool learns = false;
    double lead = 0; ///< Of the best cell's merit over the next one's.
};

glm::dvec2 template_window(const fn::gfx::detail::SiameseLayout& layout, glm::dvec2 sides);
Place expected_place(const Moved& track, double lost_below);

/// For a picture with detail everywhere, which the box stays inside, and a track that has neither
/// leapt nor strayed before. `logits` has one value for each cell, and
/// `distances` four maps of them.
Decision decide(const fn::gfx::detail::SiameseLayout& layout, const Moved& track, std::span<const double> logits,
                std::span<const float> distances, double lost_below);

/// One channel of a template's features of `side` cells, from that of a search, where the object lies `cells` off
/// centre.
std::vector<double> features_at(std::span<const double> search, int side, glm::dvec2 cells);

} // namespace reference::siamese
