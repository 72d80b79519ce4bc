#!/bin/bash
# Makes build_out/custom_opp_*.run, or the target that is named.
set -e
cd "$(dirname "$0")"
cmake --preset=default
cmake --build build_out --parallel "$(nproc)" --target binary "${1:-package}"
