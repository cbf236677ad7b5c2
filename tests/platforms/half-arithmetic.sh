#!/usr/bin/env bash
# Runs tests of half precision with packed arithmetic, which tests/run.sh cannot: Debian 12's Mesa only stores halves.
# Mesa 25's llvmpipe computes with them once it is told to offer AMD's extension. Run tests/run.sh first.
#
#   tests/platforms/half-arithmetic.sh          what CI runs: each kernel, and the report of an overflow
#   tests/platforms/half-arithmetic.sh --all    every test of half precision, which takes llvmpipe many minutes
set -euo pipefail
cd "$(dirname "$0")/../.."
case ${1:-} in
'') cases='the driver has arithmetic*,each kernel is right with any tile in half*,a run in half precision says*' ;;
--all) cases='*half precision*' ;;
*) echo "usage: $0 [--all]" >&2 && exit 2 ;;
esac
third_party/mesa-compilers.sh build/mesa-compilers

# Two versions of Mesa crash on one cache.
export LD_LIBRARY_PATH=$PWD/build/mesa-compilers/lib MESA_SHADER_CACHE_DISABLE=true
export __EGL_VENDOR_LIBRARY_FILENAMES=/usr/share/glvnd/egl_vendor.d/50_mesa.json LIBGL_ALWAYS_SOFTWARE=1
export MESA_EXTENSION_OVERRIDE=+GL_AMD_gpu_shader_half_float FNGFX_REQUIRE_HALF_ARITHMETIC=1
export FNGFX_TEST_SHADERS=$PWD/build/half-variants
rm -rf "$FNGFX_TEST_SHADERS"
build/bin/fngfx-tests --test-case="$cases"

# tests/lint.sh sees only the variants of tests/run.sh.
third_party/install.sh lint
grep -rlZ 'HALF_ARITHMETIC 1' "$FNGFX_TEST_SHADERS" | xargs -0 glslangValidator
