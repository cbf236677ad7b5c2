// Transformers with seeded weights, in the forms that exporters write.
#pragma once

#include "model_text.h"

namespace test {

struct ToyAttention {
    std::int64_t heads = 1, queries = 1, keys = 1;
    std::int64_t depth = 1, width = 1; ///< Of a query or a key, and of a value.
    bool bias = false;                 ///< A constant for each head, query and key is added to the scores.

    /// Its inputs are q, k and v, each [1, heads, tokens, channels].
    [[nodiscard]] ModelText model() const;
};

/// Blocks of a vision transformer on an input x of [1, tokens, width]. Before opset 17 a layer norm is written out.
struct ToyTransformer {
    std::int64_t tokens = 1, width = 4, heads = 1;
    int blocks = 1;
    int opset = 17;

    [[nodiscard]] ModelText model() const;
};

} // namespace test
