// Links libfngfx and calls it with no GL context. Exits with 0 if it answers.
#include <fngfx.h>

#include <stdio.h>

int main(void) {
    fngfx_graph graph;
    const fngfx_status absent = fngfx_onnx_load("absent.onnx", NULL, &graph);
    puts(fngfx_message());
    return absent == FNGFX_IO_ERROR && fngfx_api_version() == FNGFX_API_VERSION ? 0 : 1;
}
