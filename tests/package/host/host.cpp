// host PLUGIN: writes a model with its own ONNX, and has the plugin read it. Exits with 0 if both work.
#include <dlfcn.h>
#include <onnx/onnx_pb.h>

#include <cstdio>
#include <cstdlib>

// A protozero of the host's own, which does not fit the plugin's.
namespace protozero {
struct pbf_reader {
    bool next();
};
bool pbf_reader::next() {
    std::abort();
}
} // namespace protozero

int main(int argc, char** argv) {
    onnx::ModelProto model;
    model.add_opset_import()->set_version(13);
    onnx::GraphProto& graph = *model.mutable_graph();
    graph.add_input()->set_name("x");
    auto& type = *graph.mutable_input(0)->mutable_type()->mutable_tensor_type();
    type.set_elem_type(onnx::TensorProto::FLOAT);
    type.mutable_shape()->add_dim()->set_dim_value(37);
    graph.add_output()->set_name("y");
    onnx::NodeProto& node = *graph.add_node();
    node.set_op_type("Relu");
    node.add_input("x");
    node.add_output("y");
    const std::string bytes = model.SerializeAsString();

    void* plugin = argc == 2 ? dlopen(argv[1], RTLD_NOW | RTLD_GLOBAL) : nullptr;
    if (plugin == nullptr) {
        std::fprintf(stderr, "cannot load the plugin: %s\n", argc == 2 ? dlerror() : "none was named");
        return 1;
    }
    const auto output_length = reinterpret_cast<long (*)(const char*, std::size_t)>(dlsym(plugin, "output_length"));
    const bool read = output_length(bytes.data(), bytes.size()) == 37 && output_length(bytes.data(), 9) == -1;
    dlclose(plugin);
    return read && model.ParseFromString(bytes) && model.graph().node(0).op_type() == "Relu" ? 0 : 1;
}
