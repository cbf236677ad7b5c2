// Boxes on the GPU as a host's own shader might have left them.
#pragma once

#include "gfx/gpu_boxes.h"
#include "support/test.h"

namespace test {

struct HostBoxes {
    /// The fields are in none of the library's orders.
    struct Record {
        float score = 1;
        std::uint32_t state = 1;
        fn::gfx::Box box;
        std::uint32_t id = 0;
        std::int32_t class_id = 0;
    };

    /// Only the first `in_use` are counted. The count lies after the records.
    HostBoxes(const std::vector<Record>& records, std::uint32_t in_use) {
        const std::size_t bytes = records.size() * sizeof(Record);
        buffer = fn::gfx::ssbo_create(k_lead + bytes + sizeof in_use);
        REQUIRE_OK(fn::gfx::ssbo_upload(buffer, k_lead, bytes, records.data()));
        REQUIRE_OK(fn::gfx::ssbo_upload(buffer, k_lead + bytes, sizeof in_use, &in_use));
        boxes = {.buffer = {buffer.id, k_lead, bytes + sizeof in_use},
                 .count = static_cast<int>(records.size()),
                 .stride = sizeof(Record),
                 .offset = offsetof(Record, box),
                 .count_offset = static_cast<int>(bytes),
                 .score_offset = offsetof(Record, score),
                 .class_offset = offsetof(Record, class_id),
                 .id_offset = offsetof(Record, id),
                 .state_offset = offsetof(Record, state)};
    }
    explicit HostBoxes(const std::vector<Record>& records) : HostBoxes(records, records.size()) {}

    static constexpr std::size_t k_lead = 12; ///< No device can bind a range that starts here.

    fn::gfx::Ssbo buffer;
    fn::gfx::BoxBuffer boxes;
};

} // namespace test
