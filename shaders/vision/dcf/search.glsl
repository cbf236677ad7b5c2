// Which window of which track a group of features.comp or locate.comp owns. Window 0 is the near one.
#include "vision/dcf/model.glsl"

// The near window; the wide ones of the tracks that turned out to need them; all five at once; a new track's.
const int k_near = 0, k_wide = 1, k_everywhere = 2, k_start = 3;
layout(location = 0) uniform int u_purpose;

int searched_slot() {
    return u_purpose == k_wide ? searching[gl_WorkGroupID.x] : listed[gl_WorkGroupID.x];
}

int searched_window() {
    return int(gl_WorkGroupID.y) + int(u_purpose == k_wide);
}
