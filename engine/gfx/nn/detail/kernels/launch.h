// One specialisation of a layer shader, and the dispatches that run it. The GLSL side is nn/layer_sizes.glsl.
#pragma once

#include "gfx/detail/gpu.h"

#include <initializer_list>
#include <string>
#include <utility>
#include <vector>

namespace fn::gfx::detail {

class Launch {
public:
    using Sizes = std::initializer_list<std::pair<const char*, int>>;

    Launch() = default;
    /// `shader` is a file under shaders/. `group_work` is roughly the multiply-adds of one group.
    Launch(const Limits& limits, std::string shader, std::int64_t groups, std::int64_t group_work = 1);

    /// Constants on every device.
    Launch& fix(const Defines& defines);
    /// Constants on a GPU. Uniforms on a software renderer, so that one program serves many shapes.
    Launch& size(Sizes sizes);
    /// Uniforms on every device.
    Launch& vary(Sizes sizes);
    /// The count of a loop that must not be unrolled, and NAME_STEP, which is 1. NVIDIA still repeats the body of a
    /// loop three or four times, spilling registers, unless its step is unknown too.
    Launch& loop(const char* name, int count);

    /// Before compiling: its groups will run up to this many times over, along y.
    Launch& repeat(const Limits& limits, int items);
    /// The groups along x of each of its dispatches.
    [[nodiscard]] std::vector<std::uint32_t> pieces() const;
    /// From now on the GPU gives each piece's numbers of groups, in the first three words of a uvec4 for each.
    void take_commands(const BufferView& commands) { m_commands = commands; }

    [[nodiscard]] KernelSource source(const Defines& more = {}) const;
    /// Compiles, or finds the program in the cache.
    void compile(Gpu& gpu, const Defines& more = {});
    [[nodiscard]] Kernel kernel() const { return m_kernel; }

    /// Binds `buffers` from 0 upwards, skipping empty views, and dispatches with no barrier. The work is cut into
    /// pieces that keep to the limit on groups and are too short for a watchdog.
    void dispatch(Gpu& gpu, std::initializer_list<BufferView> buffers) const;
    /// The same, when its kernel is in use already.
    void dispatch_in_use(Gpu& gpu, std::initializer_list<BufferView> buffers) const;

private:
    std::string m_shader;
    Defines m_defines;
    std::vector<int> m_sizes; ///< u_sizes. The first is the piece's first group.
    std::int64_t m_groups = 0;
    std::int64_t m_group_work = 1;
    std::int64_t m_piece_groups = 1;
    BufferView m_commands;
    bool m_bakes_sizes = false;
    Kernel m_kernel;
    int m_sizes_location = -1;
};

/// The group size of the shaders in which an invocation owns one element.
inline constexpr int k_element_lanes = 128;

/// For such a shader.
Launch element_launch(const Limits& limits, std::string shader, std::int64_t elements);

} // namespace fn::gfx::detail
