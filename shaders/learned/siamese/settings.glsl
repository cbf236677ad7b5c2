// The siamese method's constants: one set for all videos. docs/siamese.md says how they were chosen.
// A "rate" is the share of the way that a box goes in one frame. "Alone" is with no trust in the filter, and "trusted"
// with full trust. NanoTrack gives its object a logit of 6 to 12, and under 2 to nineteen other things in twenty.

// What is taken from the filter.
const float k_full_trust = 0.87;    // The score at which it is trusted in full.
const float k_doubted_shift = 0.59; // The share of its shift that counts when it is not trusted,
const float k_filter_growth = 0.89; // and of its change of size that ever counts.

// The template.
const float k_recent_share = 0.29; // Of the features from the searches, against the first frame's own.
const float k_recent_rate = 0.023;
const float k_first_weight = 8.0; // How many frames they count the first for: only its box is known to be right.
const float k_learn_logit = 5.2;  // Under this they learn nothing.

// Choosing a cell. NanoTrack's makers have 1, 0.138 and 0.455 for the first three.
const float k_temperature = 1.7;      // Divides the logits, so that a look-alike's 5 differs from the object's 10.
const float k_change_penalty = 0.066; // Against a box of another size or aspect.
const float k_prior_alone = 0.41;     // The weight of the prior on the place,
const float k_prior_trusted = 0.5;
const float k_overlap_prior = 0.35; // and the share of that prior which is a cell's overlap with the expected box.

// What is taken from the network.
const float k_sure_logit = 6.0;
const float k_agreement = 0.47; // The overlap with the expected box from which it is heard in full. With none,
const float k_leap_logit = 1.0; // it is half heard at this logit,
const float k_veto = 2.5;       // or at this much more
const float k_witness = 0.59;   // if the filter scores this.
const float k_place_rate = 0.96;
const float k_size_alone = 0.87; // Rates.
const float k_size_trusted = 0.68;
const float k_wander_rate = 0.81; // At which the search follows it while the box stays.

// The filter's say in the box of a rigid object.
const float k_rigid_change = 0.62; // The sum of the logarithms of both sides' growth at which it falls to 1 / e.
const float k_accord = 0.7;        // The usual overlap of the two boxes at which it is halved.
const float k_rigid_place = 0.4;
const float k_rigid_size = 0.59;

// Steering the filter's own box towards the track's: rates.
const float k_steer_place = 0.028;
const float k_steer_size = 0.094;
const float k_restart_after = 1.5; // Frames in which the network is sure and the filter has strayed.

// The score.
const float k_network_say = 0.71; // Against the filter's score.
