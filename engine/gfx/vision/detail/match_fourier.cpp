// Scores large templates. The products come from Fourier transforms of overlapping tiles (match/fourier.comp), and the
// windows' sums from a summed-area table (match/table.comp); match/normalise.comp joins the two.
#include "gfx/detail/pieces.h"
#include "gfx/vision/detail/match.h"

#include <glm/common.hpp>

#include <array>
#include <bit>
#include <limits>

namespace fn::gfx::detail {

namespace {

constexpr int k_min_tile = 32;
constexpr int k_max_tile = 1024;
constexpr int k_tiles_in_layer = 4;
/// Bounds the memory of the layers, and the work of one dispatch.
constexpr int k_max_batch_elements = 1 << 21;

constexpr int k_table_lines = 4;
constexpr int k_table_segments = 64;
constexpr int k_table_run = 8;
constexpr int k_normalise_threads = 256;
constexpr int k_max_invocation_quads = k_max_match_mask_corners / 4 / k_normalise_threads;
constexpr int k_quad_work = 128; ///< Reading four corners takes as long as this many multiply-adds.

/// How one axis is cut. A template that is long for a tile goes in pieces, whose products add up.
struct Axis {
    int tile = 0;
    int piece = 0;
    int pieces = 0;
    int step = 0; ///< The places that a tile gives.
    int tiles = 0;
};

/// The cut that transforms the fewest elements, with longer transforms counting for more.
Axis choose_axis(int picture, int pattern) {
    Axis best;
    std::int64_t least_cost = std::numeric_limits<std::int64_t>::max();
    for (int tile = k_min_tile; tile <= k_max_tile; tile *= 2) {
        const int most_pieces = tile == k_max_tile ? ceil_div(pattern, tile / 2) : pattern <= tile ? 1 : 0;
        for (int pieces = ceil_div(pattern, tile); pieces <= most_pieces; ++pieces) {
            const int piece = ceil_div(pattern, pieces), step = tile - piece + 1;
            const int tiles = ceil_div(picture - pattern + 1, step);
            const std::int64_t cost = std::int64_t{pieces} * tiles * tile * std::bit_width<unsigned>(tile);
            if (cost >= least_cost) continue;
            least_cost = cost;
            best = {tile, piece, ceil_div(pattern, piece), step, tiles};
        }
    }
    return best;
}

enum class Pass { forward_rows, columns, inverse_rows };

class FourierScorer final : public Scorer {
public:
    FourierScorer(Gpu& gpu, const MatcherDesc& desc, const Pattern& pattern, glm::ivec2 picture_size);

    void score(Gpu& gpu, const ScoreJob& job) override;

private:
    /// One channel of one piece of the template, on some layers of tiles.
    struct Batch {
        int channel = 0;
        glm::ivec4 piece{0};
        int first_layer = 0;
        int layers = 1;
        bool accumulate = false;
        bool makes_spectrum = false;
    };

    [[nodiscard]] int pieces() const { return m_x.pieces * m_y.pieces; }
    [[nodiscard]] int layers() const { return ceil_div(m_x.tiles * m_y.tiles, k_tiles_in_layer); }
    [[nodiscard]] int transform_length(Pass pass) const { return pass == Pass::columns ? m_y.tile : m_x.tile; }
    [[nodiscard]] int group_lines(Pass pass) const { return std::min(k_max_tile / transform_length(pass), 16); }

    void run_table_pass(Gpu& gpu, int axis) const;
    void run_pass(Gpu& gpu, Pass pass, const Batch& batch);
    void multiply(Gpu& gpu, Batch batch, bool needs_spectrum);
    void normalise(Gpu& gpu, const ScoreJob& job) const;

    MatcherDesc m_desc;
    Axis m_x, m_y;
    int m_batch_layers = 0;
    int m_table_passes_done = 0; ///< Of this update.
    std::array<Kernel, 2> m_table_kernels;
    std::array<Kernel, 3> m_pass_kernels;
    Kernel m_normalise;
    std::array<Texture, 2> m_table; ///< The second is for colour.
    Buffer m_strongest_row;
    Texture m_layers;
    /// A layer for each channel. A template in one piece keeps them between updates.
    Texture m_spectra;
};

FourierScorer::FourierScorer(Gpu& gpu, const MatcherDesc& desc, const Pattern& pattern, glm::ivec2 picture_size)
    : m_desc(desc), m_x(choose_axis(picture_size.x, pattern.size().x)),
      m_y(choose_axis(picture_size.y, pattern.size().y)) {
    const int channels = match_channels(desc);
    // A software renderer takes one layer at a time, which stays in the CPU's cache.
    const int most_layers =
        gpu.limits().software ? 1 : std::min(k_max_batch_elements / m_x.tile, k_max_image_side) / m_y.tile;
    m_batch_layers = even_share(layers(), most_layers);
    m_layers = gpu.texture({m_x.tile, m_y.tile * m_batch_layers}, PixelFormat::rgba32f);
    m_spectra = gpu.texture({m_x.tile, m_y.tile * channels}, PixelFormat::rgba32f);
    for (int i = 0; i < (desc.colour ? 2 : 1); ++i) m_table[i] = gpu.texture(picture_size, PixelFormat::rgba32f);
    m_strongest_row = gpu.buffer(2 * sizeof(float));

    for (const int axis : {0, 1}) {
        m_table_kernels[axis] = gpu.kernel("vision/match/table.comp", {{"AXIS", axis},
                                                                       {"CHANNELS", channels},
                                                                       {"LINES", k_table_lines},
                                                                       {"RUN", k_table_run},
                                                                       {"SEGMENTS", k_table_segments}});
    }
    for (const Pass pass : {Pass::forward_rows, Pass::columns, Pass::inverse_rows}) {
        m_pass_kernels[static_cast<int>(pass)] =
            gpu.kernel("vision/match/fourier.comp", {{"PASS", pass},
                                                     {"CHANNELS", pass == Pass::forward_rows ? channels : 1},
                                                     {"FFT_SIZE", transform_length(pass)},
                                                     {"PARTS", transform_length(pass) / 8},
                                                     {"FFT_LINES", group_lines(pass)}});
    }
    m_normalise = gpu.kernel("vision/match/normalise.comp", {{"THREADS", k_normalise_threads},
                                                             {"CHANNELS", channels},
                                                             {"DIFFERENCE", desc.score != MatchScore::correlation}});
}

void FourierScorer::run_table_pass(Gpu& gpu, int axis) const {
    gpu.use(m_table_kernels[axis]);
    gpu.dispatch(ceil_div(m_table[0].size[1 - axis], k_table_lines));
}

void FourierScorer::run_pass(Gpu& gpu, Pass pass, const Batch& batch) {
    // The table needs nothing of the transforms, so its two passes share their first two barriers.
    if (m_table_passes_done < 2) run_table_pass(gpu, m_table_passes_done++);
    gpu.use(m_pass_kernels[static_cast<int>(pass)]);
    gpu.bind_image(3, batch.makes_spectrum ? m_spectra : m_layers);
    gpu.uniform(3, glm::ivec4(m_y.tile, batch.channel, batch.makes_spectrum, 0));
    if (pass != Pass::columns) {
        gpu.uniform(4, glm::ivec4(m_x.step, m_y.step, m_x.tiles, batch.first_layer * k_tiles_in_layer));
    }
    if (pass == Pass::forward_rows) gpu.uniform(5, batch.piece);
    if (pass == Pass::inverse_rows) gpu.uniform(6, static_cast<int>(batch.accumulate));
    const int lines = pass == Pass::columns ? m_x.tile : pass == Pass::forward_rows ? m_y.tile : m_y.step;
    gpu.dispatch(ceil_div(lines, group_lines(pass)), batch.layers);
    gpu.barrier_images();
}

void FourierScorer::multiply(Gpu& gpu, Batch batch, bool needs_spectrum) {
    if (needs_spectrum) {
        const Batch spectrum{.channel = batch.channel, .piece = batch.piece, .makes_spectrum = true};
        for (const Pass pass : {Pass::forward_rows, Pass::columns}) run_pass(gpu, pass, spectrum);
    }
    for (; batch.first_layer < layers(); batch.first_layer += m_batch_layers) {
        batch.layers = std::min(m_batch_layers, layers() - batch.first_layer);
        for (const Pass pass : {Pass::forward_rows, Pass::columns, Pass::inverse_rows}) {
            run_pass(gpu, pass, batch);
        }
        if (pieces() > 1 || layers() > 4 * m_batch_layers) gpu.flush();
    }
}

void FourierScorer::normalise(Gpu& gpu, const ScoreJob& job) const {
    // Invocations share a place if it has too many corners for one, or if a short row would leave them idle.
    const auto quads = static_cast<int>(job.pattern.corners.bytes() / sizeof(glm::uvec4));
    int run = k_normalise_threads;
    const auto quads_each = [&] { return ceil_div(quads, k_normalise_threads / run); };
    while (quads_each() > k_max_invocation_quads || (run / 2 >= job.places.x && quads_each() > 1)) run /= 2;

    gpu.use(m_normalise);
    gpu.bind(1, job.pattern.corners);
    gpu.uniform(3, glm::ivec4(job.places.x, std::countr_zero<unsigned>(run), quads, m_x.tile * m_y.tile));
    if (m_desc.score == MatchScore::squared_difference) gpu.uniform(4, job.units);
    dispatch_in_pieces(gpu, ceil_div(job.places.x, run) * job.places.y, std::int64_t{k_quad_work} * run * quads);
}

void FourierScorer::score(Gpu& gpu, const ScoreJob& job) {
    gpu.bind_texture(2, m_spectra.id(), Filter::nearest);
    for (int i = 0; i < (m_desc.colour ? 2 : 1); ++i) gpu.bind_image_words(1 + i, m_table[i]);
    gpu.bind(2, m_strongest_row);

    m_table_passes_done = 0;
    const int channels = match_channels(m_desc);
    for (int term = 0; term < pieces() * channels; ++term) {
        const glm::ivec2 most(m_x.piece, m_y.piece);
        const glm::ivec2 corner = glm::ivec2(term / channels % m_x.pieces, term / channels / m_x.pieces) * most;
        const Batch batch{.channel = term % channels,
                          .piece = {corner, glm::min(most, job.pattern.size() - corner)},
                          .accumulate = term > 0};
        multiply(gpu, batch, job.new_pattern || pieces() > 1);
    }
    normalise(gpu, job);
}

} // namespace

std::unique_ptr<Scorer> make_fourier_scorer(Gpu& gpu, const MatcherDesc& desc, const Pattern& pattern,
                                            glm::ivec2 picture_size) {
    return std::make_unique<FourierScorer>(gpu, desc, pattern, picture_size);
}

} // namespace fn::gfx::detail
