// How much each channel of features.comp counts.
#include "vision/dcf/model.glsl"

vec4 channel_gains(int slice) {
    vec4 colour = vec4(k_grey_gain, k_chroma_gain, k_chroma_gain, k_object_gain);
    return slice == 3 ? colour : vec4(1.0);
}
