// A guard on the tracker's accuracy. tests/accuracy/single_object.py scores all sequences, which takes too long for CI.
#include "demo/support.h"

#include <cmath>

using namespace test;

namespace {

struct Pass {
    double auc = 0;
    int sure_of_nothing = 0; ///< Frames with a score over 0.5 and an overlap under 0.1.
};

/// The sequence must never hide its object.
Pass follow_sequence(const std::string& name, std::vector<std::string> options = {}) {
    const std::string folder = data_path(name), boxes = file_bytes(folder + "/groundtruth.txt");
    options.insert(options.begin(), {"track", folder + "/video.mp4", "--box", boxes.substr(0, boxes.find('\n'))});
    const Outcome run = fngfx(options);
    const auto truth = csv_rows(boxes), rows = csv_rows(run.out);
    REQUIRE(rows.size() > truth.size());
    Pass pass;
    for (std::size_t i = 0; i < truth.size(); ++i) {
        const double overlap = fn::gfx::box_iou(box_from(rows[i + 1], 3), box_from(truth[i], 0));
        pass.auc += std::ceil(20 * overlap) / 21 / static_cast<double>(truth.size());
        pass.sure_of_nothing += std::stod(rows[i + 1].at(7)) > 0.5 && overlap < 0.1 ? 1 : 0;
    }
    return pass;
}

} // namespace

TEST_CASE("dcf is at least as accurate as CSRT on the two shortest real sequences" * needs_data()) {
    double ours = 0, theirs = 0;
    for (const std::string name : {"Deer", "Football1"}) {
        ours += follow_sequence("tracking/" + name).auc;
        for (const auto& peer : csv_rows(file_bytes(data_path("tracking/peers.csv"))))
            theirs += peer.at(0) == name && peer.at(1) == "csrt" ? std::stod(peer.at(2)) : 0;
    }
    CHECK(theirs > 1);
    CHECK(ours >= theirs);
}

// CSRT scores under 0.4 on these, and a box that follows only slow, rigid changes under 0.64.
TEST_CASE("dcf follows two real objects that grow fast and change their shape" * needs_data()) {
    for (const std::string name : {"davis-soapbox", "uav-wakeboard7"}) {
        CAPTURE(name);
        const Pass pass = follow_sequence("tracking-varied/" + name);
        CHECK(pass.auc > 0.65);
        CHECK(pass.sure_of_nothing == 0);
    }
}

// dcf alone scores 0.51 on the first, and the network alone 0.54 on the second.
TEST_CASE("siamese follows a real dog that turns, and a deer among others" * needs_data()) {
    for (const auto& [name, least] : {std::pair("tracking-varied/davis-dog", 0.74), {"tracking/Deer", 0.68}}) {
        const std::string sequence = name;
        CAPTURE(sequence);
        const Pass pass = follow_sequence(
            sequence, {"--method", "siamese", "--tracker-model", data_path("models-more/nanotrack_v3")});
        CHECK(pass.auc > least);
        CHECK(pass.sure_of_nothing == 0);
    }
}
