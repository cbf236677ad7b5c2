#!/usr/bin/env bash
# Compiles the kernels of the main jobs with Mesa's compilers for AMD and Intel, and names each that spills too many
# registers or takes too long. No GPU is needed. Run tests/run.sh first, or name another configured folder.
# The figures of every kernel are left in <build>/budgets/<chip>.txt.
#
#   [FNGFX_BUILD=build] [FNGFX_CHIPS="navi21 skl icl tgl"] tests/budgets/run.sh [JOB...] [--model FILE...]
set -euo pipefail
cd "$(dirname "$0")/../.."

build=$(realpath "${FNGFX_BUILD:-build}")
read -ra chips <<<"${FNGFX_CHIPS:-navi21 skl icl tgl}"
third_party/mesa-compilers.sh "$build/mesa-compilers"
cmake --build "$build" --target fngfx-budgets

# check_chip CHIP [ARGUMENT...]
check_chip() {
    local chip=$1 lib=$build/mesa-compilers/lib
    local device=(LD_PRELOAD="$lib/libintel_noop_drm_shim.so" INTEL_STUB_GPU_PLATFORM="$chip")
    [[ $chip != navi* ]] || device=(LD_PRELOAD="$lib/libamdgpu_noop_drm_shim.so" AMDGPU_GPU_ID="$chip" AMD_DEBUG=useaco)
    mkdir -p "$build/budgets/$chip"
    # Naming Mesa keeps EGL from choosing a real GPU of another maker. The stand-ins complain of each request
    # that they ignore. With a thread of its own, Mesa would drop the messages that count the spills.
    env "${device[@]}" LD_LIBRARY_PATH="$lib" MESA_SHADER_CACHE_DISABLE=true GALLIUM_THREAD=0 \
        __EGL_VENDOR_LIBRARY_FILENAMES=/usr/share/glvnd/egl_vendor.d/50_mesa.json \
        "$build/bin/fngfx-budgets" --chip "$chip" --folder "$build/budgets/$chip" "${@:2}" \
        2> >(grep -viE '^(Unknown )?drm_' >&2) >"$build/budgets/$chip.txt" || return 1
    tail -n 1 "$build/budgets/$chip.txt"
}
export -f check_chip
export build

failed=0
generated=()
[[ ! -d $build/shader-variants ]] || generated=("$build/shader-variants")
tests/budgets/no_doubles.sh "${generated[@]}" || failed=1
printf '%s\n' "${chips[@]}" | xargs -P "$(nproc)" -I{} bash -c 'check_chip "$@"' _ {} "$@" || failed=1

if ((failed == 0)); then
    echo "Every kernel is within the budgets."
else
    echo "The budgets are not met; docs/testing.md gives them." >&2
    exit 1
fi
