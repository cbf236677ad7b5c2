#include "accuracy/hota.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <map>

namespace accuracy {

namespace {

constexpr int k_thresholds = 19; // Overlaps of 0.05 to 0.95.

using Matrix = std::vector<std::vector<double>>;
using IdPair = std::pair<int, int>;

Matrix overlaps(const std::vector<Labelled>& rows, const std::vector<Labelled>& columns) {
    Matrix result(rows.size(), std::vector<double>(columns.size()));
    for (std::size_t r = 0; r < rows.size(); ++r) {
        for (std::size_t c = 0; c < columns.size(); ++c) {
            const glm::dvec4 &a = rows[r].box, &b = columns[c].box;
            const double area = std::max(std::min(a.x + a.z, b.x + b.z) - std::max(a.x, b.x), 0.0) *
                                std::max(std::min(a.y + a.w, b.y + b.w) - std::max(a.y, b.y), 0.0);
            result[r][c] = area / (a.z * a.w + b.z * b.w - area);
        }
    }
    return result;
}

/// Rows and columns with worth above `least`, from the best down. TrackEval maximises the sum, which is nearly the
/// same.
std::vector<IdPair> pairs_of(const Matrix& worth, double least) {
    std::vector<std::pair<double, IdPair>> all;
    for (int r = 0; r < std::ssize(worth); ++r)
        for (int c = 0; c < std::ssize(worth[r]); ++c)
            if (worth[r][c] > least) all.push_back({-worth[r][c], {r, c}});
    std::ranges::sort(all);
    std::vector<IdPair> pairs;
    for (const auto& each : all) {
        const auto clashes = [&](IdPair p) { return p.first == each.second.first || p.second == each.second.second; };
        if (std::ranges::none_of(pairs, clashes)) pairs.push_back(each.second);
    }
    return pairs;
}

void drop_ignored(std::vector<Labelled>& truth, std::vector<Labelled>& found) {
    for (const auto& [r, c] : pairs_of(overlaps(truth, found), 0.5))
        if (truth[r].id < 0) found[c].id = -1;
    for (auto* boxes : {&truth, &found}) std::erase_if(*boxes, [](const Labelled& each) { return each.id < 0; });
}

/// Adds each pair's share of the overlaps of its row and column.
void add_affinities(const std::vector<Labelled>& truth, const std::vector<Labelled>& found,
                    std::map<IdPair, double>& affinities) {
    const Matrix overlap = overlaps(truth, found);
    std::vector<double> rows(truth.size()), columns(found.size());
    for (std::size_t r = 0; r < rows.size(); ++r) {
        for (std::size_t c = 0; c < columns.size(); ++c) {
            rows[r] += overlap[r][c];
            columns[c] += overlap[r][c];
        }
    }
    for (std::size_t r = 0; r < rows.size(); ++r)
        for (std::size_t c = 0; c < columns.size(); ++c)
            if (const double o = overlap[r][c]; o > 0)
                affinities[{truth[r].id, found[c].id}] += o / (rows[r] + columns[c] - o);
}

} // namespace

double hota(Labels truth, Labels found) {
    std::map<int, double> true_lengths, found_lengths;
    std::map<IdPair, double> affinities;
    double boxes = 0;
    for (std::size_t frame = 0; frame < truth.size(); ++frame) {
        drop_ignored(truth[frame], found[frame]);
        for (const Labelled& each : truth[frame]) ++true_lengths[each.id];
        for (const Labelled& each : found[frame]) ++found_lengths[each.id];
        boxes += static_cast<double>(truth[frame].size() + found[frame].size());
        add_affinities(truth[frame], found[frame], affinities);
    }
    const auto jaccard = [&](IdPair ids, double shared) {
        return shared / (true_lengths[ids.first] + found_lengths[ids.second] - shared);
    };
    for (auto& [ids, affinity] : affinities) affinity = jaccard(ids, affinity);

    std::map<IdPair, std::array<double, k_thresholds>> matches;
    for (std::size_t frame = 0; frame < truth.size(); ++frame) {
        const auto ids = [&](std::size_t r, std::size_t c) { return IdPair(truth[frame][r].id, found[frame][c].id); };
        const Matrix overlap = overlaps(truth[frame], found[frame]);
        Matrix worth = overlap;
        for (std::size_t r = 0; r < worth.size(); ++r)
            for (std::size_t c = 0; c < worth[r].size(); ++c)
                if (worth[r][c] > 0) worth[r][c] *= affinities[ids(r, c)];
        for (const auto& [r, c] : pairs_of(worth, 0)) {
            auto& counts = matches[ids(r, c)];
            for (int t = 0; t < k_thresholds; ++t) counts[t] += overlap[r][c] >= 0.05 * (t + 1) ? 1 : 0;
        }
    }
    double sum = 0;
    for (int t = 0; t < k_thresholds; ++t) {
        double matched = 0, associated = 0;
        for (const auto& [ids, counts] : matches) {
            matched += counts[t];
            associated += counts[t] * jaccard(ids, counts[t]);
        }
        sum += std::sqrt(associated / std::max(boxes - matched, 1.0));
    }
    return 100 * sum / k_thresholds;
}

} // namespace accuracy
