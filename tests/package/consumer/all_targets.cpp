// Calls into each of the three libraries. Exits with 0 if all answer.
#include <gfx/headless/headless_context.h>
#include <gfx/onnx/onnx.h>
#include <gfx/version.h>

#include <cstdio>

int main() {
    const fn::gfx::HeadlessContext gpu = fn::gfx::headless_create();
    const fn::gfx::Status absent = fn::gfx::onnx_load("absent.onnx").status;
    std::printf("%s%s\n%s\n", gpu.status.message.c_str(), gpu.context.info.renderer.c_str(), absent.message.c_str());
    const bool is_headers_version = fn::gfx::library_version() == fn::gfx::Version{};
    return gpu && is_headers_version && absent.code == fn::gfx::StatusCode::io_error ? 0 : 1;
}
