#!/usr/bin/env bash
# Checks what the C++ libraries export: every public function, and of detail/ only what one of them needs of another.
# It links the static libraries in FOLDER into shared ones, which is what a shared build does with the same objects.
#
#   tests/package/exports.sh FOLDER
set -euo pipefail
export LC_ALL=C
folder=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

link() {
    c++ -shared -o "$1.so" -Wl,--no-undefined,--whole-archive "$folder/libfngfx_$1.a" -Wl,--no-whole-archive "${@:2}"
}
link gfx -pthread
link gfx_headless ./gfx.so -lEGL
link gfx_onnx ./gfx.so

# names TYPE NM'S ARGUMENT...: the library's own functions of that type.
names() {
    nm --demangle "${@:2}" | sed -nE "s/^[0-9a-f ]{16} $1 (fn::gfx::)/\1/p" | sort -u
}
names T "$folder"/libfngfx_gfx{,_headless,_onnx}.a | grep -v '^fn::gfx::detail::' >public
names T --dynamic ./*.so >exported
# The destructors of the public objects are inline, and call the deleter.
{ names U --dynamic ./*.so && grep -F 'detail::StateDeleter::' exported; } | sort -u - public >wanted

if comm -23 public exported | grep .; then echo "FAILED: these public functions lack FNGFX_EXPORT" >&2 && exit 1; fi
if comm -13 wanted exported | grep .; then echo "FAILED: these private functions are exported for no one" >&2 && exit 1; fi
echo "exports: $(wc -l <public) public functions, and $(comm -13 public exported | wc -l) private ones"
