// fngfx-prices: fits the prices of conv_prices.h to what `fngfx-bench tiles` printed.
#include "reference/tile_trials.h"

#include <CLI/CLI.hpp>

#include <fstream>
#include <iomanip>
#include <iostream>

using fn::gfx::detail::k_prices;
using fn::gfx::detail::Prices;
using reference::TileTrial;

int main(int argc, char** argv) try {
    constexpr int k_folds = 5;
    std::string path;
    CLI::App app("Fits the cost model of convolutions to a card, and judges it on layers that the fit did not see.");
    app.add_option("times", path, "The CSV of `fngfx-bench tiles`")->required()->check(CLI::ExistingFile);
    CLI11_PARSE(app, argc, argv);

    std::ifstream file(path);
    const std::vector<TileTrial> trials = reference::read_trials(file);
    std::vector<TileTrial> seen, unseen;
    int layers = 0;
    for (std::size_t i = 0; i < trials.size(); ++i) {
        if (i == 0 || trials[i].layer != trials[i - 1].layer) ++layers;
        (layers % k_folds == 0 ? unseen : seen).push_back(trials[i]);
    }
    if (unseen.empty()) throw std::runtime_error(path + " has fewer than five layers");

    const Prices fitted = reference::fit_prices(seen, k_prices);
    std::cout << std::setprecision(3) << trials.size() << " times of " << layers << " layers. On every fifth, which is "
              << "left out of the fit, the chosen tile's time over the best one's is "
              << reference::mean_regret(unseen, k_prices) << " with the built-in prices and "
              << reference::mean_regret(unseen, fitted) << " with these:\n";
    for (const double price : fitted.values) std::cout << price << ", ";
    std::cout << "\n";
    return 0;
} catch (const std::exception& error) {
    std::cerr << "error: " << error.what() << "\n";
    return 1;
}
