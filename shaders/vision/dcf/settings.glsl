// The dcf method's constants: one set for all videos. docs/dcf.md says how they were chosen.
// A "size" is the geometric mean of a box's sides. A "rate" is a frame's share in a running mean. A "likeness" is 1 for
// the object as it usually looks. A "peak" is 1 for a window that the filter answers as it was taught to.

// Tuned: tests/accuracy/tune.py writes these -------------------------------------------------------------------------

// Windows and features.
const float k_padding = 3.0;      // What a window adds to the box on each axis, in sizes.
const float k_noise = 0.045;      // A gradient that is not worth normalising.
const float k_chroma_gain = 0.27; // Each kind of channel, against the gradients.
const float k_object_gain = 0.56;

// The filter.
const float k_label_width = 0.1; // Of the wanted peak, in sizes.
const float k_filter_rate = 0.015;
const float k_variance_weight = 5.3;
const float k_coupling = 0.0054;  // ADMM's penalty, which also holds the filter near the last frame's.
const float k_support = 1.4;      // Where half of the filter is kept, in boxes.
const float k_alien_shrink = 1.0; // How much further out a cell counts that has none of the object's colours.

// Colours.
const float k_colour_rate = 0.028;
const float k_surround_rate = 0.19;
const float k_rare_colour = 0.43;  // A count that is not believed, against a mean of 1 a bin.
const float k_surround = 0.42;     // How much a wider box counts against a place.
const float k_colour_weight = 1.6; // Against the filter's usual peak, in choosing a place.

// Confidence.
const float k_first_peak = 0.39; // A new track's usual peak, over the one on its first frame.
const float k_peak_rate = 0.023;
const float k_colour_trust = 0.28; // The power of the colour cue in a likeness.
const float k_search_below = 0.61; // The likeness that calls for the wide search,
const float k_jump_above = 0.44;   // that a place in it needs,
const float k_doubt_below = 0.29;  // and that gives a score of 0.3, where learning begins.
const float k_regain = 1.4;        // How many times that a track needs that has just been lost.

// Size, aspect and angle.
const float k_scale_step = 0.26;  // Between tiles: a logarithm,
const float k_aspect_step = 0.13; // that of each side,
const float k_angle_step = 0.16;  // and radians.
const float k_scale_gain = 1.1;   // What a measured shift is multiplied by.
const float k_aspect_gain = 0.55;
const float k_angle_gain = 0.67;
const float k_shape_label_width = 0.82; // In tiles.
const float k_shape_rate = 0.025;
const float k_shape_ridge = 0.0026;
const float k_aspect_return = 0.026; // The spring that pulls the aspect back.

// The outline.
const float k_mask_level = 0.73;    // The chance that a sample at the box's edge needs to be the object's.
const float k_edge_fill = 0.52;     // A line is wholly the object's with this share of what those in the box have.
const float k_edge_gain = 0.33;     // The share of the way that an edge moves in a frame, at best,
const float k_edge_inwards = 0.36;  // and the share of that if it moves in.
const float k_edge_clutter = 2.7;   // How much the object's colours around the box count against those in it.
const float k_rigid_peak = 0.38;    // The peak at which the outline has half its say,
const float k_weak_peak = 0.27;     // and at which the filter takes half as much of it over.
const float k_outline_return = 0.2; // The spring that pulls the box back to the filter's pose,
const float k_most_slack = 0.32;    // and the logarithm of the most that their sides may differ by.
const float k_recentring = 0.015;   // The rate at which the filter's centre follows the box's.

// Not tuned: round values, near which the result hardly changes, or which a behaviour depends on ---------------------

// Windows and features.
const float k_search_taper = 0.45; // The share of a window that fades to zero: less for a search, to see far,
const float k_learn_taper = 0.95;  // than for learning, which should see little but the object;
const float k_rim_taper = 0.15;    // and that window must also end at zero when the object is off its centre.
const float k_lobe_floor = 0.75;   // Of the cosine of twice the angle: a lobe ends about at the next one's middle.
const float k_clip = 0.25;         // Of a normalised orientation, so that one strong edge does not rule.
const float k_chroma_knee = 0.12;  // The chroma at which its scale is half used: that of a dull colour.
const float k_grey_gain = 0.4;     // Low, as light changes grey most.

// The filter.
const float k_least_label_width = 0.5; // In cells. A narrower peak would fall between them.
const float k_first_weight = 8.0;      // How many frames the first counts for: only its box is known to be right.
const float k_assumed_variance = 0.1;  // As a share of the mean's energy, since one frame shows none.
const float k_dual_memory = 0.85;      // The problem changes with each frame, so ADMM's past must fade.
const float k_support_edge = 5.0;      // How steeply the support falls: over about two cells.
const float k_native_chance = 0.6;     // From here up, a cell's colours are the object's.

// Colours.
const float k_colour_padding = 1.2; // What the grid adds to the box on each axis, in sizes: room for the outline.
const float k_colour_core = 0.9;    // The object's weight ends here, in half sides, as a box's corners are not its own,
const float k_colour_gap = 1.2;     // and the surroundings begin here.
const float k_colour_scatter = 0.75; // In levels: a tenth of a count goes to each neighbour.
const float k_unseen_colour = 0.2;   // The chance for a rare colour: about the box's share of the grid.

// Motion. A hand-held camera jerks, so the prediction and its prior are both weak.
const float k_velocity_rate = 0.2;
const float k_momentum = 0.2;     // The share of the velocity that a prediction adds.
const float k_prior_width = 0.5;  // In sizes,
const float k_prior_growth = 0.2; // and the share that each frame of doubt adds.
const float k_prior_floor = 0.6;  // The prior far away.
const float k_still = 0.025;      // A shift that is none, in cells: what half floats leave on a still picture.

// Confidence.
const float k_least_peak = 0.2;       // Of a first sight, and of the usual peak. Heavy noise on a bare wall gives less.
const float k_least_colour = 0.4;     // The colour cue's bounds. A change of light can spoil it at once,
const float k_most_colour = 1.1;      // and colour alone must not make a poor match a good one.
const float k_learn_ramp = 0.3;       // How much more likeness than `k_doubt_below` it takes to learn in full.
const float k_recent_rate = 0.25;     // A poor spell is about four frames: one blurred frame is not.
const float k_same_look = 0.75;       // The correlation with the first frame's cells that leaves no doubt.
const float k_assurance_power = 1.25; // Puts a spell that calls for the wide search at about 0.5.

// The search for a missing object.
const float k_search_step = 0.75;   // Between wide windows, as a share of the room around the box: their rims fade.
const float k_relief = 0.01;        // What each frame of doubt takes off `k_regain`, as the object's look moves on,
const float k_least_wariness = 1.1; // down to this.
const float k_coasting = 0.85;      // What a frame of doubt keeps of the velocity.
const float k_lean = 0.8;           // How far the search moves towards a near miss.
const float k_roam = 2.0;           // How far from the box it may go, in sizes.
const float k_leap = 1.5;           // Further than the object can suddenly be, in sizes.
const float k_rival_reach = 0.5;    // How far a look-alike moves between two sights of it, in sizes.

// Size, aspect and angle.
const float k_shape_extent = 1.1; // Of a tile, in boxes: it holds the object's edge.
const float k_angle_slack = 0.08; // A turn that is none, in tiles. Most objects stay upright,
const float k_upright = 0.005;    // and a spring pulls the others back.

// The outline.
const float k_mask_slope = 0.25;    // How much less chance a sample needs at the centre of the box than at its edge.
const float k_mask_softness = 0.25; // The range of chances over which it becomes the object's.
const float k_edge_evidence = 32.0; // Over half a side: about one for each line of the grid, for or against.
const float k_edge_reach = 0.4;     // The width of the prior on an edge, in half sides.
const float k_edge_leak = 2.0;      // An edge with as much of the object beyond it as before it moves a seventh as far.
const float k_first_misfit = 0.25;  // An edge that was this far off on the first frame moves half as far.
const float k_clear_contrast = 0.5; // From here up, the outline is believed in full.
