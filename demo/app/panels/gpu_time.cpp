// The GPU's time in each stage, as a stacked column for each recent frame.
#include "app/panels/panels.h"

#include "tables/rows.h"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace fn::app {
namespace {

constexpr std::array<ImU32, k_stage_names.size()> k_stage_colours{
    IM_COL32(132, 142, 160, 255), IM_COL32(92, 172, 255, 255), IM_COL32(248, 160, 80, 255),
    IM_COL32(240, 110, 130, 255), IM_COL32(90, 215, 220, 255), IM_COL32(104, 208, 140, 255),
    IM_COL32(240, 220, 100, 255), IM_COL32(200, 130, 240, 255)};

constexpr int k_legend_rows = (k_stage_names.size() + 1) / 2;

float total_of(const StageTimes& times) {
    return std::accumulate(times.begin(), times.end(), 0.0F);
}

std::string milliseconds_text(float time) {
    return tables::fixed(time, time < 10 ? 2 : time < 100 ? 1 : 0);
}

/// The top of the axis: 1, 2 or 5 times a power of ten. The slowest few frames may pass it.
float axis_top(const std::deque<StageTimes>& frames) {
    std::vector<float> totals(frames.size());
    std::ranges::transform(frames, totals.begin(), total_of);
    std::ranges::sort(totals);
    const float high = std::max(totals[(totals.size() - 1) * 19 / 20], 0.1F);
    const float power = std::pow(10.0F, std::floor(std::log10(high)));
    return power * (high <= 2 * power ? 2 : high <= 5 * power ? 5 : 10);
}

/// Gives the frame under the mouse, if there is one.
const StageTimes* draw_columns(const std::deque<StageTimes>& frames, Area plot) {
    const float top = frames.empty() ? 1 : axis_top(frames);
    const std::string top_text = tables::fixed(top, top < 1 ? 1 : 0);
    const Area axis = plot.cut_left(std::max(text_size(top_text).x, px(33)), px(5));
    fill_large(plot, colour::ground);
    if (frames.empty()) {
        draw_placeholder(plot, "No frame has been timed yet");
        return nullptr;
    }
    draw_text(axis.at(1, 0), top_text, colour::dim, {1, 0});
    draw_text(axis.at(1, 0.5F), "ms", colour::dim, {1, 0.5F});
    draw_text(axis.at(1, 1), "0", colour::dim, {1, 1});

    const StageTimes* pointed = nullptr;
    const float width = 1.0F / Timings::k_frames_kept;
    float left = 1 - width * static_cast<float>(frames.size());
    for (const StageTimes& times : frames) {
        const Area column{plot.at(left, 0), plot.at(left + width, 1)};
        float base = 1;
        for (std::size_t stage = 0; stage < times.size(); ++stage) {
            const float next = std::max(base - times[stage] / top, 0.0F);
            if (next < base) fill({column.at(0, next), column.at(1, base)}, k_stage_colours[stage]);
            base = next;
        }
        if (column.hovered()) {
            pointed = &times;
            fill(column, colour::faded(IM_COL32_WHITE, 0.4F));
        }
        left += width;
    }
    return pointed;
}

/// Over the last second or so: long enough to hold several keyframes.
StageTimes recent_mean(const std::deque<StageTimes>& frames) {
    StageTimes mean{};
    const std::size_t count = std::min<std::size_t>(frames.size(), 20);
    for (std::size_t i = frames.size() - count; i < frames.size(); ++i)
        for (std::size_t stage = 0; stage < mean.size(); ++stage) mean[stage] += frames[i][stage] / count;
    return mean;
}

} // namespace

void draw_gpu_time(App& app) {
    const Timings& timings = app.session.timings;
    const Area title = remaining_area().cut_top(ImGui::GetFrameHeight());
    heading("GPU time");
    if (title.hovered()) tooltip(app.renderer);

    Area area = remaining_area();
    const float line = ImGui::GetTextLineHeight() + px(2);
    const Area legend = area.cut_bottom(k_legend_rows * line, px(6));
    const StageTimes* pointed = draw_columns(timings.frames(), area);
    const StageTimes times = pointed ? *pointed : recent_mean(timings.frames());

    std::string summary = milliseconds_text(total_of(times)) + (pointed ? " ms in this frame" : " ms a frame");
    if (!pointed && timings.rate() > 0 && app.session.player.playing())
        summary += ", " + tables::fixed(timings.rate(), 0) + " fps";
    if (!timings.frames().empty()) draw_text(title.at(1, 0.5F), summary, colour::text, {1, 0.5F});

    for (int stage = 0; stage < std::ssize(times); ++stage) {
        const int column = stage / k_legend_rows, row = stage % k_legend_rows;
        const float rows = k_legend_rows;
        Area cell{legend.at(column == 0 ? 0 : 0.48F, row / rows), legend.at(column == 0 ? 0.42F : 1, (row + 1) / rows)};
        fill(cell.cut_left(px(8), px(6)).fit({1, 1}), k_stage_colours[stage]);
        draw_text(cell.at(0, 0.5F), k_stage_names[stage], colour::dim, {0, 0.5F});
        draw_text(cell.at(1, 0.5F), times[stage] > 0 ? milliseconds_text(times[stage]) : "–", colour::text, {1, 0.5F});
    }
}

} // namespace fn::app
