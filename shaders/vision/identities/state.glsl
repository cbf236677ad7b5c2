// The state of the rules for identities. `tracks` are the method's boxes, which the host does not see.
#include "vision/identities/gain.glsl"
#include "vision/tracker/tracks.glsl"

// A ring of rows, one for each picture that is kept, each with an estimate for every slot.
layout(std430, binding = 3) buffer Estimates {
    Estimate estimates[];
};

layout(std430, binding = 4) buffer Lives {
    Life lives[];
};

int estimate_index(int row, int slot) {
    return row * tracks.length() + slot;
}
