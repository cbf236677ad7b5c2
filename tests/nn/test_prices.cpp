// The fitter of the cost model, on a card that is made up.
#include "reference/tile_trials.h"
#include "support/test.h"

#include <sstream>

using namespace fn::gfx;

TEST_CASE("prices that are fitted to another card's times choose better tiles for layers that the fit did not see") {
    detail::Prices truth = detail::k_prices;
    test::Random random(1);
    for (double& price : truth.values) price *= random.integer(0, 1) == 0 ? 0.33 : 3.0;
    const Limits card{.shared_bytes = 32768, .half_arithmetic = true, .processors = 20};
    const auto trials_of = [&](int first_seed, int end) {
        std::stringstream csv;
        csv << "row,who,us\n";
        for (int seed = first_seed; seed < end; ++seed) {
            const reference::TrialLayer layer = reference::seeded_layer(seed);
            Limits limits = card;
            limits.storage_block_bytes = 1 << 27;
            for (const detail::ConvTile& tile : reference::tiles_to_try(limits, layer))
                csv << '"' << reference::trial_name({card, layer, tile}) << R"(","fngfx",)"
                    << detail::estimate_time(card, layer.problem(), tile, truth) << "\n";
        }
        return reference::read_trials(csv);
    };
    const std::vector<reference::TileTrial> unseen = trials_of(100, 120);
    CHECK(reference::mean_regret(unseen, truth) == doctest::Approx(1));
    const double before = reference::mean_regret(unseen, detail::k_prices) - 1;
    CHECK(before > 0.03);
    CHECK(reference::mean_regret(unseen, reference::fit_prices(trials_of(0, 30), detail::k_prices)) - 1 < before / 3);

    std::istringstream other(R"("YuNet","fngfx",115.7)");
    CHECK_THROWS(reference::read_trials(other));
}
