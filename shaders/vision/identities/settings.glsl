// The constants of the rules for identities. tests/accuracy/tune_identities.py writes them. Lengths are in a box's own
// sides, times in frames, and gains in natural logarithms of odds.
#ifndef TUNED
#define TUNED(name, value) const float name = value
#endif

// How an object moves, as standard deviations in one frame.
TUNED(k_wander, 0.031);    // Of its centre,
TUNED(k_stretch, 0.021);   // and of its sides.
TUNED(k_swerve, 0.01);     // Of its pace,
TUNED(k_turning, 0.084);   // and more of that as a share of its speed.
TUNED(k_growth, 0.0025);   // Of the pace of its sides.
TUNED(k_first_pace, 0.23); // Of the pace of a new one.
TUNED(k_parallax, 0.1);    // Of its centre, as a share of how far the camera moved it.
TUNED(k_slowing, 0.017);   // The share of its pace that an object loses in each frame that it is not seen.
TUNED(k_settling, 0.11);   // The same for its sides, in every frame.

// The error of a detection.
TUNED(k_centre_noise, 0.033);
TUNED(k_side_noise, 0.036);
TUNED(k_upright, 0.76);        // The share of both that it has in y, where limbs do not swing.
TUNED(k_usual_surprise, 0.51); // The squared error, over its variance, that a typical match has.
TUNED(k_weak_noise, 0.6);      // What a confidence of 0 adds to both, as a share.
TUNED(k_odd_sides, 0.089);     // What sides that differ from the expected ones add, as a share of the difference.

// How far the method's box drifts from its object in one frame.
TUNED(k_drift, 0.046);
TUNED(k_poor_drift, 0.076); // More at a score of 0,
TUNED(k_crowd_drift, 0.11); // and with another object right over it.
TUNED(k_side_drift, 1.4);   // Its sides drift so many times as far.
TUNED(k_inherited, 0.35);   // The share of a track's variance that the method's box starts with.
TUNED(k_slip, 6.7);         // How much a box that has drifted is doubted for leaving the course,
TUNED(k_surprise, 0.091);   // and how much the course is.

// The gain of a match.
TUNED(k_base_gain, 1.7);
TUNED(k_tail, 5.8); // The squared errors past which a miss costs less and less.
TUNED(k_centre_cost, 1.9);
TUNED(k_side_cost, 1.7);
TUNED(k_overlap_gain, 2.9);
TUNED(k_blind_cost, 0.77); // For supposing that the method has slipped.
TUNED(k_leap_cost, 4.0);   // For supposing that the object has leapt, or the video has.
TUNED(k_colour_gain, 3.1);
TUNED(k_same_colours, 0.088); // The distance of two looks at even odds.
TUNED(k_network_gain, 4.8);
TUNED(k_same_network, 0.25);
TUNED(k_colours_beside, 0.6); // What is left of the colours' say where a network has one.
TUNED(k_weak_cost, 3.6);
TUNED(k_shadow_cost, 3.8);      // More for a weak detection that overlaps a better one.
TUNED(k_weak_return_cost, 1.3); // More for a weak detection of a hidden track.
TUNED(k_hidden_cost, 0.36);
TUNED(k_seniority, 2.7);
TUNED(k_tentative_cost, 1.0);

// A track's life, in confidences.
TUNED(k_weak, 0.5);         // A detection under this begins no track.
TUNED(k_proof, 0.35);       // A track gets its id once its detections' evidence adds up to this.
TUNED(k_mature, 5.7);       // At this sum it has all of its grace:
TUNED(k_grace, 12.0);       // the frames after a detection for which a missed track is shown,
TUNED(k_misses, 4.1);       // and the keyframes,
TUNED(k_shown_drift, 0.39); // if it has drifted less than this
TUNED(k_covered, 0.7);      // and overlaps another's detection less than this.
TUNED(k_inside, 0.4);       // The share of a box that must be in the picture, between detections.
TUNED(k_look_rate, 0.041);
