#!/usr/bin/env bash
# Installs what is missing and builds TARGET in build/. Further arguments go to CMake.
set -euo pipefail
cd "$(dirname "$0")/.."

target=${1:-all}
options=("${@:2}")
if [[ $target == ascsim ]]; then
  tools/setup.sh
  [[ -e build/CMakeCache.txt ]] || options=(-DASCSIM_TESTS=OFF "${options[@]}")
else
  tools/setup.sh clang dpkg-dev file gdb libbenchmark-dev libgmock-dev libgtest-dev libopenblas-dev librapidcheck-dev \
    nlohmann-json3-dev python3-numpy python3-pytest
  options=(-DASCSIM_TESTS=ON "${options[@]}")
fi
cmake --preset default --log-level=WARNING "${options[@]}" >/dev/null
cmake --build build --target "$target" --parallel "$(nproc)"
