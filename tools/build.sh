#!/usr/bin/env bash
# Installs what is missing and builds TARGET in build/. Further arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/setup.sh
cmake -S . -B build -G Ninja --log-level=WARNING "${@:2}" >/dev/null
cmake --build build --target "${1:-all}" --parallel "$(nproc)"
