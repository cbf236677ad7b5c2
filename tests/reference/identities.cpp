#include "reference/identities.h"

#include <glm/glm.hpp>

#include <algorithm>
#include <numeric>
#include <utility>

namespace reference {

std::map<std::string, double*>& identity_constants() {
    static std::map<std::string, double*> constants;
    return constants;
}

namespace glsl {

using glm::abs, glm::clamp, glm::exp, glm::length, glm::log, glm::max, glm::min, glm::mix, glm::sqrt, glm::uint;
using vec2 = glm::dvec2;
using vec3 = glm::dvec3;
using vec4 = glm::dvec4;

// NOLINTBEGIN: the shaders' text, with its floats as doubles.
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wpragmas"
#pragma GCC diagnostic ignored "-Wkeyword-macro"
#define float double
#define TUNED(name, value) double name = (identity_constants()[#name] = &name, value)
#include "vision/identities/gain.glsl"
#undef TUNED
#undef float
#pragma GCC diagnostic pop
// NOLINTEND

} // namespace glsl

struct Identities::Object {
    glsl::Life life = glsl::new_life(0, -1);
    glsl::Estimate estimate{};
    std::vector<float> colours, network;
    glm::dvec4 anchor{};
    int tag = 0;
    double overlap = 0; ///< Its greatest with a detection of this keyframe that is not weak.
};

struct Identities::Seen {
    Detection given;
    glsl::Clue clue;
};

namespace {

constexpr double k_lost_below = 0.3; // TrackerDesc's.

double product(std::span<const float> a, std::span<const float> b) {
    return a.size() == b.size() ? std::transform_reduce(a.begin(), a.end(), b.begin(), 0.0) : 0;
}

void learn(std::vector<float>& look, std::span<const float> seen, double rate) {
    look.resize(std::max(look.size(), seen.size()));
    for (std::size_t i = 0; i < seen.size(); ++i) look[i] += static_cast<float>(rate * (seen[i] - look[i]));
    const double norm = std::sqrt(std::max(product(look, look), 1e-20));
    for (float& value : look) value = static_cast<float>(value / norm);
}

} // namespace

Identities::Identities(glm::dvec2 picture, double least_score, double top_score, int remember)
    : m_picture(picture), m_least(least_score), m_top(top_score), m_remember(remember) {}

Identities::Identities(const Identities&) = default;
Identities::~Identities() = default;

void Identities::update(glm::dvec2 shift, glm::dvec2 turn, bool cut, const Method& method) {
    std::map<const Object*, glm::dvec4> followed;
    for (const Object& object : m_objects)
        if (is_followed(object.life, object.estimate)) followed[&object] = fused(object.estimate).place;
    for (Object& object : m_objects) {
        glsl::Estimate& e = object.estimate;
        e = advanced(e, shift, turn, m_picture);
        Sight sight{{}, 0};
        if (followed.contains(&object)) sight = method(object.tag, object.anchor, static_cast<int>(e.since));
        if (sight.score >= k_lost_below) {
            const glm::dvec4 own = followed[&object];
            double covered = 0;
            for (const auto& [other, place] : followed)
                if (other != &object) covered = std::max(covered, glsl::common_area(own, place));
            e = sighted(e, sight.place, sight.score, covered / (own.z * own.w));
        } else {
            e = unsighted(e, sight.score);
        }
        object.life.hidden_for = is_shown(object.life, e, fused(e).place, m_picture) ? 0 : object.life.hidden_for + 1;
    }
    std::erase_if(m_objects,
                  [&](const Object& each) { return cut || std::cmp_greater(each.life.hidden_for, m_remember); });
}

/// Gives the object of each detection, or -1: pairs are taken from the best gain down.
std::vector<int> Identities::pair_up(const std::vector<Seen>& detections) {
    std::vector<std::tuple<double, int, int>> pairs;
    for (int o = 0; o < std::ssize(m_objects); ++o) {
        Object& object = m_objects[o];
        const glsl::Accounts accounts = accounts_of(object.life, object.estimate, m_picture);
        const double best_look = glsl::look_gain(1, object.network.empty() ? 0 : 1);
        object.overlap = 0;
        for (int d = 0; d < std::ssize(detections); ++d) {
            const auto& [given, clue] = detections[d];
            if (clue.confidence >= glsl::k_weak)
                object.overlap = std::max(object.overlap, glsl::overlap_of(accounts.followed.place, clue.place));
            double gain = course_gain(object.life, accounts, clue);
            if (gain + best_look <= 0) continue;
            gain += glsl::look_share(clue) *
                    glsl::look_gain(product(object.colours, given.colours), product(object.network, given.network));
            if (gain > 0) pairs.emplace_back(-priority(object.life, gain), o, d);
        }
    }
    std::ranges::sort(pairs);
    std::vector<int> owners(detections.size(), -1);
    for (Object& object : m_objects) object.life.detection = -1;
    for (const auto& [loss, o, d] : pairs) {
        if (owners[d] >= 0 || m_objects[o].life.detection >= 0) continue;
        owners[d] = o;
        m_objects[o].life.detection = d;
    }
    return owners;
}

double Identities::take(Object& object, const Seen& seen) const {
    const auto& [given, clue] = seen;
    const bool first = object.life.detections == 0;
    const glsl::Estimate expected = first ? glsl::first_estimate(clue.place, clue.error)
                                          : best_account(accounts_of(object.life, object.estimate, m_picture), clue);
    object.estimate = first ? expected : detected(expected, clue.place, clue.error);
    object.life = after_detection(object.life, clue);
    learn(object.colours, given.colours, first ? 1 : object.life.look_rate);
    learn(object.network, given.network, first ? 1 : object.life.look_rate);
    object.anchor = object.estimate.place;
    object.tag = given.tag;
    return first ? 0 : error_surprise(expected, clue.place, clue.error);
}

void Identities::associate(std::span<const Detection> detections) {
    const auto overlap = [&](std::size_t a, std::size_t b) {
        return glsl::overlap_of(glsl::place_of(detections[a].box), glsl::place_of(detections[b].box));
    };
    std::vector<Seen> seen;
    for (std::size_t d = 0; d < detections.size(); ++d) {
        const Detection& given = detections[d];
        double shadow = 0;
        for (std::size_t other = 0; other < detections.size(); ++other)
            if (std::pair(detections[other].score, d) > std::pair(given.score, other))
                shadow = std::max(shadow, overlap(d, other));
        const double confidence = glsl::confidence_of(given.score, m_least, m_top);
        seen.push_back({given, glsl::clue_of(given.box, given.class_id, given.score, confidence, shadow, m_noise)});
    }
    const std::vector<int> owners = pair_up(seen);
    for (Object& object : m_objects)
        if (object.life.detection < 0) object.life = after_miss(object.life, object.overlap);
    double surprises = 0, matches = 0;
    for (std::size_t d = 0; d < seen.size(); ++d) {
        bool begins = owners[d] < 0 && can_begin(seen[d].clue);
        for (std::size_t other = 0; begins && other < seen.size(); ++other)
            begins = owners[other] < 0 || overlap(d, other) <= glsl::k_twin;
        if (owners[d] < 0 && !begins) continue;
        Object& object = begins ? m_objects.emplace_back() : m_objects[owners[d]];
        surprises += take(object, seen[d]);
        matches += begins ? 0 : 1;
        if (object.life.id == 0 && is_proven(object.life)) object.life.id = ++m_last_id;
    }
    m_noise = glsl::learned_noise(m_noise, surprises, matches);
    std::erase_if(m_objects, [](const Object& each) { return each.life.id == 0 && each.life.missed > 0; });
}

std::vector<Identities::Track> Identities::tracks() const {
    std::vector<Track> tracks;
    for (const Object& object : m_objects) {
        const glm::dvec4 place = fused(object.estimate).place;
        const bool shown = is_shown(object.life, object.estimate, place, m_picture);
        if (object.life.id != 0) tracks.push_back({object.life.id, object.life.class_id, shown, glsl::box_of(place)});
    }
    std::ranges::sort(tracks, {}, &Track::id);
    return tracks;
}

} // namespace reference
