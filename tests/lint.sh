#!/usr/bin/env bash
# Runs the linters and mypy on the given files, or on the whole project. Run tests/run.sh first: clang-tidy needs the
# build, and glslangValidator reads the shader variants that the tests compiled.
set -euo pipefail
cd "$(dirname "$0")/.."

third_party/install.sh lint
if (($# > 0)); then files=("$@"); else mapfile -t files < <(git ls-files --cached --others --exclude-standard); fi
failed=0

# check PATTERN COMMAND...: runs the command on the files whose names match.
check() {
    { printf '%s\n' "${files[@]}" | grep -E "$1" || true; } | xargs -rd '\n' "${@:2}" || failed=1
}

python_tools=build/python-tools
if [[ ! -x $python_tools/bin/mypy ]]; then
    python3 -m venv "$python_tools"
    "$python_tools/bin/pip" install --quiet --disable-pip-version-check -r third_party/lint-requirements.txt
fi

check '\.(h|c|cpp|comp|glsl|vert|frag)$' clang-format --dry-run --Werror
check '\.sh$|^\.ci/run$' shellcheck
check '\.py$' "$python_tools/bin/ruff" check --quiet
check '\.py$' "$python_tools/bin/ruff" format --quiet --diff
check '\.py$' "$python_tools/bin/mypy" --no-error-summary

# The validator names every file that it reads, so its output is shown only when it fails.
validate_glsl() {
    local log
    log=$(xargs -rd '\n' -n 40 glslangValidator) || { echo "$log" >&2; return 1; }
}
printf '%s\n' "${files[@]}" | sed -nE '/\.(vert|frag)$/p' | validate_glsl || failed=1

# clang-tidy reads a source as the compiler does: in the unity file that includes it, if there is one.
# tidy BUILD [ARGUMENT...], with the sources on standard input.
tidy() {
    while read -r file; do
        grep -rlF --include='unity_*.cxx' "/$file\"" "$1" || echo "$file"
    done | sort -u | xargs -rd '\n' -n 1 -P "$(nproc)" clang-tidy -p "$1" --config-file=.clang-tidy --quiet \
        --extra-arg=-fno-caret-diagnostics --extra-arg=-Wno-unknown-warning-option "${@:2}"
}
for_windows='/(windows|wgl|win32)/'
# tests/package is not in the build, so it lacks the definitions of ONNX's target.
printf '%s\n' "${files[@]}" | sed -nE "\#$for_windows#d; /\.cpp$/p" |
    tidy build --extra-arg=-D{ONNX_ML=1,ONNX_NAMESPACE=onnx} || failed=1
if [[ -d build-windows/static ]]; then
    # Clang does not find the C++ headers of Debian's MinGW by itself.
    headers=$(x86_64-w64-mingw32-g++-posix -print-file-name=include/c++)
    printf '%s\n' "${files[@]}" | sed -nE "\#$for_windows.*\.cpp\$#p" |
        tidy build-windows/static --extra-arg=--target=x86_64-w64-mingw32 \
            --extra-arg=-isystem"$headers"{,/x86_64-w64-mingw32,/backward} || failed=1
else
    echo "clang-tidy leaves out the sources for Windows until tests/platforms/windows.sh has run." >&2
fi

# Every variant of every shader passes the reference compiler.
if (($# == 0)); then
    for shader in $(cd shaders && find . -name '*.comp'); do
        [[ -d build/shader-variants/$shader ]] || { echo "no test compiled shaders/$shader" >&2; failed=1; }
    done
    find build/shader-variants -type f | validate_glsl || failed=1
fi

((failed == 0)) && echo "Lint passed."
