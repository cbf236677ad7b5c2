// The indirect commands through which a network's steps run for the items in use, whose number only the GPU knows.
// An item that is not in use then starts no group at all.
#pragma once

#include "gfx/detail/inputs.h"
#include "gfx/nn/detail/plan/compiled_step.h"

namespace fn::gfx::detail {

class ItemCommands {
public:
    /// Makes `steps` take their commands from here.
    ItemCommands(Gpu& gpu, std::span<CompiledStep> steps, int max_items);

    /// Before the steps of a run. With no `count`, every item is in use.
    void write(Gpu& gpu, const std::optional<Words>& count) const;
    /// Before the step that writes the outputs.
    void bind_count(Gpu& gpu) const { gpu.bind(0, m_buffer); }

private:
    Kernel m_kernel;
    Buffer m_buffer;
    int m_max_items;
};

} // namespace fn::gfx::detail
