// Red, green, blue and luma of the frame and of the selected box, and the corrections that are made from them.
#include "app/panels/panels.h"

#include "tables/rows.h"

#include <algorithm>
#include <cmath>

namespace fn::app {
namespace {

constexpr int k_levels = 256;
constexpr int k_luma = 3;
constexpr std::array k_channel_names{"Red", "Green", "Blue", "Luma"};
constexpr std::array<ImU32, 4> k_channel_colours{IM_COL32(255, 96, 96, 255), IM_COL32(96, 216, 120, 255),
                                                 IM_COL32(96, 156, 255, 255), IM_COL32(84, 91, 106, 255)};

/// "800", "12k", "1.5M"
std::string count_text(double count) {
    if (count < 1e3) return tables::fixed(count, 0);
    const double unit = count < 1e6 ? 1e3 : 1e6;
    const bool whole = std::fmod(count, unit) == 0;
    return tables::fixed(count / unit, whole ? 0 : 1) + (count < 1e6 ? "k" : "M");
}

/// From counts to fractions of a plot's height.
class CountAxis {
public:
    /// The top is a round number, so that the axis stays still from frame to frame. Clipped blacks and whites may pass
    /// it.
    CountAxis(std::span<const gfx::Histogram> channels, bool logarithmic) : m_logarithmic(logarithmic) {
        double most = 10;
        for (const gfx::Histogram& channel : channels)
            most = std::max<double>(most, *std::max_element(channel.bins.begin() + 1, channel.bins.end() - 1));
        const double power = std::pow(10.0, std::floor(std::log10(most)));
        m_top = 10 * power;
        if (logarithmic) return;
        for (const double step : {8.0, 6.0, 4.0, 3.0, 2.0, 1.0})
            if (most <= step * power) m_top = step * power;
    }

    float height(double count) const {
        return std::min(m_logarithmic ? std::log1p(count) / std::log1p(m_top) : count / m_top, 1.0);
    }

    std::array<double, 3> ticks() const {
        return {0, m_logarithmic ? std::pow(10.0, std::floor(std::log10(m_top) / 2 + 0.01)) : m_top / 2, m_top};
    }

private:
    bool m_logarithmic;
    double m_top;
};

void draw_curves(std::span<const gfx::Histogram> channels, const CountAxis& axis, const Area& plot) {
    for (int level = 0; level < k_levels; ++level) {
        if (const std::uint32_t count = channels[k_luma].bins[level])
            fill({plot.at(level / 256.0F, 1 - axis.height(count)), plot.at((level + 1) / 256.0F, 1)},
                 k_channel_colours[k_luma]);
    }
    std::array<ImVec2, k_levels> points;
    for (int channel = 0; channel < k_luma; ++channel) {
        for (int level = 0; level < k_levels; ++level)
            points[level] = im(plot.at((level + 0.5F) / k_levels, 1 - axis.height(channels[channel].bins[level])));
        ImGui::GetWindowDrawList()->AddPolyline(points.data(), k_levels, k_channel_colours[channel], 0, px(1));
    }
}

void show_level_under_mouse(std::span<const gfx::Histogram> channels, const Area& plot) {
    if (!plot.hovered()) return;
    const float x = ImGui::GetIO().MousePos.x;
    const int level = std::clamp(static_cast<int>((x - plot.min.x) / plot.size().x * k_levels), 0, k_levels - 1);
    fill({{x, plot.min.y}, {x + px(1), plot.max.y}}, colour::text);
    ImGui::BeginTooltip();
    ImGui::Text("Pixels at level %d", level);
    for (std::size_t channel = 0; channel < channels.size(); ++channel) {
        label(k_channel_names[channel], channel == k_luma ? colour::dim : k_channel_colours[channel]);
        ImGui::SameLine(px(66));
        ImGui::Text("%u", channels[channel].bins[level]);
    }
    ImGui::EndTooltip();
}

void draw_plot(Area area, std::span<const gfx::Histogram> channels, bool logarithmic, const std::string& title,
               ImU32 title_colour) {
    const Area count_labels = area.cut_left(px(32), px(4));
    const Area level_labels = area.cut_bottom(ImGui::GetTextLineHeight(), px(2));
    fill_large(area, colour::ground);
    if (channels.empty()) return draw_placeholder(area, title);

    const CountAxis axis(channels, logarithmic);
    for (const double count : axis.ticks()) {
        const float height = axis.height(count);
        const float y = std::round(area.at(0, 1 - height).y);
        if (count > 0) fill({{area.min.x, y}, {area.max.x, y + 1}}, colour::control);
        draw_text({count_labels.max.x, y}, count_text(count), colour::dim, {1, 1 - height});
    }
    for (const int level : {0, 64, 128, 192, 255}) {
        const float x = level / 255.0F;
        draw_text(level_labels.at(x, 0), std::to_string(level), colour::dim, {level % 255 == 0 ? x : 0.5F, 0});
    }
    draw_curves(channels, axis, area);
    draw_text(area.at(1, 0) + glm::vec2(-px(5), px(3)), title, title_colour, {1, 0});
    show_level_under_mouse(channels, area);
}

} // namespace

void draw_histograms(App& app) {
    const Session& session = app.session;
    heading("Histograms");
    align_right(button_width("Log") + button_width("Auto-exposure") + button_width("Equalise") +
                2 * ImGui::GetStyle().ItemSpacing.x);
    if (toggle_button("Log", app.log_scale)) app.log_scale ^= true;
    hint("A logarithmic scale for the counts (G)");
    ImGui::SameLine();
    if (toggle_button("Auto-exposure", session.views.tone() == Tone::auto_exposure))
        app.toggle_tone(Tone::auto_exposure);
    hint("Bring the picture's trimmed mean to middle grey, on the GPU (A)");
    ImGui::SameLine();
    if (toggle_button("Equalise", session.views.tone() == Tone::equalised)) app.toggle_tone(Tone::equalised);
    hint("Spread the picture's luma evenly, on the GPU (E)");

    using Counts = std::span<const gfx::Histogram>;
    Area area = remaining_area();
    draw_plot(area.cut_left((area.size().x - px(6)) / 2, px(6)),
              session.has_picture() ? session.views.levels().frame_counts() : Counts(), app.log_scale, "Frame",
              colour::text);
    if (const gfx::Track* track = session.views.selected())
        draw_plot(area, session.views.levels().box_counts(), app.log_scale, "#" + std::to_string(track->id),
                  colour::of_track(track->id));
    else
        draw_plot(area, {}, app.log_scale, "Select a box", colour::dim);
}

} // namespace fn::app
