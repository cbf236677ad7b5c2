#include "gfx/nn/detail/plan/compiled_step.h"

#include "gfx/nn/detail/kernels/gate_step.h"
#include "gfx/nn/detail/kernels/transformer_steps.h"
#include "gfx/nn/detail/plan/grouping.h"

#include <algorithm>
#include <bit>
#include <utility>

namespace fn::gfx::detail {
namespace {

// Of nn/generated.glsl.
constexpr int k_output_binding = 1;
constexpr int k_constants_binding = 2;
constexpr int k_first_page_binding = 3;
constexpr int k_overflow_binding = 7;
constexpr std::size_t k_max_pages = 5, k_max_word_pages = 2, k_max_blocks = 8;

constexpr int k_reduce_lanes = 256;
/// Enough invocations to fill a large GPU. Past that, sharing a row among more of them gains nothing.
constexpr std::int64_t k_reduce_invocations = 1 << 18;
constexpr int k_max_turns = 1 << 12;
constexpr int k_max_unrolled_turns = 8;

/// With fewer lanes, the longest row would pass llvmpipe's limit on an invocation's loops.
constexpr int k_top_lanes = 512;
/// Up to this length, comparing each element with its whole row is less work than a group's selection.
constexpr int k_max_counted_row = 512;

int lanes_for_row(const Limits& limits, std::int64_t rows, std::int64_t length) {
    const std::int64_t wanted =
        limits.software ? 1 : std::min(length / 2, std::max<std::int64_t>(k_reduce_invocations / rows, 8));
    const std::int64_t lanes = std::max<std::int64_t>(wanted, 2 * length / k_max_turns);
    return static_cast<int>(
        std::bit_floor(static_cast<std::uint64_t>(std::clamp<std::int64_t>(lanes, 1, k_reduce_lanes))));
}

/// The body of a function of the dispatch's slice `s`, from a body for each job that counts the job's own slices.
template <class Write>
std::string for_each_part(const PlanStep& step, ExpressionWriter& writer, const Write& write) {
    std::string code;
    for (const Part& part : step.parts) {
        const std::string shift =
            part.first_channel > 0 ? text("s += ", writer.uniform(part.first_channel / 4), "; ") : "";
        if (&part == &step.parts.back()) return text(code, shift, write(part.job));
        const std::string count = writer.number(part.slices());
        code += text("if (s < ", count, ") { ", shift, write(part.job), " } s -= ", count, "; ");
    }
    return code;
}

std::vector<ConvDesc> gate_layers(const Plan& plan, const Job& job) {
    std::vector<ConvDesc> layers;
    for (const Stage& stage : job.stages)
        if (const auto* conv = plan.nodes[stage.kernel].as<ConvOp>()) layers.push_back(conv->layer());
    return layers;
}

/// The kernel of a step that has layers.
Step layer_step(Gpu& gpu, const Plan& plan, const PlanStep& step) {
    const Job& job = step.job();
    const Node& node = plan.nodes[job.stages[0].kernel];
    const TensorShape input = as_tensor_shape(plan.nodes[node.operands[0]].shape), output = as_tensor_shape(node.shape);
    if (job.is_gate) return prepare_gate(gpu, input, gate_layers(plan, job), plan.items());
    if (const auto* pool = node.as<PoolOp>()) return prepare_pool(gpu, input, pool->desc);
    if (const auto* norm = node.as<NormaliseOp>()) return prepare_normalisation(gpu.limits(), input, *norm);
    if (node.as<ProductOp>()) return prepare_product(gpu.limits(), input, output.c, plan.items());
    if (const auto* attention = node.as<AttentionOp>()) {
        const int keys = as_tensor_shape(plan.nodes[node.operands[1]].shape).w;
        return prepare_attention(gpu.limits(), input, output, keys, *attention, node.operands.size() > 3, plan.items());
    }
    const ConvOp first = step_convolution(plan, step, 0);
    if (job.stages.size() == 1)
        return prepare_conv(gpu, input, first.layer(), {{}, plan.items(), first.half, first.epsilon});
    const ConvOp second = step_convolution(plan, step, 1);
    return prepare_conv_pair(gpu, input, first.layer(), second.layer(),
                             {{}, plan.items(), is_half_pair(first, second)});
}

/// The body of `output_place` in nn/map.comp.
std::string output_place(const Plan& plan) {
    std::string code;
    for (std::size_t i = 0; i < plan.outputs.size(); ++i) {
        const auto [first, count] = plan.item_outputs[i];
        code += text("if (i - ", first, "u < ", count, "u) return i + ", plan.outputs[i].first - first, "u + item * ",
                     count, "u; ");
    }
    return code + "return k_nowhere;";
}

} // namespace

CompiledStep::CompiledStep(Gpu& gpu, const Plan& plan, const PlanStep& step)
    : m_result(plan.placement(step.job().value)) {
    ExpressionWriter writer(plan.nodes, plan.placements, gpu.limits().software);
    const Job& job = step.job();
    if (job.stages.empty())
        prepare_map(gpu, plan, job.value, writer);
    else if (plan.nodes[job.value].as<ReduceOp>())
        prepare_reduction(gpu, plan, job.value, writer);
    else if (plan.nodes[job.value].as<TopOp>())
        prepare_top(gpu, plan, job.value, writer);
    else if (plan.nodes[job.value].as<SuppressOp>())
        prepare_suppression(gpu, plan, job.value, writer);
    else
        prepare_layer(gpu, plan, step, writer);
    if (const std::optional<Frame>& frame = m_result.sliced; frame && m_result.page == plan.output_page) {
        m_defines.emplace_back("DENSE_CHANNELS", writer.number(frame->channels));
        m_defines.emplace_back("DENSE_PIXELS", writer.number(frame->pixels));
    }

    const ExpressionInputs& inputs = writer.inputs();
    m_pages = inputs.pages;
    m_numbers = inputs.numbers;
    if (const std::size_t bytes = inputs.constants.size() * sizeof(std::uint32_t); bytes > 0) {
        require_at_most(bytes, gpu.limits().storage_block_bytes, "the size in bytes of one step's constants");
        m_constants = gpu.buffer(bytes, inputs.constants.data());
    }
    describe_blocks(plan);
    if (plan.max_items > 0) prepare_items(gpu.limits(), plan);
}

/// For nn/generated.glsl.
void CompiledStep::describe_blocks(const Plan& plan) {
    m_notes_overflow = m_result.half || m_step.has_halves || (plan.half && m_result.page == plan.output_page);
    const std::size_t taken = m_notes_overflow ? 1 : 0, twice = m_pages.size() + (m_constants ? 1 : 0);
    require_at_most(m_pages.size(), k_max_pages - taken, "the number of buffers that one step reads");
    // Besides, there are the weights and the outputs.
    const bool has_words = m_pages.size() <= k_max_word_pages && 2 + taken + 2 * twice <= k_max_blocks;
    const bool writes_slices = m_result.sliced && m_result.page != plan.output_page;
    m_defines.insert(m_defines.end(), {{"OUTPUT_TYPE", m_result.half   ? "uvec2"
                                                       : writes_slices ? "vec4"
                                                                       : "float"},
                                       {"SLICED", m_result.sliced.has_value()},
                                       {"HALF_OUTPUT", m_result.half},
                                       {"NOTES_OVERFLOW", m_notes_overflow},
                                       {"PAGES", m_pages.size()},
                                       {"WORD_BLOCKS", has_words},
                                       {"NUMBER_COUNT", m_numbers.size()},
                                       {"HAS_CONSTANTS", static_cast<bool>(m_constants)},
                                       {"ITEMS", plan.max_items > 0}});
    for (std::size_t i = 0; i < m_pages.size(); ++i) {
        const bool half = m_pages[i] >= plan.first_half_page;
        m_defines.emplace_back(text("PAGE", i, "_SLICE"), half ? "uvec2" : "vec4");
        m_defines.emplace_back(text("PAGE", i, "_WORD"), half ? "uint" : "float");
    }
}

void CompiledStep::prepare_items(const Limits& limits, const Plan& plan) {
    m_step.launch.repeat(limits, plan.max_items);
    const auto slices = [&](int page) {
        return static_cast<int>(plan.page_vectors[page] * plan.slices_per_vector(page));
    };
    m_item_vectors = {slices(m_result.page)};
    for (const int page : m_pages) m_item_vectors.push_back(slices(page));
    if (m_result.page == plan.output_page) m_defines.emplace_back("OUTPUT_PLACE_BODY", output_place(plan));
}

void CompiledStep::prepare_map(Gpu& gpu, const Plan& plan, ValueId value, ExpressionWriter& writer) {
    const std::optional<Frame>& frame = m_result.sliced;
    const auto count = static_cast<int>(frame ? frame->vectors() : plan.nodes[value].elements());
    m_step.label = "map";
    m_step.launch = element_launch(gpu.limits(), "nn/map.comp", count);
    m_step.launch.vary({{"COUNT", count}});
    if (frame)
        m_step.launch.size(
            {{"SLICES", static_cast<int>(frame->slices())}, {"PIXELS", static_cast<int>(frame->pixels)}});
    m_defines = {{"OUTPUT_START", writer.start_of(value)},
                 {"BODY", frame ? writer.slice(value, *frame, value) : writer.element(value, value)}};
}

void CompiledStep::prepare_reduction(Gpu& gpu, const Plan& plan, ValueId value, ExpressionWriter& writer) {
    const Node& node = plan.nodes[value];
    const auto rows = static_cast<int>(node.elements());
    const auto length = static_cast<int>(plan.nodes[node.operands[0]].shape[1]);
    const int lanes = lanes_for_row(gpu.limits(), rows, length);
    const int turns = ceil_div(length, lanes);
    const char* function = function_info(node.as<ReduceOp>()->function).name;
    m_step.label = text("reduce ", function);
    m_step.launch = Launch(gpu.limits(), "nn/reduce.comp", ceil_div(rows, k_reduce_lanes / lanes),
                           std::int64_t{k_reduce_lanes} * turns * k_load_cost);
    m_step.launch.size({{"ROWS", rows}, {"ROW_LENGTH", length}, {"ROW_LANES", lanes}});
    if (turns <= k_max_unrolled_turns)
        m_step.launch.size({{"TURNS", turns}});
    else
        m_step.launch.loop("TURNS", turns);
    m_defines = {{"LANES", k_reduce_lanes},
                 {"COMBINE", text("op_", function)},
                 {"OUTPUT_START", writer.start_of(value)},
                 {"BODY", writer.element(node.operands[0])}};
}

void CompiledStep::prepare_top(Gpu& gpu, const Plan& plan, ValueId value, ExpressionWriter& writer) {
    const Node& node = plan.nodes[value];
    const Node& keys = plan.nodes[node.operands[0]];
    const auto rows = static_cast<int>(node.shape[0]);
    const auto count = static_cast<int>(node.shape[1]);
    const auto length = static_cast<int>(keys.shape[1]);
    const bool counts = length <= k_max_counted_row;
    const int lanes = counts ? k_element_lanes : k_top_lanes;
    const std::int64_t groups = counts ? ceil_div(keys.elements(), lanes) : std::int64_t{rows} * ceil_div(count, lanes);
    const std::int64_t loads =
        std::int64_t{length} * (counts ? lanes : 15); // Two selections of 7 passes, and one more.
    m_step.label = "top";
    m_step.launch = Launch(gpu.limits(), "nn/top.comp", groups, loads * k_load_cost);
    m_step.launch.vary({{"ROWS", rows}, {"ROW_LENGTH", length}, {"COUNT", count}});
    m_defines = {{"LANES", lanes},
                 {"SHORT_ROWS", counts},
                 {"OUTPUT_START", writer.start_of(value)},
                 {"BODY", writer.element(node.operands[0])}};
}

void CompiledStep::prepare_suppression(Gpu& gpu, const Plan& plan, ValueId value, ExpressionWriter& writer) {
    const Node& node = plan.nodes[value];
    const std::int64_t boxes = plan.nodes[node.operands[0]].shape[1];
    m_step.label = "suppress";
    m_step.launch = Launch(gpu.limits(), "nn/suppress.comp", node.shape[0], boxes * node.shape[1] * k_load_cost);
    m_step.launch.vary({{"BOXES", static_cast<int>(boxes)},
                        {"COUNT", static_cast<int>(node.shape[1])},
                        {"MAX_IOU_BITS", std::bit_cast<int>(node.as<SuppressOp>()->max_iou)}});
    m_defines = {{"LANES", k_top_lanes},
                 {"MAX_KEPT", static_cast<int>(k_max_kept_boxes)},
                 {"OUTPUT_START", writer.start_of(value)},
                 {"BODY", writer.element(node.operands[0])}};
}

void CompiledStep::prepare_layer(Gpu& gpu, const Plan& plan, const PlanStep& step, ExpressionWriter& writer) {
    const std::size_t last = step.job().stages.size() - 1;
    const Node& first = plan.nodes[step.job().stages[0].kernel];
    const Shape& shape = plan.nodes[first.operands[0]].shape;
    m_step = layer_step(gpu, plan, step);
    const TensorShape output = as_tensor_shape(plan.nodes[step.job().stages[last].kernel].shape);
    if (m_step.output_shape.h != output.h || m_step.output_shape.w != output.w)
        refuse(StatusCode::internal_error, "a layer gives ", describe(m_step.output_shape), ", not ", describe(output));

    const auto epilogue = [&](std::size_t index) {
        return for_each_part(step, writer, [&](const Job& job) {
            const Stage& stage = job.stages[index];
            return writer.slice(stage.result, frame_of(plan.nodes[stage.kernel].shape), stage.result, stage.kernel);
        });
    };
    const bool has_between = last > 0 && plan.nodes[step.job().stages[last - 1].kernel].as<ConvOp>();
    m_defines = {{"GENERATED_IO", true},
                 {"INPUT_BODY", writer.slice(first.operands[0], frame_of(shape))},
                 {"BETWEEN_BODY", has_between ? epilogue(last - 1) : "return v;"},
                 {"OUTPUT_BODY", epilogue(last)},
                 {"PLACE_BODY", for_each_part(step, writer, [&](const Job& job) { return writer.place(job.value); })}};
    if (m_step.has_halves) m_defines.emplace_back("HALVES_BODY", writer.halves(first.operands[0], frame_of(shape)));
    constexpr std::array k_further_bodies{"SECOND_BODY", "THIRD_BODY", "FOURTH_BODY"};
    for (std::size_t k = 1; k < first.operands.size(); ++k)
        m_defines.emplace_back(k_further_bodies.at(k - 1),
                               writer.slice(first.operands[k], frame_of(plan.nodes[first.operands[k]].shape)));
}

void CompiledStep::compile(Gpu& gpu) {
    m_step.launch.compile(gpu, std::exchange(m_defines, {}));
    m_numbers_location = gpu.uniform_location(m_step.launch.kernel(), "u_numbers");
    m_item_vectors_location = gpu.uniform_location(m_step.launch.kernel(), "u_item_vectors");
}

void CompiledStep::dispatch(Gpu& gpu, std::span<const BufferView> pages, const BufferView& overflow,
                            Bound& bound) const {
    const auto bind = [&](int index, const BufferView& view) {
        if (std::exchange(bound[index], view.id) != view.id) gpu.bind(index, view);
    };
    const Kernel kernel = m_step.launch.kernel();
    gpu.use(kernel);
    gpu.uniform(kernel, m_numbers_location, m_numbers);
    if (m_item_vectors_location >= 0) gpu.uniform(kernel, m_item_vectors_location, m_item_vectors);
    bind(k_output_binding, pages[m_result.page]);
    if (m_constants) bind(k_constants_binding, m_constants);
    for (int i = 0; i < std::ssize(m_pages); ++i) bind(k_first_page_binding + i, pages[m_pages[i]]);
    if (m_notes_overflow) bind(k_overflow_binding, overflow);
    m_step.launch.dispatch_in_use(gpu, {m_step.constants});
}

} // namespace fn::gfx::detail
