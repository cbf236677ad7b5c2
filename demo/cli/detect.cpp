// fngfx detect: the objects in one picture.
#include "cli/console.h"
#include "cli/detector.h"
#include "cli/gpu.h"
#include "media/outputs.h"
#include "media/source.h"
#include "media/writer.h"
#include "tables/csv.h"
#include "tables/rows.h"

#include <filesystem>

namespace fn::cli {
namespace {

/// Writes a picture of the frame's size for each of the last run's masks, and gives their paths.
std::vector<std::string> write_masks(const DetectArgs& args, const Detector& detector, glm::ivec2 size, int count) {
    std::error_code error;
    std::filesystem::create_directories(args.masks, error);
    if (error) throw std::runtime_error(args.masks + ": " + error.message());
    std::vector<std::string> paths;
    for (int i = 0; i < count; ++i) {
        paths.push_back((std::filesystem::path(args.masks) / ("mask_" + std::to_string(i) + ".png")).string());
        media::check_output(paths.back(), {args.file, args.detector.model, args.detector.labels});
    }
    const gfx::GpuImage image = created(gfx::gpu_image_create({.size = size}));
    media::Frame mask{.width = size.x, .height = size.y};
    mask.rgba.resize(std::size_t{4} * size.x * size.y);
    for (int i = 0; i < count; ++i) {
        require(gfx::gpu_detector_draw_masks(detector.object(), image, {.first = i, .count = 1}));
        require(gfx::gpu_image_readback(image, std::as_writable_bytes(std::span(mask.rgba))));
        media::write_png(paths[i], mask);
    }
    return paths;
}

} // namespace

void run_detect(const CommonArgs& common, const DetectArgs& args) {
    const media::Frame frame = media::read_picture(args.file, args.frame);
    const glm::ivec2 size(frame.width, frame.height);
    const auto gpu = open_gpu(common);
    gfx::GpuImage image;
    upload(frame, image);
    Detector detector(args.detector, size, common.precision);
    const gfx::DetectorInfo info = gfx::gpu_detector_info(detector.object());
    const auto refuse_unless = [&](bool possible, const std::string& cause) {
        if (!possible) throw std::runtime_error(args.detector.model + ": " + cause);
    };
    refuse_unless(!args.names || !detector.model().labels.empty(), "the classes have no names; give --labels");
    refuse_unless(!args.points || info.points > 0, "the model gives no points");
    refuse_unless(args.masks.empty() || info.masks, "the model gives no masks");

    const gfx::DetectorResult result = detector.detect(image, args.frame);
    const int count = static_cast<int>(result.detections.size()), points = args.points ? info.points : 0;
    const auto masks = args.masks.empty() ? std::vector<std::string>() : write_masks(args, detector, size, count);

    std::string table = args.names ? "x,y,w,h,score,class,name" : "x,y,w,h,score,class";
    for (int p = 0; p < points; ++p)
        for (const char* name : {",x", ",y", ",score"}) table += name + std::to_string(p);
    table += args.masks.empty() ? "\n" : ",mask\n";
    for (int i = 0; i < count; ++i) {
        const gfx::Detection& found = result.detections[i];
        std::vector<std::string> fields{std::to_string(found.class_id)};
        if (args.names) fields.push_back(detector.model().label(found.class_id));
        for (int p = 0; p < points; ++p) {
            const glm::vec4 point = result.points[i * points + p];
            fields.insert(fields.end(),
                          {tables::fixed(point.x, 2), tables::fixed(point.y, 2), tables::fixed(point.z, 4)});
        }
        if (!masks.empty()) fields.push_back(masks[i]);
        table += tables::scored_box_fields(found.box, found.score) + "," + tables::csv_line(fields);
    }
    print(table);
}

} // namespace fn::cli
