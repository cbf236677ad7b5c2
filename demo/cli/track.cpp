// fngfx track: its files, its loop over the frames and its warnings. Decoding, the GPU and encoding all overlap.
#include "cli/console.h"
#include "cli/frames.h"
#include "cli/gpu.h"
#include "cli/pipeline.h"
#include "media/gpu_frame.h"
#include "media/outputs.h"
#include "media/reader.h"
#include "media/recording.h"
#include "media/scene.h"
#include "media/shown_tracks.h"
#include "media/writer.h"
#include "tables/labels.h"
#include "tables/rows.h"

#include <algorithm>
#include <numeric>

namespace fn::cli {
namespace {

void check_outputs(const TrackArgs& args) {
    if (!args.out.empty()) media::require_video_name(args.out);
    const std::vector inputs{args.video, args.detections, args.detector.model, args.detector.labels, args.reid_model};
    for (const std::string& output : {args.out, args.screenshot})
        if (!output.empty()) media::check_output(output, inputs);
}

/// The rows of --detections that pass --threshold and --classes. A frame that loses all its rows stays a keyframe.
tables::DetectionTable read_detections(const TrackArgs& args, const std::vector<std::string>& labels) {
    const DetectorArgs& wanted = args.detector;
    const auto classes = wanted.classes ? tables::classes_parse(*wanted.classes, labels, 0) : std::vector<int>();
    tables::DetectionTable table = tables::detections_read(args.detections, args.detections_format);
    std::size_t dropped = 0, kept = 0;
    for (auto& [frame, detections] : table) {
        dropped += std::erase_if(detections, [&](const gfx::Detection& row) {
            return (wanted.threshold && row.score < *wanted.threshold) ||
                   (wanted.classes && std::ranges::count(classes, row.class_id) == 0);
        });
        kept += detections.size();
    }
    if (table.empty()) warn(args.detections + ": the file has no detections");
    if (dropped > 0 && kept == 0) warn(args.detections + ": no row passes --threshold and --classes");
    return table;
}

/// The rows that begin no track under `identities`. The half is k_weak of vision/identities/settings.glsl.
int count_weak(const tables::DetectionTable& table) {
    const gfx::ScoreRange range = tables::score_range(table);
    int weak = 0;
    for (const auto& [frame, detections] : table)
        for (const gfx::Detection& row : detections) weak += row.score < std::midpoint(range.least, range.top);
    return weak;
}

/// Where the rows and the options do not seem to be meant for each other.
void remark_on_detections(const TrackArgs& args, const tables::DetectionTable& table, int labels) {
    int last_class = 0;
    for (const auto& [frame, detections] : table)
        for (const gfx::Detection& row : detections) last_class = std::max(last_class, row.class_id);
    if (labels > 0 && last_class >= labels)
        warn(args.detections + " has class " + std::to_string(last_class) + ", but " + args.detector.labels +
             " names only classes 0 to " + std::to_string(labels - 1));

    if (args.every && !table.empty() &&
        std::ranges::none_of(table, [&](const auto& rows) { return rows.first % *args.every == 0; }))
        warn(args.detections + ": no row is on a frame of --every " + std::to_string(*args.every) +
             ", which counts from 0, so each of those is a keyframe that found nothing");

    if (!args.detector.threshold || args.rules != gfx::TrackerRules::identities) return;
    if (const int weak = count_weak(table); weak > 0)
        note(args.detections + ": rows in the lower half of the scores' range (" + std::to_string(weak) +
             " that pass --threshold) only continue a track; with --rules overlap they begin one too");
}

/// All that a run gives: rows, a video and a picture.
class TrackOutputs {
public:
    TrackOutputs(const TrackArgs& args, const media::SourceInfo& source, const models::ModelFile& names)
        : m_args(args), m_names(names) {
        if (!args.out.empty()) m_recording.emplace(args.out, source);
        print(tables::track_header(args.format));
    }

    void add(const media::Frame& frame, const gfx::TrackerResult& result) {
        if (m_recording && m_recording->failed()) m_recording->finish(); // which throws the cause
        if (m_recording) m_recording->write(frame, annotations(result));
        print(tables::track_rows(frame.index, frame.time_ms, result.tracks, m_args.format));
    }

    void finish(media::Frame& last, const gfx::TrackerResult& result) {
        if (m_recording) m_recording->finish();
        if (m_args.screenshot.empty()) return;
        media::ToneMapper().apply(last);
        media::convert_to_rgba(last);
        media::annotate(last, annotations(result));
        media::write_png(m_args.screenshot, last);
    }

private:
    std::vector<media::Annotation> annotations(const gfx::TrackerResult& result) const {
        return media::track_annotations(media::shown_tracks(result, m_args.rules).labelled(), [&](int class_id) {
            return m_names.path.empty() && m_names.labels.empty() ? "" : m_names.label(class_id);
        });
    }

    const TrackArgs& m_args;
    const models::ModelFile& m_names;
    std::optional<media::Recording> m_recording;
};

} // namespace

void run_track(const CommonArgs& common, const TrackArgs& args) {
    check_outputs(args);
    tables::DetectionTable table;
    models::ModelFile names; // of the classes
    if (!args.detections.empty()) {
        if (!args.detector.labels.empty()) names.labels = tables::labels_read(args.detector.labels, 0);
        table = read_detections(args, names.labels);
        remark_on_detections(args, table, static_cast<int>(names.labels.size()));
    }
    media::Reader reader(args.video.empty() ? media::open_scene()
                                            : media::open_file(args.video, {.keep_planes = true}));
    const media::SourceInfo& source = reader.info();

    const auto gpu = open_gpu(common);
    std::unique_ptr<Detector> detector;
    if (!args.detector.model.empty())
        detector = std::make_unique<Detector>(args.detector, glm::ivec2(source.width, source.height), common.precision);
    if (detector) names = detector->model();
    const bool nothing_given = args.boxes.empty() && !detector && args.detections.empty();
    if (nothing_given && source.start_boxes.empty()) warn("nothing to track: give --box, --model or --detections");
    Pipeline pipeline(args, common.precision, nothing_given ? source.start_boxes : args.boxes, detector.get(),
                      args.detections.empty() ? nullptr : &table);

    const std::int64_t limit = args.frames.value_or(INT64_MAX);
    std::optional<TrackOutputs> outputs;
    DamageWarnings damage;
    media::Frame frame, next;
    gfx::TrackerResult result;
    defer_stop_signals();
    bool loaded = false;
    for (ProgressBar bar("tracking", "frames"); (loaded || await_frame(reader, next)) && next.index < limit;) {
        if (!loaded) pipeline.load(next);
        std::swap(frame, next);
        pipeline.start();
        loaded = reader.poll(next);
        if (loaded) pipeline.load(next);
        result = pipeline.finish();

        if (!outputs) outputs.emplace(args, source, names); // only now is all the input known to be good
        damage.note(frame.damage);
        outputs->add(frame, result);
        bar.update(frame.index + 1, std::min(source.frame_count, limit));
        stop_if_signalled();
        if (frame.index + 1 == limit) break;
    }
    if (!outputs) throw std::runtime_error(reader.damage());
    outputs->finish(frame, result);

    if (const std::int64_t frames = frame.index + 1; frames < limit) {
        damage.note(next.index >= limit ? next.damage : reader.damage());
        if (const auto unused = table.lower_bound(frames); next.index < limit && unused != table.end())
            warn(args.detections + ": the rows of frame " + std::to_string(unused->first) +
                 " and later were not used; the video has " + std::to_string(frames) + " frames");
    }
    if (result.unplaced > 0)
        warn(std::to_string(result.unplaced) + (result.unplaced == 1 ? " detection" : " detections") +
             " got no track: too small, outside the picture or past --max-tracks");
}

} // namespace fn::cli
