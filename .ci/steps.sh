# shellcheck shell=bash
# Runs commands side by side, for a script that sources this with a folder for their logs.
#
#   start NAME COMMAND...   starts a step
#   await [NAME...]         waits for these steps, or for all, and prints their logs. After a failure it waits for
#                           the others too, and ends the script
#
# However the script ends, it passes only if every step has, and its last lines say why not.
logs=${1:?}
rm -rf "$logs"
mkdir -p "$logs"
declare -A pids=() passed=()
steps=()

start() {
    echo "== $1 starts at $SECONDS s, and writes $logs/$1.log"
    (
        set +e
        TIMEFORMAT="== $1 took %0R s; CPU: %0U s user, %0S s system"
        # Bash would have a background command ignore Ctrl-C, and the programs that the tests interrupt too.
        time env --default-signal=INT,QUIT "${@:2}"
    ) >"$logs/$1.log" 2>&1 &
    pids[$1]=$!
    steps+=("$1")
}

await() {
    local name failed=0
    (($# > 0)) || set -- "${steps[@]}"
    for name in "$@"; do
        [[ ! -v passed[$name] ]] || continue
        if wait "${pids[$name]}"; then passed[$name]=1; else passed[$name]=0 failed=1; fi
        cat "$logs/$name.log"
    done
    ((failed == 0)) || { await; exit 1; }
}

# excerpt LOG LINES: the first errors and the end, less Ninja's and CTest's progress.
excerpt() {
    local progress='^\[[0-9]+/[0-9]+\] |^ +Start +[0-9]+: |^ *[0-9]+/[0-9]+ Test .* Passed |^\s*$' lines
    mapfile -t lines < <(grep -avE "$progress" "$1" | cut -c -400)
    local early=$((${#lines[@]} - $2 * 2 / 3))
    if ((${#lines[@]} > $2)); then
        printf '%s\n' "${lines[@]:0:early}" | grep -aE -A 2 '\b(error|Error|ERROR|FAILED)\b|\*\*\*' |
            sed -n "1,$(($2 / 3 - 1))p" || true
        lines=(... "${lines[@]:early}")
    fi
    printf '%s\n' "${lines[@]}"
}

sum_up() {
    local status=$? name bad=()
    echo
    for name in "${steps[@]}"; do
        if [[ ${passed[$name]:-} == 1 ]]; then tail -n 1 "$logs/$name.log"; else bad+=("$name"); fi
    done
    for name in "${bad[@]}"; do
        if [[ -v passed[$name] ]]; then echo "== $name FAILED:"; else echo "== $name did not finish:"; fi
        excerpt "$logs/$name.log" $((90 / ${#bad[@]}))
    done
    if ((status == 0 && ${#bad[@]} == 0)); then
        echo "== Passed in $SECONDS s"
    else
        echo "== FAILED after $SECONDS s: ${bad[*]}"
        exit 1
    fi
}
trap sum_up EXIT
# A signal leaves the status of the last command, which may be 0.
trap 'exit 1' INT TERM HUP
