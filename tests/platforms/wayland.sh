#!/usr/bin/env bash
# Opens the window on Wayland screens at scales 1 and 2, and checks its size. It needs a GLFW that speaks Wayland, as
# Debian 13's does, and the programs in build/bin:
#
#   tests/platforms/debian13.sh tests/platforms/wayland.sh
set -euo pipefail
cd "$(dirname "$0")/../.."
third_party/install.sh wayland
cmake --build build --parallel "$(nproc)" --target fngfx-demo

work=$(mktemp -d)
trap 'jobs -p | xargs -r kill; rm -rf "$work"' EXIT
export XDG_RUNTIME_DIR=$work XDG_SESSION_TYPE=wayland
unset DISPLAY
# Weston runs on an X display, since its headless back end has no seat, without which GLFW 3.4 crashes.
coproc xvfb { exec Xvfb -displayfd 1 -screen 0 1920x1080x24 -nolisten tcp -noreset; }
read -ru "${xvfb[0]}" display

# check SCALE EXPECTED [ARGUMENT...]: on a screen of 1920x1080 pixels, the window has EXPECTED pixels.
check() {
    local scale=$1 expected=$2 size
    export WAYLAND_DISPLAY=scale-$scale
    if [[ ! -S $work/$WAYLAND_DISPLAY ]]; then
        DISPLAY=:$display weston --no-config --backend=x11 --renderer=pixman --socket="$WAYLAND_DISPLAY" \
            --log="$work/log" --scale="$scale" --width=$((1920 / scale)) --height=$((1080 / scale)) &
        until [[ -S $work/$WAYLAND_DISPLAY ]]; do
            kill -0 $! || { cat "$work/log" >&2 && exit 1; }
            sleep 0.1
        done
    fi
    build/bin/fngfx-demo --frames 5 --screenshot "$work/window.png" "${@:3}" >/dev/null
    size=$(file "$work/window.png" | sed -E 's/.*, ([0-9]+) x ([0-9]+),.*/\1x\2/')
    [[ $size == "$expected" ]] || { echo "at scale $scale the window has $size pixels, not $expected" >&2; exit 1; }
    echo "wayland: $size at scale $scale ok"
}

check 1 1440x810
check 2 1440x810
check 2 960x540 --size 960x540
