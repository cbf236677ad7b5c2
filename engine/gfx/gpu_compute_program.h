// Compute programs from the host's own GLSL.
#pragma once

#include "gfx/status.h"

#include <string>
#include <string_view>

#pragma push_macro("Status")
#undef Status

namespace fn::gfx {

/// Not an owner: the program lives until `delete_compute_program`, or until its module context is destroyed.
struct ComputeProgram {
    bool ok = false;
    unsigned program = 0; ///< GL's name, for `glUseProgram` and `glUniform*`.
    std::string err_msg;  ///< The driver's messages, each with its place as `body:LINE` or `preamble:LINE`.
    Status status;
};

/// Compiles `#version 430 core`, then `preamble` (defines, extensions), a group of `local_size_x` invocations and
/// `body`.
///
/// `gl_GlobalInvocationID`, `gl_WorkGroupID` and `gl_NumWorkGroups` keep their meaning when `dispatch_1d` has to split
/// a dispatch. Names that begin with `fngfx_` are reserved.
FNGFX_EXPORT ComputeProgram compile_compute(std::string_view body, int local_size_x, std::string_view preamble = {});

/// Deletes a program that `compile_compute` made in the current context. Does nothing for 0.
FNGFX_EXPORT Status delete_compute_program(unsigned program);
/// The same, and empties `program`.
FNGFX_EXPORT Status delete_compute_program(ComputeProgram& program);

} // namespace fn::gfx

#pragma pop_macro("Status")
