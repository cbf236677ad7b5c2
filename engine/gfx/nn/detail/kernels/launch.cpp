#include "gfx/nn/detail/kernels/launch.h"

#include "gfx/detail/pieces.h"

#include <algorithm>
#include <array>

namespace fn::gfx::detail {

namespace {

constexpr std::size_t k_max_sizes = 64;

} // namespace

Launch::Launch(const Limits& limits, std::string shader, std::int64_t groups, std::int64_t group_work)
    : m_shader(std::move(shader)), m_sizes{0}, m_groups(groups), m_group_work(group_work),
      m_piece_groups(piece_groups(limits, group_work)), m_bakes_sizes(!limits.software) {
    if (limits.software) fix({{"SOFTWARE", true}});
}

Launch& Launch::fix(const Defines& defines) {
    m_defines.insert(m_defines.end(), defines.begin(), defines.end());
    return *this;
}

Launch& Launch::size(Sizes sizes) {
    if (!m_bakes_sizes) return vary(sizes);
    for (const auto& [name, value] : sizes) m_defines.emplace_back(name, text("(", value, ")"));
    return *this;
}

Launch& Launch::vary(Sizes sizes) {
    for (const auto& [name, value] : sizes) {
        m_defines.emplace_back(name, text("u_sizes[", m_sizes.size(), "]"));
        m_sizes.push_back(value);
    }
    require_at_most(m_sizes.size(), k_max_sizes, "the number of a kernel's sizes");
    return *this;
}

Launch& Launch::loop(const char* name, int count) {
    const std::string step = text(name, "_STEP");
    const Sizes sizes = {{name, count}, {step.c_str(), 1}};
    return count == 1 ? size(sizes) : vary(sizes);
}

Launch& Launch::repeat(const Limits& limits, int items) {
    m_piece_groups = piece_groups(limits, m_group_work * items);
    return *this;
}

std::vector<std::uint32_t> Launch::pieces() const {
    std::vector<std::uint32_t> pieces;
    for (std::int64_t left = m_groups; left > 0; left -= m_piece_groups)
        pieces.push_back(std::min(left, m_piece_groups));
    return pieces;
}

KernelSource Launch::source(const Defines& more) const {
    Defines defines = m_defines;
    defines.emplace_back("FIRST_GROUP", m_bakes_sizes && m_groups <= m_piece_groups ? "0" : "u_sizes[0]");
    defines.emplace_back("SIZE_COUNT", m_sizes.size());
    defines.insert(defines.end(), more.begin(), more.end());
    return {m_shader, std::move(defines)};
}

void Launch::compile(Gpu& gpu, const Defines& more) {
    m_kernel = gpu.kernel(m_shader, source(more).defines);
    m_sizes_location = gpu.uniform_location(m_kernel, "u_sizes");
}

void Launch::dispatch(Gpu& gpu, std::initializer_list<BufferView> buffers) const {
    gpu.use(m_kernel);
    dispatch_in_use(gpu, buffers);
}

void Launch::dispatch_in_use(Gpu& gpu, std::initializer_list<BufferView> buffers) const {
    int binding = 0;
    for (const BufferView& buffer : buffers) {
        if (buffer.bytes > 0) gpu.bind(binding, buffer);
        ++binding;
    }
    std::array<int, k_max_sizes> sizes{};
    std::copy(m_sizes.begin(), m_sizes.end(), sizes.begin());
    for_each_piece(gpu, m_groups, m_piece_groups, [&](int first, std::int64_t count) {
        sizes[0] = first;
        if (m_sizes_location >= 0) gpu.uniform(m_kernel, m_sizes_location, {sizes.data(), m_sizes.size()});
        if (m_commands.id == 0) return gpu.dispatch(count);
        gpu.dispatch_indirect(m_commands.part(first / m_piece_groups * sizeof(glm::uvec4), sizeof(glm::uvec4)));
    });
}

Launch element_launch(const Limits& limits, std::string shader, std::int64_t elements) {
    Launch launch(limits, std::move(shader), ceil_div(elements, k_element_lanes));
    launch.fix({{"LANES", k_element_lanes}});
    return launch;
}

} // namespace fn::gfx::detail
