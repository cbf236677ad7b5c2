#!/usr/bin/env bash
# Checks that libfngfx.so or fngfx.dll exports the functions of fngfx.h and nothing else, and loads only the system's
# libraries, or in a shared build the other libraries of fngfx and their compiler's.
#
#   tests/package/c_exports.sh LIBRARY HEADER
set -euo pipefail
export LC_ALL=C
library=$1 header=$2

if [[ $library == *.dll ]]; then
    table=$(x86_64-w64-mingw32-objdump -p "$library")
    exported=$(sed -nE '/^\[Ordinal\/Name Pointer\] Table/,/^$/s/^\t\[ *[0-9]+\] //p' <<<"$table")
    needed=$(sed -n 's/^\tDLL Name: //p' <<<"$table")
    allowed='KERNEL32|msvcrt'
else
    exported=$(nm --dynamic --defined-only --format=just-symbols "$library")
    needed=$(objdump -p "$library" | sed -nE 's/^ +NEEDED +//p')
    allowed='lib(c|m|gcc_s|stdc\+\+|pthread)\.|ld-linux'
fi
[[ $needed != *libfngfx_gfx* ]] || allowed+='|lib(fngfx_gfx|gcc_s|stdc\+\+|winpthread)'

if ! diff <(sed -nE 's/^FNGFX_API [^(]*\b(fngfx_\w+)\(.*/\1/p' "$header" | sort) <(sort <<<"$exported"); then
    echo "FAILED: $header (<) and the exports of $library (>) differ" >&2 && exit 1
fi
if grep -vE "^($allowed)" <<<"$needed"; then echo "FAILED: $library needs these libraries" >&2 && exit 1; fi
echo "${library##*/} exports $(wc -l <<<"$exported") functions, and needs $(paste -sd ' ' <<<"$needed")"
