#include "gfx/nn/detail/plan/item_commands.h"

namespace fn::gfx::detail {

ItemCommands::ItemCommands(Gpu& gpu, std::span<CompiledStep> steps, int max_items)
    : m_kernel(gpu.kernel("nn/item_commands.comp", {{"LANES", k_element_lanes}})), m_max_items(max_items) {
    std::vector<glm::uvec4> words = {glm::uvec4(0)}; // The Commands block of the kernel.
    std::vector<std::size_t> firsts;
    for (CompiledStep& step : steps) {
        firsts.push_back(words.size() * sizeof(glm::uvec4));
        for (const std::uint32_t groups : step.launch().pieces())
            words.emplace_back(groups, 0, 1, &step == &steps.back());
    }
    m_buffer = gpu.buffer(words.size() * sizeof(glm::uvec4), words.data());
    for (std::size_t i = 0; i < steps.size(); ++i)
        steps[i].launch().take_commands(m_buffer.part(firsts[i], m_buffer.bytes() - firsts[i]));
}

void ItemCommands::write(Gpu& gpu, const std::optional<Words>& count) const {
    gpu.use(m_kernel);
    gpu.bind(0, m_buffer);
    gpu.bind(1, count ? count->block : m_buffer);
    gpu.uniform(0, m_max_items);
    gpu.uniform(1, count ? count->first : -1);
    gpu.dispatch(1);
    gpu.barrier_commands();
}

} // namespace fn::gfx::detail
