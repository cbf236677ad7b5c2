#!/usr/bin/env bash
# Runs the README's two commands on a minimal Debian 13, in a chroot in build-debian13/. Needs root.
#
#   tests/platforms/debian13.sh               demo/run.sh, then tests/run.sh
#   tests/platforms/debian13.sh COMMAND...    that command instead, in the chroot's copy of the working tree
#
# The chroot keeps its packages and its build. Remove the folder to start from nothing.
set -euo pipefail
cd "$(dirname "$0")/../.."
((EUID == 0)) || { echo "$0 needs root, for the chroot" >&2; exit 1; }
root=$PWD/build-debian13

third_party/install.sh chroot
# debootstrap removes its own folder when it has finished.
if [[ ! -e $root/etc/debian_version || -e $root/debootstrap ]]; then
    rm -rf --one-file-system "$root"
    debootstrap --variant=minbase trixie "$root"
fi

# Times are kept, so that only what changed is built again.
mkdir -p "$root"/{fngfx,shared}
find "$root/fngfx" -mindepth 1 -maxdepth 1 ! -name build -exec rm -rf {} +
git -c safe.directory="$PWD" ls-files -z --cached --others --exclude-standard |
    tar -c --null -T - --ignore-failed-read | tar -x -C "$root/fngfx"
# pip trusts what this machine trusts, which matters behind a proxy.
cp /etc/ssl/certs/ca-certificates.crt "$root/etc/host-certificates.crt"

# The mounts are in a namespace of their own, so none outlives the command.
inside() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    unshare --mount bash -ec '
        mount --rbind /dev "$0/dev"
        mount -t proc proc "$0/proc"
        mount --rbind /sys "$0/sys"
        [[ ! -d ../shared ]] || mount --bind -o ro ../shared "$0/shared"
        exec chroot "$0" "$@"' "$root" \
        env -i -C /fngfx HOME=/root LANG=C.UTF-8 PATH=/usr/sbin:/usr/bin PIP_CERT=/etc/host-certificates.crt \
        FNGFX_WERROR="${FNGFX_WERROR:-}" "$@"
}

if (($# > 0)); then
    inside "$@"
else
    rm -f "$root/fngfx/build/demo.png"
    inside demo/run.sh >"$root/tracks.csv"
    grep -q '^89,.*,tracked,' "$root/tracks.csv" || { echo "demo/run.sh printed no tracks" >&2; exit 1; }
    [[ -s $root/fngfx/build/demo.png ]] || { echo "demo/run.sh saved no picture" >&2; exit 1; }
    inside tests/run.sh
fi
