// The CNN at work: the channels of one layer, as tiles.
#include "app/panels/panels.h"

#include <algorithm>

namespace fn::app {
namespace {

constexpr int k_small_page = 8;
constexpr int k_large_page = 32;

void layer_menu(FeatureMaps& features, float width) {
    const std::vector<FeatureMaps::Layer>& layers = features.layers();
    if (!begin_combo("##layer", layers.empty() ? "" : layers[features.choice.layer].name, width)) return;
    for (int i = 0; i < std::ssize(layers); ++i) {
        ImGui::PushID(i);
        if (list_row(shortened(layers[i].name, px(400)), i == features.choice.layer)) {
            features.choice.layer = i;
            features.choice.page = 0;
        }
        if (i == features.choice.layer && ImGui::IsWindowAppearing()) ImGui::SetScrollHereY();
        ImGui::PopID();
    }
    ImGui::EndCombo();
}

void page_buttons(FeatureMaps& features) {
    const FeatureMaps::Atlas& atlas = features.atlas();
    ImGui::BeginDisabled(atlas.first_channel == 0);
    if (ImGui::ArrowButton("earlier", ImGuiDir_Left)) --features.choice.page;
    hint("Earlier channels");
    ImGui::EndDisabled();
    ImGui::SameLine();
    ImGui::BeginDisabled(atlas.first_channel + atlas.count >= atlas.shape.c);
    if (ImGui::ArrowButton("later", ImGuiDir_Right)) ++features.choice.page;
    hint("Later channels");
    ImGui::EndDisabled();
}

/// The columns and rows in which `count` tiles of that shape come out largest.
glm::vec2 best_grid(int count, glm::vec2 shape, glm::vec2 room) {
    glm::vec2 best{1};
    float best_scale = 0;
    for (int columns = 1; columns <= count; ++columns) {
        const glm::vec2 grid(columns, (count + columns - 1) / columns);
        const glm::vec2 scales = room / (grid * shape);
        if (std::min(scales.x, scales.y) <= best_scale) continue;
        best_scale = std::min(scales.x, scales.y);
        best = grid;
    }
    return best;
}

void draw_tiles(const FeatureMaps::Atlas& atlas, const Area& area) {
    const glm::vec2 shape(atlas.shape.w, atlas.shape.h);
    const glm::vec2 atlas_size = gfx::gpu_image_desc(atlas.image).size;
    const glm::vec2 grid = best_grid(atlas.count, shape, area.size());
    const Area all = area.fit(grid * shape);
    const auto place = [](int index, int columns) { return glm::vec2(index % columns, index / columns); };
    for (int i = 0; i < atlas.count; ++i) {
        const glm::vec2 cell = place(i, static_cast<int>(grid.x));
        const glm::vec2 source = place(i, FeatureMaps::k_atlas_columns) * shape;
        const Area tile = Area{glm::round(all.min + all.size() * cell / grid),
                               glm::round(all.min + all.size() * (cell + 1.0F) / grid)}
                              .inset(px(1));
        // Half a texel in, or the filter would reach the neighbouring tile.
        draw_texture(gfx::gpu_image_texture(atlas.image), tile,
                     {(source + 0.5F) / atlas_size, (source + shape - 0.5F) / atlas_size});
        if (tile.hovered())
            tooltip("Channel " + std::to_string(atlas.first_channel + i + 1) + " of " + std::to_string(atlas.shape.c) +
                    ", " + std::to_string(atlas.shape.w) + "×" + std::to_string(atlas.shape.h) +
                    "\nBrighter is a stronger response");
    }
}

} // namespace

void draw_feature_maps(App& app) {
    FeatureMaps& features = app.session.views.features;
    features.choice.page_size = app.features_enlarged ? k_large_page : k_small_page;
    const bool paged = features.atlas().count < features.atlas().shape.c;
    const char* resize = app.features_enlarged ? "Shrink" : "Enlarge";
    const float spacing = ImGui::GetStyle().ItemSpacing.x;
    const float buttons = button_width(resize) + (paged ? 2 * (ImGui::GetFrameHeight() + spacing) : 0);

    heading("CNN");
    ImGui::SameLine();
    layer_menu(features, std::min(ImGui::GetContentRegionAvail().x - buttons - spacing, px(380)));
    align_right(buttons);
    if (paged) {
        page_buttons(features);
        ImGui::SameLine();
    }
    if (ImGui::Button(resize)) app.features_enlarged ^= true;
    hint("Change places with the picture (N)");

    if (app.session.has_picture() && features.atlas().count > 0)
        draw_tiles(features.atlas(), remaining_area());
    else
        draw_placeholder(remaining_area(), "Feature maps of the chosen layer");
}

} // namespace fn::app
