// The model of --model, for track and detect.
#pragma once

#include "cli/commands.h"
#include "models/models.h"

#include "gfx/nn/gpu_detector.h"

namespace fn::cli {

class Detector {
public:
    /// Downloads a named model if need be. It will see pictures of `picture_size`.
    Detector(const DetectorArgs& args, glm::ivec2 picture_size, gfx::Precision precision);

    /// Waits for the boxes, best first. Warns, once each, if there are more than it can give and if a half overflowed.
    gfx::DetectorResult detect(const gfx::ImageView& image, std::int64_t frame);

    /// Queues a run, and gives its boxes as they will be on the GPU.
    gfx::BoxBuffer run(const gfx::ImageView& image, std::int64_t frame);
    /// Warns in the same way of the runs that have finished.
    void check_runs();

    /// Its labels are those of --labels, or else the model's own.
    const models::ModelFile& model() const { return m_model; }
    const gfx::GpuDetector& object() const { return m_detector; }

private:
    void check_result(const gfx::DetectorResult& result);

    models::ModelFile m_model;
    gfx::GpuDetector m_detector;
    bool m_told_truncated = false, m_told_overflowed = false;
};

} // namespace fn::cli
