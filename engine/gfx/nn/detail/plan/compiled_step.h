// A step of a plan, with its kernel and its constants on the GPU.
#pragma once

#include "gfx/detail/overflow.h"
#include "gfx/nn/detail/kernels/steps.h"
#include "gfx/nn/detail/plan/plan.h"

namespace fn::gfx::detail {

class CompiledStep {
public:
    /// Chooses the kernel, writes its generated code and uploads its constants.
    CompiledStep(Gpu& gpu, const Plan& plan, const PlanStep& step);
    [[nodiscard]] KernelSource source() const { return m_step.launch.source(m_defines); }
    void compile(Gpu& gpu);
    [[nodiscard]] Launch& launch() { return m_step.launch; }

    /// The buffers at the bindings of nn/generated.glsl, so that a run does not bind one again.
    using Bound = std::array<unsigned, 8>;
    /// With no barrier. `pages` are those of Plan, and `overflow` holds OverflowWords if that has halves.
    void dispatch(Gpu& gpu, std::span<const BufferView> pages, const BufferView& overflow, Bound& bound) const;

    [[nodiscard]] const std::string& label() const { return m_step.label; }
    [[nodiscard]] std::size_t weight_bytes() const { return m_step.constants.bytes() + m_constants.bytes(); }
    /// Where the result of its first part lies, for the first item.
    [[nodiscard]] const Placement& result() const { return m_result; }

private:
    void prepare_map(Gpu& gpu, const Plan& plan, ValueId value, ExpressionWriter& writer);
    void describe_blocks(const Plan& plan);
    void prepare_items(const Limits& limits, const Plan& plan);
    void prepare_reduction(Gpu& gpu, const Plan& plan, ValueId value, ExpressionWriter& writer);
    void prepare_top(Gpu& gpu, const Plan& plan, ValueId value, ExpressionWriter& writer);
    void prepare_suppression(Gpu& gpu, const Plan& plan, ValueId value, ExpressionWriter& writer);
    void prepare_layer(Gpu& gpu, const Plan& plan, const PlanStep& step, ExpressionWriter& writer);

    Step m_step;
    Defines m_defines; ///< Until it is compiled.
    Placement m_result;
    bool m_notes_overflow = false;
    std::vector<int> m_pages;
    std::vector<int> m_numbers;
    std::vector<int> m_item_vectors; ///< Of its output's page, then of `m_pages`.
    int m_numbers_location = -1, m_item_vectors_location = -1;
    Buffer m_constants;
};

} // namespace fn::gfx::detail
