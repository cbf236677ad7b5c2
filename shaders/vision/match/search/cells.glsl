// A box of a picture and the template, compared on one grid of cells.
//
// With as many cells as the box has pixels, the cells are those pixels and the score is exact. With fewer, each is the
// mean over almost two pitches: narrower cells would make a thin line count for much or nothing by where it falls.

// Bounds an invocation's loops. Only cells of a reduced grid are wider than this. They read a mipmap, because a
// template and a picture that skipped different pixels would not agree on fine detail. Only a very thin cell must skip
// some.
const int k_most_samples = 32;

struct Grid {
    ivec2 cells;
    vec2 pitch; // In pixels of the picture.
    vec2 zoom;  // The template's pixels for one of the picture's.
};

// Some drivers multiply by the reciprocal, and would miss 1.
vec2 ratio(ivec2 a, ivec2 b) {
    return mix(vec2(a) / vec2(b), vec2(1.0), equal(a, b));
}

Grid make_grid(ivec2 box, ivec2 pattern, int most_cells) {
    ivec2 cells = min(box, most_cells);
    return Grid(cells, ratio(box + 1, cells + 1), ratio(pattern, box));
}

// Outside the texture, the nearest texel. It sums about the first, so that equal texels give exactly their value.
vec4 mean_over(sampler2D values, vec2 low, vec2 width) {
    int enough = findMSB(int(max(width.x, width.y)) / k_most_samples) + 1,
        fits = findMSB(int(min(width.x, width.y)) | 1);
    int level = min(min(enough, fits), textureQueryLevels(values) - 1);
    low = ldexp(low, ivec2(-level));
    width = ldexp(width, ivec2(-level));
    ivec2 first = ivec2(floor(low)), last = ivec2(ceil(low + width)) - 1;
    ivec2 edge = max(textureSize(values, 0) >> level, 1) - 1;
    vec4 base = texelFetch(values, clamp(first, ivec2(0), edge), level), sum = vec4(0.0);
    if (first == last) return base;
    ivec2 stride = (last - first) / k_most_samples + 1;
    float total = 0.0;
    for (int y = first.y; y <= last.y; y += stride.y) {
        for (int x = first.x; x <= last.x; x += stride.x) {
            vec2 covered = min(vec2(ivec2(x, y) + stride), low + width) - max(vec2(x, y), low);
            sum += covered.x * covered.y * (texelFetch(values, clamp(ivec2(x, y), ivec2(0), edge), level) - base);
            total += covered.x * covered.y;
        }
    }
    return base + sum / total;
}

// `corner` is that of the box.
vec4 picture_cell(sampler2D values, Grid grid, ivec2 corner, ivec2 cell) {
    return mean_over(values, vec2(corner) + vec2(cell) * grid.pitch, 2.0 * grid.pitch - 1.0);
}

// The mean over one texel's width is bilinear, which is what enlarges the template.
vec4 template_cell(sampler2D taps, Grid grid, ivec2 cell) {
    vec2 width = (2.0 * grid.pitch - 1.0) * grid.zoom, extra = max(1.0 - width, 0.0);
    return mean_over(taps, vec2(cell) * grid.pitch * grid.zoom - 0.5 * extra, width + extra);
}
