// Cuts an output of GRID_W x GRID_H pixels into columns COLUMN_ROWS pixels tall, numbered along x, then down, then
// through the batch. Neighbouring invocations take neighbouring columns, so loads coalesce and no width wastes lanes.

struct Column {
    int item;
    ivec2 top;
    int index; // within the item
    bool live; // False past the last column; the rest then repeats that one, so that loads stay in bounds.
};

Column column_at(int index) {
    uint i = min(uint(index), uint(COLUMNS - 1));
    uint each = uint(GRID_W * divide_up(GRID_H, COLUMN_ROWS));
    uint item = BATCH == 1 ? 0u : i / each;
    i -= item * each;
    uint band = i / uint(GRID_W);
    return Column(int(item), ivec2(i - band * uint(GRID_W), band * uint(COLUMN_ROWS)), int(i), index < COLUMNS);
}

// Along an axis where no window leaves the picture, the test folds away.
ivec2 held_inside(ivec2 at) {
    return ivec2(LEAVES_X == 0 ? at.x : int(min(uint(at.x), uint(IN_W - 1))),
                 LEAVES_Y == 0 ? at.y : int(min(uint(at.y), uint(IN_H - 1))));
}

Tap padded_input(int item, int slice, ivec2 at) {
    ivec2 held = held_inside(at);
    return Tap(load_input(item, slice, held.y * IN_W + held.x), held.x == at.x && held.y == at.y);
}
