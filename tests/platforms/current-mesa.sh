#!/usr/bin/env bash
# Runs the tests that need no window on conda-forge's Mesa, which micromamba puts in build-mesa/. Run tests/run.sh
# first. Arguments go to CTest. Remove the folder to get a newer Mesa.
set -euo pipefail
cd "$(dirname "$0")/../.."
mesa=$PWD/build-mesa/mesa
if [[ ! -e $mesa/lib/libEGL_mesa.so.0 ]]; then
    command -v micromamba >/dev/null || { echo "$0 needs micromamba, to install conda-forge's mesalib" >&2; exit 1; }
    micromamba create --quiet --yes --prefix "$mesa" --override-channels --channel conda-forge mesalib
fi

# Only the driver is replaced, with the C++ library that its LLVM needs. Two versions of Mesa crash on one cache.
export __EGL_VENDOR_LIBRARY_FILENAMES=$PWD/build-mesa/vendor.json MESA_SHADER_CACHE_DIR=$PWD/build-mesa/cache
printf '{"file_format_version": "1.0.0", "ICD": {"library_path": "%s"}}\n' "$mesa/lib/libEGL_mesa.so.0" \
    >"$__EGL_VENDOR_LIBRARY_FILENAMES"
export LD_PRELOAD=$mesa/lib/libstdc++.so.6

version=$(basename "$mesa"/conda-meta/mesalib-*.json | cut -d- -f2)
build/bin/fngfx info | grep -F "Mesa $version" || { echo "the programs do not get Mesa $version" >&2; exit 1; }
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error --exclude-regex '^app$' "$@"
