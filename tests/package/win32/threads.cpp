// Contexts outlive the threads that made them. Exits with 0 if each still works, and the ended thread has let go of it.
#include <gfx/gpu_ssbo.h>
#include <gfx/headless/headless_context.h>

#include <cstdio>
#include <thread>

using namespace fn::gfx;

int main() {
    for (int round = 0; round < 4; ++round) {
        HeadlessContext gpu;
        Ssbo ssbo;
        long users = 0;
        std::thread([&] {
            gpu = headless_create();
            ssbo = ssbo_create(sizeof round, &round);
            headless_release_current();
            users = gpu.context.device.use_count();
            context_make_current(gpu.context); // The thread ends with it.
        }).join();

        int value = -1;
        if (gpu.context.device.use_count() != users || !headless_make_current(gpu) ||
            !ssbo_readback(ssbo, 0, sizeof value, &value) || value != round) {
            std::printf("a context did not outlive its thread in round %d %s\n", round, gpu.status.message.c_str());
            return 1;
        }
    }
    std::puts("contexts outlive their threads");
}
