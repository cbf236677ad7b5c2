#!/usr/bin/env bash
# Builds the libraries for Windows with MinGW, static and shared, in build-windows/. Under Wine it runs the
# engine's tests on the static ones, and programs of another project on an installed package of each kind.
#
#   tests/platforms/windows.sh            what CI runs: each of the engine's tests once, but for the longest
#   tests/platforms/windows.sh --build    the first half of that, which needs no Wine
#   tests/platforms/windows.sh --run      the second half, which builds nothing
#   tests/platforms/windows.sh --all      also those, the tests' other settings, and all of that on the DLLs too
set -euo pipefail
cd "$(dirname "$0")/../.."
mode=${1:-}
case $mode in
'' | --build | --run) shared_tests=OFF filter=(--label-exclude 'baseline|gpu|long' --exclude-regex '^(vision|soak|slow)$') ;;
--all) shared_tests=ON filter=() ;;
*) echo "usage: $0 [--build | --run | --all]" >&2 && exit 2 ;;
esac
top=$PWD/build-windows wine=$PWD/tests/platforms/wine.sh

# build KIND TESTS [CMAKE OPTION...]
build() {
    local build=$top/$1 start=$SECONDS
    # -O1 is the quickest to build: with -O0, MinGW's linker loses more time than its compiler saves.
    cmake --preset mingw -B "$build" -DFNGFX_TESTS="$2" -DCMAKE_CROSSCOMPILING_EMULATOR="$wine" "${@:3}" \
        -DCMAKE_CXX_FLAGS_RELEASE=-O1 --log-level=WARNING --no-warn-unused-cli
    cmake --build "$build" --parallel "$(nproc)"

    rm -rf "$build"/{installed,user}
    cmake --install "$build" --prefix "$build/installed" >/dev/null
    tests/package/c_exports.sh "$build/installed/bin/fngfx.dll" "$build/installed/include/fngfx.h"
    cmake -S tests/package/win32 -B "$build/user" -G Ninja --toolchain "$PWD/cmake/mingw.cmake" --log-level=WARNING \
        -DCMAKE_FIND_ROOT_PATH="$build/installed;$top/headers"
    cmake --build "$build/user" --parallel "$(nproc)"
    echo "windows: $1 built ($((SECONDS - start)) s)"
}

# run KIND TESTS
run() {
    local build=$top/$1 start=$SECONDS program
    [[ $2 == OFF ]] || ctest --test-dir "$build" --parallel "$(nproc)" --output-on-failure --no-tests=error "${filter[@]}"
    for program in all_targets first own_window threads in_c; do
        WINEPATH="$WINEPATH;$build/installed/bin" "$wine" "$build/user/$program.exe" ||
            { echo "FAILED: $program.exe on the $1 libraries, with status $?" >&2 && exit 1; }
    done
    echo "windows: $1 ok ($((SECONDS - start)) s)"
}

if [[ $mode != --run ]]; then
    third_party/mingw-headers.sh "$top/headers"
    build static ON
    build shared "$shared_tests" -DBUILD_SHARED_LIBS=ON
fi
[[ $mode != --build ]] || exit 0

# shellcheck source=/dev/null
source tests/support/llvmpipe.sh
# Wine reaches OpenGL through an X display. It finds MinGW's run-time DLLs on its PATH, and installs no Mono or Gecko.
WINEPATH=$(for dll in libstdc++-6 libwinpthread-1; do
    dirname "$(x86_64-w64-mingw32-g++-posix -print-file-name=$dll.dll)"
done | xargs realpath | paste -sd ';')
export WINEPATH WINEPREFIX=$top/wine WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe,winedbg.exe,winebus.sys=d'
export LC_ALL=C.UTF-8 # Wine names Linux's files in this encoding.
coproc xvfb { exec Xvfb -displayfd 1 -nolisten tcp -noreset; }
# shellcheck disable=SC2154 # coproc sets it.
trap 'wineserver --kill || true; kill $xvfb_PID' EXIT
read -ru "${xvfb[0]}" display
export DISPLAY=:$display
mkdir -p "$WINEPREFIX"
wineserver --persistent
"$wine" wineboot >"$top/wineboot.log" # Makes the prefix, before tests that run at once can race to.

# Mesa's cache of shaders serves Wine too, so the tests are much quicker after tests/run.sh.
run static ON
run shared "$shared_tests"
