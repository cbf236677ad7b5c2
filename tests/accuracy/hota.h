// HOTA (Luiten et al., 2021), for the tuner, which scores thousands of runs. Reported figures are TrackEval's.
#pragma once

#include <glm/vec4.hpp>

#include <vector>

namespace accuracy {

struct Labelled {
    int id; ///< From 0, with few gaps. A true box that is to be ignored has -1.
    glm::dvec4 box;
};

/// The boxes of each frame.
using Labels = std::vector<std::vector<Labelled>>;

double hota(Labels truth, Labels found);

} // namespace accuracy
