#!/usr/bin/env bash
# Runs a program under Wine, for CTest. The output goes through a file: helpers that Wine starts would inherit a pipe
# and keep it open, and CTest would wait for them.
log=$(mktemp)
trap 'cat "$log"; rm -f "$log"' EXIT
wine "$@" </dev/null >"$log" 2>&1
