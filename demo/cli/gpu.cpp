#include "cli/gpu.h"

#include "cli/console.h"
#include "media/gpu_frame.h"
#include "models/models.h"

#include <stdexcept>

namespace fn::cli {

void require(const gfx::Status& status, const std::string& subject) {
    if (status) return;
    // A message opens with the library's call, which means nothing to a user of the command.
    const std::size_t call_end = status.message.find(": ");
    const std::string cause = call_end == std::string::npos ? status.message : status.message.substr(call_end + 2);
    throw std::runtime_error(subject.empty() ? cause : subject + ": " + cause);
}

gfx::HeadlessContext open_gpu(const CommonArgs& common) {
    return created(gfx::headless_create(
        {.device = common.device, .context = {.program_cache_dir = models::cache_folder("programs")}}));
}

void upload(const media::Frame& frame, gfx::GpuImage& image) {
    if (!frame.damage.empty()) warn(frame.damage);
    gfx::GpuImage stored;
    media::upload_rgb(frame, image, stored);
}

} // namespace fn::cli
