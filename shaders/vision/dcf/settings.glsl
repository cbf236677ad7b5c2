// The dcf method's constants: one set for all videos. docs/dcf.md says how they were chosen.
// A "size" is the geometric mean of a box's sides. A "rate" is a frame's share in a running mean.

// Windows and features.
const float k_padding = 2.45;      // What a window adds to the box on each axis, in sizes.
const float k_search_taper = 0.44; // The share of a window over which its features fade to zero, for a search,
const float k_learn_taper = 0.94;  // for learning, about the object,
const float k_rim_taper = 0.15;    // and for learning, about the window's own centre.
const float k_lobe_floor = 0.75;   // An orientation's lobe ends where the cosine of twice the angle falls to this.
const float k_noise = 0.026;       // A gradient that is not worth normalising.
const float k_clip = 0.25;         // Of a normalised orientation.
const float k_chroma_knee = 0.12;  // The chroma, over the luma, at which a colour channel is half full.
const float k_signed_gain = 0.78;  // Each kind of channel, against the orientations.
const float k_grey_gain = 0.37;
const float k_chroma_gain = 0.32;
const float k_object_gain = 0.6;

// The filter.
const float k_label_width = 0.095;     // Of the wanted peak, in sizes.
const float k_least_label_width = 0.5; // In cells.
const float k_filter_rate = 0.019;
const float k_first_weight = 12.0; // How many frames the first one counts for.
const float k_variance_weight = 6.7;
const float k_assumed_variance = 0.087; // As a share of the mean's energy.
const float k_coupling = 0.01;          // ADMM's penalty, which also holds the filter near the last frame's.
const float k_dual_memory = 0.85;
const float k_filter_decay = 0.98;  // What is kept of the filter at its centre.
const float k_support = 1.55;       // Where that has fallen to half, in boxes.
const float k_support_edge = 5.2;   // How steeply it falls there.
const float k_support_shape = 3.5;  // 2 would be an ellipse, and more is squarer.
const float k_native_chance = 0.61; // Cells with less chance of being the object's count as further out,
const float k_alien_shrink = 1.2;   // by up to this share.

// Colours.
const float k_colour_rate = 0.034;
const float k_colour_padding = 1.2;     // What the surroundings add to the box on each axis, in sizes.
const float k_colour_core = 0.92;       // The object's weight falls to zero at this share of the way to the box's edge.
const float k_chroma_bins = 0.12;       // Half of the levels are for less chroma than this.
const float k_rare_colour = 0.81;       // A count that is not believed, against a mean of 1 a bin,
const float k_unseen_colour = 0.2;      // and the chance that it gives instead.
const float k_surround = 0.32;          // How much a wider box counts against a place.
const float k_colour_weight = 0.96;     // Against the filter's usual peak, in choosing a place,
const float k_fine_colour_weight = 1.4; // and in refining it.

// Motion.
const float k_velocity_rate = 0.21;
const float k_momentum = 0.19;     // The share of the velocity that a prediction adds.
const float k_prior_width = 0.55;  // In sizes,
const float k_prior_growth = 0.21; // and the share that each frame of doubt adds.
const float k_prior_floor = 0.6;   // The prior far away.
const float k_still = 0.025;       // A shift that is none, in cells.

// Confidence. A likeness is 1 for the object as it usually looks.
const float k_first_peak = 0.61; // A new track's usual peak, over the one on its first frame.
const float k_peak_rate = 0.015;
const float k_least_peak = 0.1;
const float k_colour_trust = 0.47; // The power of the colour cue in a likeness,
const float k_least_colour = 0.4;  // and that cue's bounds.
const float k_most_colour = 1.13;
const float k_search_below = 0.61; // The likeness that calls for the wide search,
const float k_jump_above = 0.46;   // that a place in it needs,
const float k_doubt_below = 0.34;  // that gives a score of 0.3,
const float k_learn_from = 0.31;   // and at which learning begins.
const float k_learn_ramp = 0.32;   // How much more it takes to learn in full.

// The search for a missing object.
const float k_search_step = 0.88;   // Between wide windows, as a share of the room around the box in one.
const float k_jump_margin = 1.04;   // A wide window's merit must be this many times the near one's.
const float k_regain = 1.4;         // How many times the likeness a lost track needs,
const float k_relief = 0.01;        // less this for each frame of doubt,
const float k_least_wariness = 1.1; // down to this.
const float k_coasting = 0.83;      // What a frame of doubt keeps of the velocity.
const float k_lean = 0.8;           // How far the search moves towards a near miss.
const float k_roam = 1.9;           // How far from the box it may go, in sizes.
const float k_leap = 1.5;           // Further than the object can suddenly be, in sizes.
const float k_rival_reach = 0.5;    // How far a look-alike moves between two sights of it, in sizes.

// Size, aspect and angle.
const float k_shape_extent = 1.12;     // Of a tile, in boxes.
const float k_scale_step = 0.055;      // Between tiles: a logarithm,
const float k_aspect_step = 0.032;     // that of each side,
const float k_angle_step = 0.076;      // and radians.
const float k_shape_colour_gain = 1.2; // On grey and chroma.
const float k_shape_label_width = 1.2; // In tiles.
const float k_shape_rate = 0.019;
const float k_shape_first_weight = 23.0;
const float k_shape_ridge = 0.0085;
const float k_shape_prior = 0.01; // Against the square of a shift.
const float k_scale_gain = 0.9;   // The share of a measured shift that is acted on.
const float k_aspect_gain = 0.34;
const float k_angle_gain = 0.5;
const float k_angle_slack = 0.17;      // A turn that is none, in tiles.
const float k_shape_caution = 0.49;    // The share of a change that a frame with no lesson loses.
const float k_good_shape_merit = 0.58; // Below this merit a change is trusted less,
const float k_shape_trust = 0.12;      // by this power.
const float k_upright = 0.0057;        // The springs that pull the angle
const float k_aspect_return = 0.0076;  // and the aspect back.
