# shellcheck shell=bash
# Settings that spare llvmpipe work, for the scripts that run the tests.

# It allocates and frees large blocks in each dispatch; giving them back to the system costs a tenth of the time.
export MALLOC_MMAP_THRESHOLD_=$((32 << 20)) MALLOC_TRIM_THRESHOLD_=$((256 << 20))
# Mesa's cache stays in its usual place when a test moves XDG_CACHE_HOME, so that no shader is compiled twice.
export MESA_SHADER_CACHE_DIR=${MESA_SHADER_CACHE_DIR:-${XDG_CACHE_HOME:-~/.cache}}
