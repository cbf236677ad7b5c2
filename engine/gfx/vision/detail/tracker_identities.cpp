#include "gfx/vision/detail/tracker_identities.h"

#include <bit>
#include <limits>

namespace fn::gfx::detail {

namespace {

// As in the shaders of vision/identities.
constexpr std::size_t k_estimate_bytes = 128, k_life_bytes = 48, k_colour_quads = 64;
constexpr std::size_t k_choices_bytes = (k_max_tracks + 2) * sizeof(std::uint32_t);
constexpr int k_sightings_offset = 16, k_sighting_bytes = 32;

int network_quads(const TrackerDesc& desc) {
    return desc.reid != nullptr ? desc.reid->data->quads() : 0;
}

/// As in keyframe.glsl.
std::int32_t ordered_bits(float value) {
    const auto bits = std::bit_cast<std::int32_t>(value);
    return bits < 0 ? bits ^ INT32_MAX : bits;
}

Buffer first_keyframe(Gpu& gpu, const TrackerDesc& desc) {
    const ScoreRange range = desc.scores.value_or(ScoreRange{0, std::numeric_limits<float>::lowest()});
    const glm::ivec4 header(0, ordered_bits(range.least), ordered_bits(range.top), 0);
    Buffer buffer = gpu.buffer(k_sightings_offset + std::size_t{k_max_tracks} * k_sighting_bytes +
                               round_up(desc.max_tracks * k_choices_bytes, sizeof(glm::vec4)));
    gpu.upload(buffer.part(0, sizeof(header)), &header);
    return buffer;
}

constexpr int k_most_lanes = 384;

/// For slots.glsl. Intel's GPUs have a quarter of the registers for each invocation of a group of 1,024, and the
/// estimates do not fit. So past k_most_lanes slots or detections, an invocation takes several in turn.
Defines slot_shares(int count) {
    constexpr int k_turns = 4;
    if (count <= k_most_lanes) return {{"LANES", k_most_lanes}, {"TURNS", 1}};
    return {{"LANES", k_max_tracks / k_turns}, {"TURNS", k_turns}};
}

std::vector<KernelSource> identity_kernels(const TrackerDesc& desc) {
    const Define least{"MIN_SIZE", k_min_track_size}, most{"MAX_SIZE", k_max_track_size};
    const Define looks{"NETWORK_QUADS", network_quads(desc)};
    const Defines shares = slot_shares(desc.max_tracks);
    return {{"vision/identities/edit.comp", shares},   {"vision/identities/describe.comp", {least, most, looks}},
            {"vision/identities/rank.comp", {looks}},  {"vision/identities/assign.comp", shares},
            {"vision/identities/learn.comp", {looks}}, {"vision/identities/carry.comp", {least, most}},
            {"vision/identities/report.comp", shares}};
}

} // namespace

IdentityRules::IdentityRules(Gpu& gpu, const TrackerParts& parts)
    : m_parts(parts), m_camera(gpu, parts.frames.spare()),
      m_followers(gpu.buffer(ResultLayout(parts.desc.max_tracks).tracks_bytes)),
      m_estimates(gpu.buffer(k_estimate_bytes * parts.desc.max_tracks * parts.frames.spare())),
      m_lives(gpu.buffer(k_life_bytes * parts.desc.max_tracks)),
      m_looks(gpu.buffer(sizeof(glm::vec4) * (k_colour_quads + network_quads(parts.desc)) *
                         (parts.desc.max_tracks + k_max_tracks))),
      m_keyframe(first_keyframe(gpu, parts.desc)) {
    if (parts.desc.reid != nullptr) m_describer = parts.desc.reid->data->make(gpu, parts.desc, parts.overflow());
    const std::vector<KernelSource> sources = identity_kernels(parts.desc);
    gpu.compile_together(sources);
    for (const KernelSource& source : sources) m_kernels.push_back(gpu.kernel(source.file, source.defines));
}

void IdentityRules::use_editor(Gpu& gpu, const BufferView& requests) {
    // Before the first update, this is the row that it reads as the frame before.
    const std::uint64_t last = m_parts.updates + m_parts.frames.spare() - 1;
    use_publisher(gpu, Step::edit, m_parts.updates - 1, last);
    gpu.bind(7, requests);
}

void IdentityRules::associate(Gpu& gpu, std::uint64_t frame, const BoxSource& detections, int fresh) {
    const int place = m_parts.frames.place_of(frame);
    describe(gpu, place, detections);
    gpu.barrier();

    use(gpu, Step::rank);
    use_on_keyframe(gpu, place);
    gpu.bind(5, m_looks);
    gpu.uniform(2, place);
    gpu.dispatch(m_parts.desc.max_tracks);
    gpu.barrier();

    if (detections.count() > k_most_lanes)
        m_kernels[static_cast<int>(Step::assign)] =
            gpu.kernel("vision/identities/assign.comp", slot_shares(detections.count()));
    use_publisher(gpu, Step::assign, frame, m_parts.updates - 1);
    use_on_keyframe(gpu, place);
    gpu.uniform(2, place);
    gpu.dispatch(1);
    if (fresh == 0) return;
    gpu.barrier_images(); // The method's start, which needs the same one, then runs beside this.

    use(gpu, Step::learn);
    gpu.bind(1, m_parts.fresh);
    gpu.bind(5, m_looks);
    gpu.dispatch(fresh);
}

void IdentityRules::begin_step(Gpu& gpu, const TrackerStep& step) {
    if (!step.all_tracks || !m_camera.measure(gpu, m_parts.frames, step.frame, step.count)) {
        use(gpu, Step::carry);
        gpu.bind(7, m_camera.motions());
        gpu.uniform(1, glm::ivec2(m_parts.frames.place_of(step.frame), step.count));
        gpu.dispatch(1);
    }
    gpu.barrier();
}

void IdentityRules::end_step(Gpu& gpu, const TrackerStep& step) {
    const Frames& frames = m_parts.frames;
    use_publisher(gpu, Step::report, step.frame, step.all_tracks ? step.frame : m_parts.updates - 1);
    gpu.bind(7, m_camera.motions());
    gpu.uniform(0, step.all_tracks ? 1 : 0);
    gpu.uniform(2, glm::ivec2(frames.place_of(step.frame + frames.spare() - 1), frames.place_of(step.frame)));
    gpu.uniform(5, static_cast<unsigned>(m_parts.desc.remember));
    gpu.uniform(6, m_parts.desc.lost_below);
    gpu.dispatch(1);
}

void IdentityRules::use(Gpu& gpu, Step step) const {
    gpu.use(m_kernels[static_cast<int>(step)]);
    gpu.bind(0, m_followers);
    gpu.bind(3, m_estimates);
    gpu.bind(4, m_lives);
}

/// For publish.glsl.
void IdentityRules::use_publisher(Gpu& gpu, Step step, std::uint64_t frame, std::uint64_t last_frame) const {
    use(gpu, step);
    gpu.bind(1, m_parts.live);
    gpu.bind(2, m_parts.courses);
    gpu.bind(5, m_parts.fresh);
    gpu.bind(6, m_parts.results);
    gpu.uniform(1, static_cast<unsigned>(frame));
    gpu.uniform(3, m_parts.frames.place_of(last_frame));
    gpu.uniform(4, glm::vec2(m_parts.frames.size()));
}

/// For keyframe.glsl.
void IdentityRules::use_on_keyframe(Gpu& gpu, int place) const {
    gpu.bind(7, m_keyframe);
    gpu.uniform(5, glm::vec4(m_parts.frames.size_at(place), m_parts.frames.scale(place)));
}

void IdentityRules::describe(Gpu& gpu, int place, const BoxSource& detections) {
    use(gpu, Step::describe);
    use_on_keyframe(gpu, place);
    m_parts.frames.bind(gpu, place);
    detections.bind(gpu, 4, 6);
    gpu.bind(5, m_looks);
    gpu.uniform(0, m_parts.desc.scores ? 0 : 1);
    gpu.dispatch(std::max(detections.count(), 1)); // The first group also says how many there are.
    if (!m_describer || detections.count() == 0) return;

    gpu.barrier();
    const BoxBuffer sightings{.buffer = m_keyframe,
                              .count = detections.count(),
                              .stride = k_sighting_bytes,
                              .offset = k_sightings_offset,
                              .score_offset = k_sightings_offset + 16,
                              .state_offset = k_sightings_offset + 24};
    m_describer->describe(gpu, {m_parts.frames.pyramid_at(place).id()}, sightings, m_looks);
}

std::unique_ptr<Rules> make_identity_rules(Gpu& gpu, const TrackerParts& parts) {
    return std::make_unique<IdentityRules>(gpu, parts);
}

} // namespace fn::gfx::detail
