#include "gfx/learned/detail/siamese_model.h"

#include "gfx/learned/detail/siamese.h"
#include "gfx/nn/detail/graph/graph_data.h"

namespace fn::gfx::detail {

namespace {

/// Bounds the loops of decide.comp.
constexpr int k_max_siamese_cells = 64;

class SiameseMaker final : public MethodMaker {
public:
    SiameseMaker(const SiameseLayout& layout, SiameseGraphs graphs) : m_layout(layout), m_graphs(std::move(graphs)) {}

    std::unique_ptr<Method> make(Gpu& gpu, const TrackerDesc& desc, const TrackBlocks& blocks,
                                 const BufferView& overflow) const override {
        return std::make_unique<Siamese>(gpu, desc, blocks, m_layout, m_graphs, overflow);
    }

private:
    SiameseLayout m_layout;
    SiameseGraphs m_graphs;
};

std::string describe_ports(const std::vector<GraphPort>& ports) {
    std::string all;
    for (const GraphPort& port : ports) all += (all.empty() ? "" : " and ") + describe(port.shape);
    return all.empty() ? "nothing" : all;
}

void require_ports(const std::vector<GraphPort>& ports, const std::vector<GraphPort>& wanted, const std::string& what) {
    if (describe_ports(ports) != describe_ports(wanted))
        refuse(StatusCode::unsupported, what, " ", describe_ports(ports), ", not ", describe_ports(wanted));
}

/// Gives its features.
GraphPort checked_backbone(const Graph& graph, int side, const char* name) {
    require_ports(graph.inputs, {{.shape = {1, 3, side, side}}}, text("the backbone for the ", name, " takes"));
    if (graph.outputs.size() != 1 || graph.outputs[0].shape.size() != 4)
        refuse(StatusCode::unsupported, "the backbone gives ", describe_ports(graph.outputs),
               ", not one set of feature maps");
    return graph.outputs[0];
}

} // namespace

TrackerModel make_siamese_model(const SiameseLayout& layout, SiameseGraphs graphs) {
    const std::vector<GraphPort> features = {
        checked_backbone(graphs.template_features, layout.template_side, "template"),
        checked_backbone(graphs.search_features, layout.search_side, "search")};
    require_ports(graphs.head.inputs, features, "the head takes");
    const std::vector<GraphPort>& outputs = graphs.head.outputs;
    const Shape scores = outputs.empty() ? Shape() : outputs[0].shape;
    if (scores.size() != 4 || scores[1] < 1 || scores[1] > 2 || scores[2] < 2)
        refuse(StatusCode::unsupported, "the head gives ", describe_ports(outputs),
               ", not maps of scores and of boxes");
    const std::int64_t cells = scores[2];
    require_ports(outputs, {{.shape = {1, scores[1], cells, cells}}, {.shape = {1, 4, cells, cells}}},
                  "the head gives");
    require_at_most(cells, k_max_siamese_cells, "the side of the head's maps");
    return {.data = std::make_shared<SiameseMaker>(layout, std::move(graphs))};
}

} // namespace fn::gfx::detail
