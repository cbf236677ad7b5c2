// fngfx info and fngfx cameras: what this machine has.
#include "cli/console.h"
#include "cli/gpu.h"
#include "media/camera.h"
#include "tables/csv.h"

namespace fn::cli {

using tables::csv_line;

void run_info(const CommonArgs& common) {
    const auto devices = gfx::headless_devices();
    const auto gpu = open_gpu(common);
    const gfx::ContextInfo& info = gpu.context.info;
    const gfx::Limits& limits = info.limits;

    std::string table = csv_line({"key", "value"});
    const auto text = [&](const std::string& key, const std::string& value) { table += csv_line({key, value}); };
    const auto number = [&](const char* key, auto value) { text(key, std::to_string(value)); };
    const auto path = [&](const char* key, bool on) { text(key, on ? "on" : "off"); };
    text("renderer", info.renderer);
    text("vendor", info.vendor);
    text("version", info.version);
    text("fngfx_version", FNGFX_VERSION);
    number("max_texture_side", limits.texture_side);
    number("max_storage_block_bytes", limits.storage_block_bytes);
    number("max_storage_blocks", limits.storage_blocks);
    number("max_shared_bytes", limits.shared_bytes);
    number("max_group_invocations", limits.group_invocations);
    number("max_groups_x", limits.group_count[0]);
    path("subgroups", false); // Scripts read this row, but no shader has such a path, whatever the device offers.
    number("subgroup_size", limits.subgroup_size);
    path("persistent_mapping", limits.persistent_mapping);
    path("program_cache", limits.program_binaries);
    path("reset_reports", limits.reports_resets);
    path("half_arithmetic", limits.half_arithmetic);
    number("processors", limits.processors);
    for (std::size_t i = 0; i < devices.size(); ++i)
        text("device_" + std::to_string(i), devices[i] ? *devices[i] : "unusable: " + devices[i].status.message);
    print(table);

    if (limits.software)
        warn(info.renderer + " is a software renderer: everything works, but far more slowly than on a GPU");
}

void run_cameras() {
    const auto cameras = media::camera_list();
    print(csv_line({"device", "name", "mode"}));
    for (const media::Camera& camera : cameras)
        for (const media::CameraMode& mode : camera.modes)
            print(csv_line({camera.device, camera.name, media::camera_mode_text(mode)}));
    if (cameras.empty()) warn("no camera was found");
}

} // namespace fn::cli
