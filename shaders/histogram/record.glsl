// The words of a record that follow its bins. A value outside the bins gives one of these, added to the number of bins.
const uint k_below = 0u;
const uint k_above = 1u;
const uint k_nan = 2u;
const uint k_overflowed = 3u;
const uint k_record_tail = 4u;
