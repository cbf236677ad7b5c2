#!/usr/bin/env bash
# Uses fngfx as other projects do, from outside the checkout. Run it after tests/run.sh, whose build it installs.
#
#   tests/package/run.sh             the checks that CI runs, which build the library once more
#   tests/package/run.sh --all       also those that build everything again in other ways
#   tests/package/run.sh NAME...     only these checks
set -euo pipefail
quick=(programs headers exports find_package plugin pkg_config c_library c_examples deb demo_script git_url)
slow=(subdirectory shared)
case ${1:-} in
'') checks=("${quick[@]}") ;;
--all) checks=("${quick[@]}" "${slow[@]}") ;;
*) checks=("$@") ;;
esac

root=$(cd "$(dirname "$0")/../.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -r "$root"/tests/package/{c,consumer,host} "$root/demo/embed/first" .
prefix="$work/moved prefix"

fail() {
    echo "FAILED: $*" >&2
    exit 1
}

# Shows a command's output only if it fails.
quietly() {
    "$@" >log 2>&1 || { cat log >&2 && fail "$*"; }
}

# build SOURCE FOLDER [OPTION]...: with no build type, so unoptimised.
build() {
    rm -rf "$2"
    quietly cmake -S "$1" -B "$2" -G Ninja "${@:3}"
    quietly cmake --build "$2" --parallel "$(nproc)"
}

install_and_move() {
    quietly cmake --install "$1" --prefix "$work/installed"
    rm -rf "$prefix"
    mv installed "$prefix"
}

check_programs() {
    if grep -rIlF -e "$root/" -e "$work/installed" "$prefix"; then fail "these files are not relocatable"; fi
    if find "$prefix" -name detail | grep .; then fail "private headers were installed"; fi
    quietly "$prefix/bin/fngfx" track --scene --frames 2 --method ncc --screenshot scene.png
    quietly "$prefix/bin/fngfx" models
    quietly "$prefix/bin/fngfx-demo" --help
}

# Each public header compiles alone and brings in no GL header, and Clang takes the embedded shaders.
check_headers() {
    mkdir alone
    while read -r header; do
        printf '#include <%s>\n#if defined(GL_TRUE) || defined(EGL_TRUE)\n#error "a GL header"\n#endif\n' "$header" \
            >"alone/${header//\//_}.cpp"
    done < <(find "$prefix/include" -name '*.h' -printf '%P\n')
    for compiler in g++ clang++; do
        printf '%s\0' alone/*.cpp | xargs -0 -n 4 -P "$(nproc)" \
            "$compiler" -std=c++20 -fsyntax-only -Wall -Wextra -Wpedantic -Wshadow -Werror -I "$prefix/include"
    done
    # clang-tidy has Clang read every other source of the library.
    clang++ -std=c++20 -fsyntax-only -I "$root/engine" "$root/build/engine/fngfx_gfx_shaders.cpp"
}

check_exports() {
    "$root/tests/package/exports.sh" "$(dirname "$(find "$prefix" -name libfngfx_gfx.a)")"
}

check_find_package() {
    build consumer found -DCMAKE_PREFIX_PATH="$prefix" -DCMAKE_DISABLE_FIND_PACKAGE_{ONNX,Protobuf}=ON
    quietly found/track
    quietly found/all_targets
    # The program of the embedding guide.
    build first guide -DCMAKE_PREFIX_PATH="$prefix"
    quietly guide/first
}

# A plugin with fn::gfx_onnx in it has no name in common with the Protobuf, ONNX or protozero of its host.
check_plugin() {
    build host hosted -DCMAKE_PREFIX_PATH="$prefix"
    quietly hosted/host hosted/libplugin.so
    ldd hosted/libplugin.so >needed
    if grep -E 'lib(protobuf|onnx)' needed; then fail "the plugin needs these libraries"; fi
    find "$prefix" -name 'libfngfx_gfx_onnx.*' -type f -exec nm --demangle {} + >symbols
    grep -q onnx_load symbols || fail "the library's symbols were not listed"
    if grep -E '\b(google|onnx|protozero)::' symbols; then fail "these symbols could clash with a host's"; fi
}

check_pkg_config() {
    local folder flags
    ln -sfn "$prefix" linked # pkg-config has no way to quote a space for a shell
    folder=$(dirname "$(find "$work/linked/" -name fngfx.pc)")
    read -ra flags < <(PKG_CONFIG_PATH=$folder pkg-config --cflags --libs fngfx-headless fngfx-onnx)
    quietly c++ -std=c++20 consumer/all_targets.cpp -o all_targets "${flags[@]}"
    LD_LIBRARY_PATH=$folder/.. quietly ./all_targets
}

check_c_library() {
    "$root/tests/package/c_exports.sh" "$(find "$prefix" -name libfngfx.so.1)" "$prefix/include/fngfx.h"
    # A field that is added later must not fall into what was padding, which an older binary never set.
    for compiler in gcc clang; do
        "$compiler" -x c -std=c99 -pedantic -Wall -Wextra -Wpadded -Werror -fsyntax-only "$prefix/include/fngfx.h"
    done
    build c in_c -DCMAKE_PREFIX_PATH="$prefix"
    quietly in_c/linked
}

check_c_examples() {
    local folder flags
    ln -sfn "$prefix" linked
    folder=$(dirname "$(find "$work/linked/" -name libfngfx.so.1)")
    read -ra flags < <(PKG_CONFIG_PATH=$folder/pkgconfig pkg-config --cflags --libs fngfx-c)
    quietly cc -std=c99 c/linked.c -o with_pkg_config "${flags[@]}"
    LD_LIBRARY_PATH=$folder quietly ./with_pkg_config
    quietly cc -std=c99 -pedantic -Wall -Wextra -Werror "$root/demo/c/host.c" -I linked/include -lEGL -lGL -ldl -o c_host
    finds_square() {
        quietly "$@" "$folder/libfngfx.so.1"
        grep -qE 'box at (189|190|191), (119|120|121)$' log || { cat log >&2 && fail "$* lost the square"; }
    }
    finds_square ./c_host
    finds_square "$(sed -n 's/^FNGFX_TEST_PYTHON:[A-Z]*=//p' "$root/build/CMakeCache.txt")" "$root/demo/c/track.py"
}

check_deb() {
    quietly cpack --config "${1:-$root/build}/CPackConfig.cmake" -B deb
    [[ $(dpkg-deb --field deb/fngfx_*.deb Depends) == *libavformat* ]] || fail "the .deb does not depend on FFmpeg"
    rm -rf unpacked
    dpkg-deb --extract deb/fngfx_*.deb unpacked
    quietly unpacked/usr/bin/fngfx info
    test -f unpacked/usr/include/gfx/gl_loader.h || fail "the .deb has no headers"
    [[ -f unpacked/usr/include/fngfx.h && -n $(find unpacked -name libfngfx.so.1) ]] || fail "the .deb has no C API"
}

# The first run on a machine with no display.
check_demo_script() {
    quietly env -u DISPLAY -u WAYLAND_DISPLAY "$root/demo/run.sh" --frames 3 --screenshot first.png
    grep -q '^2,.*,tracked,' log || fail "demo/run.sh printed no tracks"
    test -s first.png || fail "demo/run.sh saved no picture"
}

# embedded FOLDER OPTION...: the consumer builds fngfx itself, with every optional dependency out of reach.
embedded() {
    build consumer "$@" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
        -DCMAKE_DISABLE_FIND_PACKAGE_{PkgConfig,ONNX,Protobuf,doctest,CLI11,glfw3,CURL}=ON
    quietly "$1/track"
    if grep '"command".*consumer/track.cpp' "$1/compile_commands.json" | grep -E ' -(W|O|f|DNDEBUG)'; then
        fail "fngfx changed the consumer's flags"
    fi
    if grep -E '"file".*/(demo|tests|engine/c|engine/gfx/(onnx|headless))/' "$1/compile_commands.json"; then
        fail "more than fn::gfx was built"
    fi
}

# As a shared library, since the main build is static. It exports nothing of its loader.
check_git_url() {
    git init -q -b main repository
    cp -r "$root"/{CMakeLists.txt,assets,cmake,demo,engine,shaders,tests,third_party} repository
    git -C repository add -A
    git -C repository -c user.name=test -c user.email=test@example.invalid -c commit.gpgsign=false commit -qm Snapshot
    embedded fetched -DFNGFX_GIT_URL="file://$work/repository" -DBUILD_SHARED_LIBS=ON
    nm -D --defined-only "$(find fetched -name libfngfx_gfx.so)" >symbols
    if grep -v ' _Z' symbols; then fail "the library exports C symbols"; fi
}

check_subdirectory() {
    CC=clang CXX=clang++ embedded added -DFNGFX_FOLDER="$root"
}

check_shared() {
    build "$root" shared -DBUILD_SHARED_LIBS=ON -DFNGFX_TESTS=OFF -DCMAKE_BUILD_TYPE=None
    install_and_move shared
    check_deb shared
    rm -rf shared
    check_programs
    check_find_package
    check_plugin
    check_pkg_config
    check_c_library
    check_c_examples
}

install_and_move "$root/build"
for check in "${checks[@]}"; do
    start=$SECONDS
    "check_$check"
    echo "package: $check ok ($((SECONDS - start)) s)"
done
