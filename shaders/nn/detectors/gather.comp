// Makes candidates of anyone's boxes. One invocation owns one record; a group shares nothing.
#define BOXES_BINDING 0
#define BOXES_LOCATION 1
#include "box_buffer.glsl"
#include "nn/detectors/append.glsl"

void main() {
    int i = int(gl_GlobalInvocationID.x);
    if (box_in_use(i)) append_candidate(Candidate(box_at(i), box_score(i), box_class(i), uint(i)));
}
