#include "gfx/detail/boxes.h"

#include "gfx/detail/inputs.h"

namespace fn::gfx::detail {

void BoxSource::bind(Gpu& gpu, int binding, int location) const {
    gpu.bind(binding, block);
    gpu.uniform(location, list);
    gpu.uniform(location + 1, fields);
}

BoxSource inspect_boxes(Gpu& gpu, const BoxBuffer& boxes, int most) {
    require(boxes.buffer.id != 0, "the boxes have no buffer, as those of an empty object have none");
    require_range(boxes.count, 0, most, "the number of boxes");
    Records records("the boxes", boxes.count, boxes.stride, sizeof(Box));
    records.add("offset", boxes.offset, sizeof(Box));
    records.add("score_offset", boxes.score_offset);
    records.add("class_offset", boxes.class_offset);
    records.add("id_offset", boxes.id_offset);
    records.add("state_offset", boxes.state_offset);
    records.add_once("count_offset", boxes.count_offset);
    const Words words = records.inspect(gpu, boxes.buffer);
    return {words.block,
            {boxes.count, words.at(boxes.count_offset), boxes.stride / 4, words.at(boxes.state_offset)},
            {words.at(boxes.offset), words.at(boxes.score_offset), words.at(boxes.class_offset),
             words.at(boxes.id_offset)}};
}

} // namespace fn::gfx::detail
