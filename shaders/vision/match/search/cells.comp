// Writes the cells that survey.comp compares at one size: those of the whole picture, or of the template.
// One invocation owns one cell; a group shares nothing.
#include "vision/match/search/cells.glsl"

layout(local_size_x = THREADS_X, local_size_y = THREADS_Y) in;

layout(binding = 0) uniform sampler2D u_source;
layout(binding = 0) writeonly uniform image2D u_cells;
layout(location = 0) uniform ivec4 u_sizes; // Of the box, and of the template.
layout(location = 1) uniform ivec4 u_job;   // How many cells to write, and whether they are the template's.

void main() {
    ivec2 cell = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(cell, u_job.xy))) return;
    Grid grid = make_grid(u_sizes.xy, u_sizes.zw, SURVEY_CELLS);
    imageStore(u_cells, cell,
               u_job.z != 0 ? template_cell(u_source, grid, cell) : picture_cell(u_source, grid, ivec2(0), cell));
}
