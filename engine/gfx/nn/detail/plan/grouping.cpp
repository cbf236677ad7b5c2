#include "gfx/nn/detail/plan/grouping.h"

#include <algorithm>

namespace fn::gfx::detail {
namespace {

constexpr std::size_t k_max_parts = 6;
/// Larger convolutions fill a GPU alone.
constexpr std::size_t k_max_joined_weights = 1 << 19;
/// A piece has a multiple of this many channels, where it has room for them.
constexpr int k_piece_channels = 64;

const ConvOp* convolution(const Plan& plan, const Job& job, std::size_t stage) {
    return stage < job.stages.size() ? plan.nodes[job.stages[stage].kernel].as<ConvOp>() : nullptr;
}

ValueId input_of(const Plan& plan, const Job& job) {
    return plan.nodes[job.stages[0].kernel].operands[0];
}

/// Whether each output channel depends on the job's input and on weights of its own, and on no other channel.
bool has_independent_channels(const Plan& plan, const Job& job) {
    const ConvOp* first = convolution(plan, job, 0);
    const ConvOp* second = convolution(plan, job, 1);
    if (job.is_gate || !first || first->desc.groups != 1 || first->desc.transposed) return false;
    const int channels = first->desc.out_channels;
    return !second || (second->desc.groups == channels && second->desc.out_channels == channels);
}

bool read_alike(const ConvOp& one, const ConvOp& other) {
    const ConvDesc &a = one.desc, &b = other.desc;
    return one.epsilon == other.epsilon && one.half == other.half && a.kernel == b.kernel && a.stride == b.stride &&
           a.dilation == b.dilation && a.pad == b.pad && a.transposed == b.transposed;
}

bool can_share(const Plan& plan, const Job& a, const Job& b) {
    const auto is_small = [&](const Job& job) {
        return has_independent_channels(plan, job) &&
               convolution(plan, job, 0)->weights->size() <= k_max_joined_weights;
    };
    if (!is_small(a) || !is_small(b) || a.stages.size() != b.stages.size() || input_of(plan, a) != input_of(plan, b) ||
        plan.placement(a.value).page != plan.placement(b.value).page)
        return false;
    for (std::size_t stage = 0; stage < a.stages.size(); ++stage)
        if (!read_alike(*convolution(plan, a, stage), *convolution(plan, b, stage))) return false;
    return true;
}

bool try_to_join(const Plan& plan, const PlanDesc& desc, PlanStep& step, const Part& part) {
    if (step.parts.size() == k_max_parts || !can_share(plan, step.parts[0].job, part.job)) return false;
    step.parts.push_back(part);
    const TensorShape input = as_tensor_shape(plan.nodes[input_of(plan, part.job)].shape);
    if (part.job.stages.size() == 1 ||
        desc.pairs(input, step_convolution(plan, step, 0), step_convolution(plan, step, 1)))
        return true;
    step.parts.pop_back();
    return false;
}

/// How many of a job's output channels one dispatch can take. Half of the block is left for the padding of tiles.
int channels_that_fit(const Plan& plan, const Job& job, std::size_t block_bytes) {
    const ConvOp& conv = *convolution(plan, job, 0);
    const std::size_t channel_bytes = sizeof(float) * conv.weights->size() / conv.desc.out_channels;
    const std::size_t room = block_bytes / 2 / channel_bytes;
    if (room >= conv.bias.size()) return conv.desc.out_channels;
    const int unit = room >= k_piece_channels ? k_piece_channels : 4;
    return std::max(static_cast<int>(room) / unit * unit, 4);
}

} // namespace

std::vector<PlanStep> group_jobs(const Plan& plan, std::span<const Job> jobs, const PlanDesc& desc) {
    std::vector<PlanStep> steps;
    for (const Job& job : jobs) {
        if (!has_independent_channels(plan, job)) {
            steps.push_back({{{job}}});
            continue;
        }
        const int channels = convolution(plan, job, 0)->desc.out_channels;
        const int piece = channels_that_fit(plan, job, desc.block_bytes);
        bool joined = false;
        for (auto step = steps.rbegin(); desc.fuse && !joined && step != steps.rend() && step->level() == job.level;
             ++step)
            joined = try_to_join(plan, desc, *step, {job, 0, channels});
        for (int first = 0; !joined && first < channels; first += piece)
            steps.push_back({{{job, first, std::min(piece, channels - first)}}});
    }
    return steps;
}

ConvOp step_convolution(const Plan& plan, const PlanStep& step, std::size_t stage) {
    const ConvOp& leading = *convolution(plan, step.parts[0].job, stage);
    if (!has_independent_channels(plan, step.parts[0].job)) return leading;
    if (step.parts.size() == 1 && step.parts[0].channels == leading.desc.out_channels) return leading;

    const std::size_t channel_weights = leading.weights->size() / leading.desc.out_channels;
    Values weights;
    std::vector<float> bias;
    for (const Part& part : step.parts) {
        const ConvOp& conv = *convolution(plan, part.job, stage);
        const auto append = [&](std::vector<float>& to, const std::vector<float>& from, std::size_t each) {
            const auto taken = std::span(from).subspan(part.first_channel * each, part.channels * each);
            to.insert(to.end(), taken.begin(), taken.end());
            to.resize(to.size() + (4 * part.slices() - part.channels) * each);
        };
        append(weights.floats, conv.weights->floats, channel_weights);
        append(bias, conv.bias, 1);
    }
    ConvDesc desc = leading.desc;
    desc.out_channels = static_cast<int>(bias.size());
    desc.groups = stage == 0 ? 1 : desc.out_channels;
    return {desc, std::make_shared<Values>(std::move(weights)), std::move(bias), leading.epsilon, leading.half};
}

} // namespace fn::gfx::detail
