#!/usr/bin/env bash
# Installs what is missing, builds into build/ and runs every test. No display or GPU is needed.
# Arguments go to CTest: `tests/run.sh -R vision`.
set -euo pipefail
cd "$(dirname "$0")/.."

lap() {
    echo "tests: $1 ($SECONDS s)"
    SECONDS=0
}

third_party/install.sh engine demo tests
if ! cmp -s third_party/test-requirements.txt build/test-python/requirements.txt; then
    python3 -m venv build/test-python
    build/test-python/bin/pip install --quiet --disable-pip-version-check -r third_party/test-requirements.txt
    cp third_party/test-requirements.txt build/test-python/requirements.txt
fi
lap installed
cmake --preset default -DFNGFX_TESTS=ON -DFNGFX_TEST_PYTHON="$PWD/build/test-python/bin/python"
cmake --build build --parallel "$(nproc)"
lap built

# Every shader variant that the tests compile is kept for tests/lint.sh.
export FNGFX_TEST_SHADERS=$PWD/build/shader-variants
rm -rf "$FNGFX_TEST_SHADERS"
# shellcheck source=/dev/null
source tests/support/llvmpipe.sh
# CTest shows nothing of a test that passes, so this comes last, whatever the outcome.
say_skipped() {
    echo
    build/bin/fngfx-tests --list-skipped
    build/bin/fngfx-demo-tests --list-skipped
}
trap say_skipped EXIT
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error "$@"
