// The siamese method's constants: one set for all videos. docs/siamese.md says how they were chosen.
// A "rate" is the share of the way that a box goes in one frame. "Alone" is with no trust in the filter, and "trusted"
// with full trust.

// What is taken from the filter.
const float k_full_trust = 0.96;    // The score at which it is trusted in full.
const float k_doubted_shift = 0.72; // The share of its shift that counts when it is not trusted,
const float k_filter_growth = 0.8;  // and of its change of size that ever counts.

// Choosing a cell. NanoTrack's makers have 1, 0.138 and 0.455 for the first three.
const float k_temperature = 1.3;      // Divides the logits, so that a look-alike's 5 differs from the object's 10.
const float k_change_penalty = 0.087; // Against a box of another size or aspect.
const float k_prior_alone = 0.45;     // The weight of the prior on the place,
const float k_prior_trusted = 0.55;
const float k_overlap_prior = 0.3; // and the share of that prior which is a cell's overlap with the expected box.

// What is taken from the network.
const float k_sure_logit = 8.0;   // NanoTrack gives its object 6 to 12, and under 2 to nineteen other things in twenty.
const float k_agreement = 0.38;   // The overlap with the expected box from which it is heard in full. With none,
const float k_leap_power = 0.53;  // it is heard by this power of its sureness,
const float k_veto = 0.32;        // less this share if the filter is trusted.
const float k_place_alone = 0.88; // Rates.
const float k_place_trusted = 0.5;
const float k_size_alone = 0.7;
const float k_size_trusted = 0.35;
const float k_bias_share = 0.36; // Of the difference between its first box and the given one, which later boxes keep,
const float k_bias_fade = 0.01;  // and the share of that which each frame forgets.

// Steering the filter's own box towards the track's: rates.
const float k_steer_place = 0.042;
const float k_steer_size = 0.13;
const float k_restart_after = 1.6; // Frames in which the network is sure and the filter has strayed.

// The score.
const float k_network_say = 0.59; // Against the filter's score.
