// Reading a picture, whatever its origin and format. A kernel declares a sampler and an `ivec4` for each picture, and
// Gpu::bind_picture sets both:
//
//     layout(binding = 0) uniform sampler2D u_image;
//     layout(location = 0) uniform ivec4 u_image_info;   // width, height, flags, unused
//
// Positions are in pixels from the top left, with pixel centres at +0.5.

const int k_image_flipped = 1;
const int k_image_grey = 2;
const int k_image_encode_srgb = 4;

vec3 srgb_encode(vec3 linear) {
    vec3 curve = 1.055 * pow(max(linear, 0.0031308), vec3(1.0 / 2.4)) - 0.055;
    return mix(curve, 12.92 * linear, lessThanEqual(linear, vec3(0.0031308)));
}

// The texel that holds pixel `p`.
ivec2 image_texel(ivec4 info, ivec2 p) {
    return (info.z & k_image_flipped) != 0 ? ivec2(p.x, info.y - 1 - p.y) : p;
}

// A texel as a pixel. An sRGB texture gives back its stored bytes unless linear light was asked for.
vec4 image_colour(int flags, vec4 colour) {
    if ((flags & k_image_encode_srgb) != 0) colour.rgb = round(srgb_encode(colour.rgb) * 255.0) / 255.0;
    return (flags & k_image_grey) != 0 ? colour.rrra : colour;
}

// Pixel `p`, which must be inside the picture.
vec4 image_fetch(sampler2D image, ivec4 info, ivec2 p) {
    return image_colour(info.z, texelFetch(image, image_texel(info, p), 0));
}

// Outside the picture, the nearest pixel.
vec4 image_fetch_clamped(sampler2D image, ivec4 info, ivec2 p) {
    return image_fetch(image, info, clamp(p, ivec2(0), info.xy - 1));
}

// Bilinear in full float precision, the same on every driver and for every format.
vec4 image_bilinear(sampler2D image, ivec4 info, vec2 position) {
    vec2 corner = floor(position - 0.5);
    vec2 t = position - 0.5 - corner;
    ivec2 p = ivec2(corner);
    vec4 top = mix(image_fetch_clamped(image, info, p), image_fetch_clamped(image, info, p + ivec2(1, 0)), t.x);
    vec4 bottom =
        mix(image_fetch_clamped(image, info, p + ivec2(0, 1)), image_fetch_clamped(image, info, p + ivec2(1, 1)), t.x);
    return mix(top, bottom, t.y);
}

float luma(vec3 colour) {
    return dot(colour, vec3(0.299, 0.587, 0.114));
}

uint luma8(uvec3 bytes) {
    return (299u * bytes.r + 587u * bytes.g + 114u * bytes.b + 500u) / 1000u;
}
