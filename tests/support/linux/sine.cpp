#include "support/sine.h"

#include <cmath>

namespace test {

SineAndCosine sine_and_cosine(double angle) {
    return {std::sin(angle), std::cos(angle)};
}

} // namespace test
