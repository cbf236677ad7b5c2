#include "cli/pipeline.h"

#include "cli/console.h"
#include "cli/gpu.h"
#include "cli/models.h"
#include "media/gpu_frame.h"
#include "models/overflow.h"

#include <algorithm>
#include <utility>

namespace fn::cli {
namespace {

constexpr int k_least_room = 128;
constexpr int k_default_every = 5;

/// Room for the detections of a frame, and for as many again that have just gone.
int room_for(const tables::DetectionTable& table) {
    int room = k_least_room;
    for (const auto& [frame, detections] : table) room = std::max(room, 2 * static_cast<int>(detections.size()));
    return room;
}

} // namespace

Pipeline::Pipeline(const TrackArgs& args, gfx::Precision precision, const std::vector<gfx::Box>& boxes,
                   Detector* detector, const tables::DetectionTable* table)
    : m_detector(detector), m_table(table), m_every(detector ? args.every.value_or(k_default_every) : args.every),
      m_delay(args.delay) {
    for (const gfx::Box& box : boxes) m_first_tracks.push_back({.box = box});
    const int room = table ? room_for(*table) : detector ? k_least_room : 0;
    const int needed = std::clamp(static_cast<int>(boxes.size()) + room, 1, gfx::k_max_tracks);
    gfx::TrackerDesc desc{
        .method = args.method, .max_tracks = args.max_tracks.value_or(needed), .max_delay = args.delay};
    gfx::TrackerModel model;
    if (desc.method == gfx::TrackerMethod::siamese) {
        m_tracker_models = args.tracker_model.empty() ? models::k_default_tracker_model : args.tracker_model;
        model = load_tracker_model(m_tracker_models, precision);
    }
    desc.model = &model;
    desc.max_missed = args.max_missed.value_or(desc.max_missed);
    desc.rules = args.rules;
    desc.remember = args.remember.value_or(desc.remember);
    if (table) desc.scores = tables::score_range(*table);
    const gfx::ReidModel reid =
        args.reid_model.empty() ? gfx::ReidModel() : load_reid_model(args.reid_model, precision);
    if (reid) {
        desc.reid = &reid;
        m_tracker_models += (m_tracker_models.empty() ? "" : " or ") + args.reid_model;
    }
    m_tracker = created(gfx::gpu_tracker_create(desc));
}

void Pipeline::load(const media::Frame& frame) {
    media::upload_rgb(frame, m_picture, m_planes);
    m_frame = frame.index;
}

void Pipeline::start() {
    m_started_frame = m_frame;
    const std::uint64_t update = require(gfx::gpu_tracker_update(m_tracker, m_picture));
    if (update == 0 && !m_first_tracks.empty())
        require(gfx::gpu_tracker_add(m_tracker, m_picture, m_first_tracks), "--box");
    find_keyframe(update);
    for (; !m_waiting.empty() && m_waiting.front().frame + m_delay <= m_frame; m_waiting.pop_front()) {
        const Keyframe& due = m_waiting.front();
        require(gfx::gpu_tracker_associate(m_tracker, due.update, due.detections),
                "the detections of frame " + std::to_string(due.frame));
    }
}

void Pipeline::find_keyframe(std::uint64_t update) {
    const bool its_turn = m_every && m_frame % *m_every == 0;
    if (m_table && m_table->contains(m_frame))
        m_waiting.push_back({m_frame, update, m_table->at(m_frame)});
    else if (m_table && its_turn) // the detector ran, and found nothing
        m_waiting.push_back({m_frame, update, {}});
    else if (m_detector && its_turn && m_delay == 0)
        require(gfx::gpu_tracker_associate_boxes(m_tracker, update, m_detector->run(m_picture, m_frame)));
    else if (m_detector && its_turn) // later runs will overwrite its boxes before they are due
        m_waiting.push_back({m_frame, update, m_detector->detect(m_picture, m_frame).detections});
}

gfx::TrackerResult Pipeline::finish() {
    gfx::TrackerResult result = require(gfx::gpu_tracker_read(m_tracker));
    if (m_detector) m_detector->check_runs();
    if (result.overflowed && !std::exchange(m_told_overflowed, true))
        warn(models::overflow_warning(m_tracker_models, "by frame " + std::to_string(m_started_frame)));
    return result;
}

} // namespace fn::cli
