// A neural network as a value on the CPU: what an importer makes and network_create plans.
#pragma once

#include "gfx/status.h"

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

namespace detail {
struct GraphData;
}

/// What a model calls a tensor's values. On the GPU every type is held as a float, so integers are exact up to 2^24,
/// and an input of bytes takes a tensor of whole numbers such as 0 to 255.
enum class ElementType : std::uint8_t { float32, int32, int64, boolean, float16, uint8, int8, uint16, int16 };

/// An input or an output of a graph.
struct GraphPort {
    std::string name;
    std::vector<std::int64_t> shape; ///< Outermost axis first; empty for a scalar.
    ElementType type = ElementType::float32;
};

/// An output whose size along one axis depends on the data, as after NonZero. Its shape has the bound there, and it
/// holds zeros past the true size.
struct GraphCount {
    int output = 0;
    int axis = 0;
    int count_output = 0; ///< The scalar output that gives the true size. These follow the model's own outputs.
};

/// Operators and weights, with every shape fixed. It belongs to no context or thread, and copies share the weights.
struct Graph {
    Status status;                  ///< Why it is empty, if it is.
    std::vector<GraphPort> inputs;  ///< In the model's order, without those that were fixed at load.
    std::vector<GraphPort> outputs; ///< In the model's order.
    std::shared_ptr<const detail::GraphData> data;
    std::vector<GraphCount> counts = {};
    std::map<std::string, std::string> metadata = {}; ///< The model's own keys and values, such as its class names.
    /// Set if the model asks NonMaxSuppression for more boxes a class than its bound of 1,024: one more scalar output,
    /// the last, which is 1 in a run that reached the bound and so may lack boxes.
    std::optional<int> overflow_output = {};

    /// How many of `outputs` are the model's own.
    [[nodiscard]] std::size_t own_outputs() const { return outputs.size() - counts.size() - (overflow_output ? 1 : 0); }

    /// False when empty.
    explicit operator bool() const { return data != nullptr; }
};

} // namespace fn::gfx

#pragma pop_macro("Status")
