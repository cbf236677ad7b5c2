#!/usr/bin/env bash
# Runs the linters and mypy on the given files, or on the whole project. Run tests/run.sh first: clang-tidy needs the
# build, and glslangValidator reads the shader variants that the tests compiled.
set -euo pipefail
cd "$(dirname "$0")/.."

third_party/install.sh lint
if (($# > 0)); then files=("$@"); else mapfile -t files < <(git ls-files --cached --others --exclude-standard); fi
failed=()

# check NAME COMMAND...
check() {
    local start=$SECONDS outcome=ok
    "${@:2}" || { outcome=FAILED && failed+=("$1"); }
    echo "lint: $1 $outcome ($((SECONDS - start)) s)"
}

matching() {
    printf '%s\n' "${files[@]}" | grep -E "$1" || true
}

# on PATTERN COMMAND...: runs the command on the files whose names match.
on() {
    matching "$1" | xargs -rd '\n' "${@:2}"
}

python_tools=build/python-tools
if [[ ! -x $python_tools/bin/mypy ]]; then
    python3 -m venv "$python_tools"
    "$python_tools/bin/pip" install --quiet --disable-pip-version-check -r third_party/lint-requirements.txt
fi

check clang-format on '\.(h|c|cpp|comp|glsl|vert|frag)$' clang-format --dry-run --Werror
check shellcheck on '\.sh$|^\.ci/run$' shellcheck
check ruff on '\.py$' "$python_tools/bin/ruff" check --quiet
check ruff-format on '\.py$' "$python_tools/bin/ruff" format --quiet --diff
check mypy on '\.py$' "$python_tools/bin/mypy" --no-error-summary

llvm_headers=$(dirname "$(realpath "$(command -v clang-tidy)")")/../include
plugin=$PWD/build/own-code-$(clang-tidy --version | sed -nE 's/.*LLVM version ([0-9.]+).*/\1/p').so
clang_tidy=(clang-tidy --config-file=.clang-tidy --load="$plugin" --checks=fngfx-own-code --quiet)
# A plugin that hid everything would pass everything, so a known fault must still be found.
make_plugin() {
    [[ ! $plugin -nt tests/lint/own_code.cpp ]] || return 0
    clang++ -std=c++17 -shared -fPIC -fno-rtti -DNDEBUG -isystem "$llvm_headers" tests/lint/own_code.cpp -o "$plugin" ||
        return 1
    printf '#include <vector>\nbool none(const std::vector<int>& v) { return v.size() == 0; }\n' >build/fault.cpp
    [[ $("${clang_tidy[@]}" build/fault.cpp -- 2>&1) != *readability-container-size-empty* ]] || return 0
    rm "$plugin"
    echo "error: with tests/lint/own_code.cpp, clang-tidy misses the fault in build/fault.cpp" >&2
    return 1
}

# clang-tidy reads a source as the compiler does: in the unity file that includes it, if there is one.
# tidy BUILD [ARGUMENT...], with the sources on standard input.
tidy() {
    local sources unity file
    mapfile -t sources
    ((${#sources[@]} > 0)) || return 0
    make_plugin || return 1
    mapfile -t unity < <(find "$1" -name 'unity_*.cxx')
    for file in "${sources[@]}"; do
        grep -lF "/$file\"" /dev/null "${unity[@]}" || echo "$file"
    done | sort -u | xargs -d '\n' -n 1 -P "$(nproc)" "${clang_tidy[@]}" -p "$1" \
        --extra-arg=-fno-caret-diagnostics --extra-arg=-Wno-unknown-warning-option "${@:2}"
}
for_windows='/(windows|wgl|win32)/'
# tests/package and tests/lint are not in the build, so they lack the definitions of ONNX's target, and LLVM's headers.
check clang-tidy tidy build --extra-arg=-D{ONNX_ML=1,ONNX_NAMESPACE=onnx} --extra-arg=-isystem"$llvm_headers" \
    < <(matching '\.cpp$' | sed -E "\#$for_windows#d")
if [[ -d build-windows/static ]]; then
    # Clang does not find the C++ headers of Debian's MinGW by itself.
    headers=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)
    # Nor does it know the flag that CMake gives MinGW for hidden inline functions.
    sed -i 's/ -fno-keep-inline-dllexport//' build-windows/static/compile_commands.json
    check clang-tidy-windows tidy build-windows/static --extra-arg=--target=x86_64-w64-mingw32 \
        --extra-arg=-isystem"$headers"{,/x86_64-w64-mingw32,/backward} < <(matching "$for_windows.*\.cpp\$")
else
    echo "clang-tidy leaves out the sources for Windows until tests/platforms/windows.sh has run." >&2
fi

# The files are on standard input. The validator names each one that it reads: only those with a message are shown, and
# only the first, since a fault in one include repeats in every variant.
validate_glsl() {
    # shellcheck disable=SC2016 # The inner shell expands these.
    xargs -rd '\n' -n 100 -P "$(nproc)" bash -c 'log=$(glslangValidator "$@" 2>&1) || { echo "$log"; exit 1; }' _ |
        awk '/^[^ ]+\.(comp|vert|frag)$/ { file = $0; next } NF && shown++ < 30 { print file ": " $0 }' >&2
}
check glsl validate_glsl < <(matching '\.(vert|frag)$')

# Every variant of every shader passes the reference compiler.
validate_variants() {
    local shader status=0
    for shader in $(cd shaders && find . -name '*.comp'); do
        [[ -d build/shader-variants/$shader ]] || { echo "no test compiled shaders/$shader" >&2; status=1; }
    done
    find build/shader-variants -type f | validate_glsl && return "$status"
}
(($# > 0)) || check variants validate_variants

((${#failed[@]} == 0)) || { echo "Lint FAILED: ${failed[*]}" >&2 && exit 1; }
echo "Lint passed."
