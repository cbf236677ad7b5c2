#pragma once

namespace test {

struct SineAndCosine {
    double sine, cosine;
};

/// From the system's C library, for an angle of any size. MinGW's own `std::sin` is x87's, and wrong for large ones.
SineAndCosine sine_and_cosine(double angle);

} // namespace test
