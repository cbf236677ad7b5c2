#!/usr/bin/env bash
# Holds .ci/steps.sh to its word: any failure fails the run, and shows in its last 100 lines.
set -euo pipefail
steps=$(realpath "$(dirname "$0")/../../.ci/steps.sh")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

fail() {
    echo "line ${BASH_LINENO[-2]}: $1" >&2
    cat end >&2
    exit 1
}

# ends STATUS SCRIPT: leaves the script's last 100 lines in the file `end`.
ends() {
    local status=0
    bash -euo pipefail -c "source \"\$0\" logs; $2" "$steps" >out 2>&1 || status=$?
    tail -n 100 out >end
    ((status == $1)) || fail "the status is $status"
}

shows() {
    grep -qE "$1" end || fail "no line matches: $1"
}

# Each of these waits for the other.
mkfifo pipe
ends 0 'start a timeout 60 cp /dev/null pipe; start b timeout 60 cat pipe; await'
shows '^== a took [0-9]+ s'
shows '^== b took [0-9]+ s'

# Whichever step fails, and whichever is awaited first, nothing further starts.
for bad in a b c; do
    for first in '' a b c; do
        ends 1 "for s in a b c; do start \$s test \$s != $bad; done; await $first; await; touch went-on"
        shows "^== FAILED after [0-9]+ s: $bad\$"
        [[ ! -e went-on ]] || fail "the script went on"
    done
done

# The cause outlasts the step's own output, and that of the others.
ends 1 'start a sh -c "seq 500; echo error: one; seq 500; exit 3"; start b sh -c "seq 500; echo two; exit 1"
        start c seq 500; await'
shows '^error: one$'
shows '^two$'
shows '^== a FAILED'

ends 1 'start a no-such-program; await'
shows 'no-such-program'
ends 1 'start a sh -c "kill -INT \$\$"; await'
ends 1 'start a true'
shows '^== a did not finish'
ends 1 'start a true; await; kill $$; sleep 1'
