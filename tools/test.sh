#!/usr/bin/env bash
# Builds everything and runs the tests. Arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh chromium chromium-driver clangd gdb gtkwave procps python3-selenium python3-venv
tools/build.sh all "$@"
ctest --test-dir build --parallel "$(nproc)" --output-on-failure --no-tests=error --progress
