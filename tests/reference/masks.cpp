#include "reference/masks.h"

#include <glm/glm.hpp>

#include <algorithm>
#include <cmath>

namespace reference {

namespace {

template <class Texel>
Texels make_texels(glm::ivec2 size, const Texel& texel) {
    Texels texels{size};
    for (int y = 0; y < size.y; ++y)
        for (int x = 0; x < size.x; ++x) texels.at(x, y) = texel(glm::ivec2(x, y));
    return texels;
}

glm::dvec4 nearest_texel(const Texels& texels, glm::ivec2 p) {
    p = glm::clamp(p, glm::ivec2(0), texels.size - 1);
    return texels.at(p.x, p.y);
}

glm::dvec4 unit_texel(const Texels& texels, glm::ivec2 p) {
    return glm::clamp(nearest_texel(texels, p), 0.0, 1.0);
}

/// Of `term(texel)` over the square around `centre`, cut at the borders.
template <class Term>
auto window_mean(const Texels& texels, glm::ivec2 centre, int radius, const Term& term) {
    decltype(term(glm::dvec4())) sum(0);
    double count = 0;
    for (int y = std::max(centre.y - radius, 0); y <= std::min(centre.y + radius, texels.size.y - 1); ++y) {
        for (int x = std::max(centre.x - radius, 0); x <= std::min(centre.x + radius, texels.size.x - 1); ++x) {
            sum += term(texels.at(x, y));
            ++count;
        }
    }
    return sum / count;
}

glm::dvec4 unchanged_texel(glm::dvec4 texel) {
    return texel;
}

/// The picture, with the mask as its alpha.
Texels with_mask(const Texels& picture, const Texels& mask) {
    const Texels scaled = scaled_texels(mask, picture.size);
    return make_texels(picture.size, [&](glm::ivec2 p) {
        return glm::dvec4(glm::dvec3(picture.at(p.x, p.y)), unit_texel(scaled, p).r);
    });
}

glm::dvec4 texel_over(glm::dvec4 front, glm::dvec4 back) {
    const double showing = (1 - front.a) * back.a, alpha = front.a + showing;
    if (alpha == 0) return front;
    return {(front.a * glm::dvec3(front) + showing * glm::dvec3(back)) / alpha, alpha};
}

Texels gaussian_along(const Texels& cells, glm::ivec2 axis, double deviation) {
    const int reach = static_cast<int>(std::ceil(3 * deviation));
    return make_texels(cells.size, [&](glm::ivec2 p) {
        glm::dvec4 sum(0);
        double total = 0;
        for (int i = -reach; i <= reach; ++i) {
            const glm::ivec2 q = p + i * axis;
            if (q != glm::clamp(q, glm::ivec2(0), cells.size - 1)) continue;
            const double weight = std::exp(-0.5 * i * i / (deviation * deviation));
            sum += weight * cells.at(q.x, q.y);
            total += weight;
        }
        return sum / total;
    });
}

} // namespace

glm::dvec4 texel_between(const Texels& texels, glm::dvec2 position) {
    const glm::dvec2 corner = glm::floor(position - 0.5), t = position - 0.5 - corner;
    const auto at = [&](int x, int y) { return nearest_texel(texels, glm::ivec2(corner) + glm::ivec2(x, y)); };
    return glm::mix(glm::mix(at(0, 0), at(1, 0), t.x), glm::mix(at(0, 1), at(1, 1), t.x), t.y);
}

Texels scaled_texels(const Texels& texels, glm::ivec2 size) {
    return make_texels(size, [&](glm::ivec2 p) {
        return texel_between(texels, (glm::dvec2(p) + 0.5) * glm::dvec2(texels.size) / glm::dvec2(size));
    });
}

Texels MaskRefiner::run(const Texels& picture, const Texels& mask) {
    m_last = make_texels(mask.size, [&](glm::ivec2 p) {
        glm::dvec3 colour(0);
        for (int i = 0; i < 16; ++i) {
            const glm::ivec2 eighths = 8 * p + 2 * glm::ivec2(i % 4, i / 4) + 1;
            colour += glm::dvec3(unit_texel(picture, eighths * picture.size / (8 * mask.size))) / 16.0;
        }
        const double level = unit_texel(mask, p).r;
        if (m_last.size != mask.size) return glm::dvec4(colour, level);
        const glm::dvec4 last = m_last.at(p.x, p.y);
        const double change = glm::distance(colour, glm::dvec3(last)) / 0.05;
        return glm::dvec4(colour, glm::mix(level, last.a, m_desc.steadiness * std::exp(-change * change)));
    });
    const Texels fits = make_texels(mask.size, [&](glm::ivec2 p) {
        const glm::dvec4 mean = window_mean(m_last, p, m_desc.radius, unchanged_texel);
        const glm::dmat4 covariance =
            window_mean(m_last, p, m_desc.radius, [&](glm::dvec4 v) { return glm::outerProduct(v - mean, v - mean); });
        const glm::dmat3 penalty(static_cast<double>(m_desc.edge) * m_desc.edge);
        const glm::dvec3 gains = glm::inverse(glm::dmat3(covariance) + penalty) * glm::dvec3(covariance[3]);
        return glm::dvec4(gains, mean.a - glm::dot(gains, glm::dvec3(mean)));
    });
    const Texels means = scaled_texels(
        make_texels(mask.size, [&](glm::ivec2 p) { return window_mean(fits, p, m_desc.radius, unchanged_texel); }),
        picture.size);
    return make_texels(picture.size, [&](glm::ivec2 p) {
        const double fit = glm::dot(means.at(p.x, p.y), glm::dvec4(glm::dvec3(unit_texel(picture, p)), 1));
        return glm::dvec4(glm::dvec3(std::clamp((fit - 0.5) * m_desc.contrast + 0.5, 0.0, 1.0)), 1);
    });
}

Texels blurred_background(const Texels& picture, const Texels& mask, double blur, int side) {
    const Texels front = with_mask(picture, mask);
    const int taps = std::min(side, 8);
    Texels cells = make_texels((picture.size + side - 1) / side, [&](glm::ivec2 cell) {
        glm::dvec4 sum(0);
        for (int i = 0; i < taps * taps; ++i) {
            const glm::dvec4 v =
                nearest_texel(front, cell * side + (2 * glm::ivec2(i % taps, i / taps) + 1) * side / (2 * taps));
            sum += std::max(1 - v.a, 1.0 / 256) * glm::dvec4(glm::dvec3(v), 1);
        }
        return sum;
    });
    const double deviation = std::sqrt(blur * blur / (side * side) - (side > 1 ? 0.25 : 0));
    cells = gaussian_along(gaussian_along(cells, {1, 0}, deviation), {0, 1}, deviation);
    return make_texels(picture.size, [&](glm::ivec2 p) {
        const glm::dvec4 weighted = texel_between(cells, (glm::dvec2(p) + 0.5) / static_cast<double>(side));
        return texel_over(front.at(p.x, p.y), weighted / weighted.a);
    });
}

Texels replaced_background(const Texels& picture, const Texels& mask, const Texels& other) {
    const Texels front = with_mask(picture, mask);
    const glm::dvec2 own(picture.size), its(other.size);
    const double step = std::min(its.x / own.x, its.y / own.y);
    return make_texels(picture.size, [&](glm::ivec2 p) {
        return texel_over(front.at(p.x, p.y),
                          texel_between(other, its / 2.0 + (glm::dvec2(p) + 0.5 - own / 2.0) * step));
    });
}

} // namespace reference
