#include "c/detail/network.h"

#include "c/detail/views.h"

namespace fn::gfx::c {

namespace {

fngfx_network_desc network_defaults() {
    return {.frames_in_flight = NetworkDesc{}.frames_in_flight};
}

fngfx_input_desc input_defaults() {
    return {.scale = {1, 1, 1, 1}};
}

fngfx_port make_port(const GraphPort& port, TensorShape shape, const BufferView& buffer) {
    return {.shape = {shape.n, shape.c, shape.h, shape.w}, .buffer = to_c(buffer), .name = port.name.c_str()};
}

} // namespace

NetworkHolder::NetworkHolder(Network made, const Graph& graph)
    : Holder(std::move(made)), input_ports(graph.inputs), output_ports(graph.outputs) {
    for (const TensorShape shape : network_info(value).input_shapes) inputs.push_back(pass_on(tensor_create(shape)));
}

fngfx_result NetworkHolder::fetch(bool wait) {
    fngfx_result result = last.keep(wait ? network_read(value) : network_poll(value));
    result.count = last->outputs.size();
    result.overflowed = last->overflowed;
    return result;
}

ImageFilter filter_from_c(std::int32_t filter) {
    return choose(filter, "filter", {ImageFilter::bilinear, ImageFilter::area});
}

ChannelOrder order_from_c(std::int32_t order) {
    return choose(order, "order", {ChannelOrder::rgb, ChannelOrder::bgr});
}

TensorFromImageDesc read_input_desc(const fngfx_input_desc* desc, const char* name) {
    const fngfx_input_desc in = read_or(desc, name, input_defaults());
    return {.crop = from_c(in.crop),
            .fit = choose(in.fit, "fit", {ImageFit::stretch, ImageFit::letterbox_top_left, ImageFit::letterbox_centre}),
            .filter = filter_from_c(in.filter),
            .order = order_from_c(in.order),
            .mean = std::to_array(in.mean),
            .scale = std::to_array(in.scale),
            .pad = in.pad,
            .item = in.item};
}

} // namespace fn::gfx::c

using namespace fn::gfx;
using namespace fn::gfx::c;

fngfx_status fngfx_network_defaults(fngfx_network_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, network_defaults);
}

fngfx_status fngfx_input_defaults(fngfx_input_desc* desc, uint32_t size) {
    return write_defaults(__func__, desc, size, input_defaults);
}

fngfx_status fngfx_network_create(fngfx_graph graph, const fngfx_network_desc* desc, fngfx_network* network) {
    return create<NetworkHolder>(__func__, network, [&] {
        const auto model = find<Holder<Graph>>(graph);
        const fngfx_network_desc in = read_or(desc, "desc", network_defaults());
        const NetworkDesc out{.frames_in_flight = in.frames_in_flight,
                              .max_items = in.max_items,
                              .precision = precision_from_c(in.precision)};
        return NetworkHolder(load(in.loading, [&] { return network_create(model->value, out); }), model->value);
    });
}

fngfx_status fngfx_network_ports(fngfx_network network, uint32_t* inputs, uint32_t* outputs) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) {
        require(inputs != nullptr && outputs != nullptr, "inputs or outputs is null");
        *inputs = self.input_ports.size();
        *outputs = self.output_ports.size();
    });
}

fngfx_status fngfx_network_input(fngfx_network network, uint32_t input, fngfx_port* port) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) {
        const Tensor& tensor = self.input(input);
        write_struct(port, "port", make_port(self.input_ports[input], tensor_shape(tensor), tensor_buffer(tensor)));
    });
}

fngfx_status fngfx_network_output(fngfx_network network, uint32_t output, fngfx_port* port) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) {
        const GraphPort& named = element(self.output_ports, output, "output");
        const NetworkInfo& info = network_info(self.value);
        write_struct(port, "port", make_port(named, info.output_shapes[output], info.outputs[output]));
    });
}

fngfx_status fngfx_network_set_picture(fngfx_network network, uint32_t input, const fngfx_picture* picture,
                                       const fngfx_input_desc* desc, fngfx_rect* filled) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) {
        const Rect rect =
            *pass_on(tensor_from_image(self.input(input), read_picture(picture), read_input_desc(desc, "desc")));
        if (filled != nullptr) *filled = {rect.x, rect.y, rect.w, rect.h};
    });
}

fngfx_status fngfx_network_set_values(fngfx_network network, uint32_t input, const float* values, uint32_t count) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) {
        pass_on(tensor_upload(self.input(input), given_array(values, count, "values")));
    });
}

fngfx_status fngfx_network_set_from_output(fngfx_network network, uint32_t input, fngfx_network source,
                                           uint32_t output) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) {
        pass_on(
            network_output_to_tensor(find<NetworkHolder>(source)->value, static_cast<int>(output), self.input(input)));
    });
}

fngfx_status fngfx_network_set_zeros(fngfx_network network, uint32_t input) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) { pass_on(tensor_clear(self.input(input))); });
}

fngfx_status fngfx_network_run(fngfx_network network, const fngfx_buffer* items) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) {
        pass_on(items != nullptr ? network_run_items(self.value, self.inputs, from_c(*items))
                                 : network_run(self.value, self.inputs));
    });
}

fngfx_status fngfx_network_request(fngfx_network network, uint64_t frame) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) { pass_on(network_request(self.value, frame)); });
}

fngfx_status fngfx_get_output(fngfx_network network, uint32_t output, float* values, uint32_t capacity) {
    return with<NetworkHolder>(__func__, network, [&](auto& self) {
        write_values(values, capacity, "values", element(self.last->outputs, output, "output"));
    });
}
