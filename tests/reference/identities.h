// TrackerRules::identities in doubles, one track after another. Its formulas are the shaders' own files, compiled as
// C++, so it checks what the kernels do with them: the pairing, the order of events and the bookkeeping.
#pragma once

#include <glm/vec2.hpp>
#include <glm/vec4.hpp>

#include <cstdint>
#include <functional>
#include <map>
#include <span>
#include <string>
#include <vector>

namespace reference {

/// The constants of identities/settings.glsl by name, to read or to change.
std::map<std::string, double*>& identity_constants();

class Identities {
public:
    struct Detection {
        glm::dvec4 box;
        double score;
        int class_id = 0;
        std::span<const float> colours = {}, network = {}; ///< Unit vectors; the second is optional.
        int tag = 0;
    };
    /// What the method found.
    struct Sight {
        glm::dvec4 place; ///< The centre and the sides.
        double score;
    };
    /// For the track whose last detection had `tag` and left it at `anchor`, `frames` frames ago.
    using Method = std::function<Sight(int tag, const glm::dvec4& anchor, int frames)>;
    struct Track {
        std::uint32_t id;
        int class_id;
        bool shown;
        glm::dvec4 box;
    };

    Identities(glm::dvec2 picture, double least_score, double top_score, int remember = 90);
    ~Identities();
    Identities(const Identities&);
    Identities& operator=(const Identities&) = delete;

    /// `turn` is the camera's zoom times the cosine and the sine of its roll.
    void update(glm::dvec2 shift, glm::dvec2 turn, bool cut, const Method& method);
    void associate(std::span<const Detection> detections);
    /// Those that have ids, by rising id.
    [[nodiscard]] std::vector<Track> tracks() const;

private:
    struct Object;
    struct Seen;

    std::vector<int> pair_up(const std::vector<Seen>& detections);
    /// Gives the match's error_surprise, or 0 for a new object.
    double take(Object& object, const Seen& seen) const;

    glm::dvec2 m_picture;
    double m_least, m_top, m_noise = 0;
    int m_remember;
    std::uint32_t m_last_id = 0;
    std::vector<Object> m_objects;
};

} // namespace reference
