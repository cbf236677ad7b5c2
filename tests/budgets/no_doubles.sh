#!/usr/bin/env bash
# Fails if a shader uses doubles, which many Intel GPUs emulate at a cost of minutes of compiling. It reads the shader
# files, and any folders of generated shaders that are named.
#
#   tests/budgets/no_doubles.sh [FOLDER...]
set -euo pipefail
cd "$(dirname "$0")/../.."

# Outside a comment: a type, a function that makes one, or a number with the suffix.
use='^(?:(?!//).)*?(\b(double|dvec[234]|dmat[234](x[234])?|(un)?packDouble2x32)\b|[0-9.](lf|LF)\b)'
status=0
grep -rnP --include='*.'{comp,glsl,vert,frag} "$use" shaders demo tests "$@" >&2 || status=$?
((status != 0)) || echo "No shader may use doubles; shaders/wide.glsl and shaders/uint64.glsl stand in for them." >&2
((status == 1))
