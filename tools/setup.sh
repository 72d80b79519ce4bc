#!/usr/bin/env bash
# Installs the Debian 12 packages that are missing. Arguments name further packages.
set -euo pipefail

packages=(
  ccache
  clang
  cmake
  dpkg-dev
  file
  g++
  gdb
  libbenchmark-dev
  libboost-filesystem1.81-dev
  libboost-json1.81-dev
  libboost-program-options1.81-dev
  libboost1.81-dev
  libdw-dev
  libgmock-dev
  libgtest-dev
  librapidcheck-dev
  libspdlog-dev
  libsystemc-dev
  libtomlplusplus-dev
  libxxhash-dev
  ninja-build
  pkg-config
  python3-numpy
  python3-pytest
  "$@"
)

if ! command -v dpkg-query >/dev/null; then
  echo "setup.sh: this is not Debian; install the equivalents of: ${packages[*]}" >&2
  exit 0
fi

missing=()
for package in "${packages[@]}"; do
  if [[ "$(dpkg-query --show --showformat='${db:Status-Status}' "$package" 2>/dev/null)" != installed ]]; then
    missing+=("$package")
  fi
done
((${#missing[@]})) || exit 0

as_root=(env DEBIAN_FRONTEND=noninteractive)
((EUID == 0)) || as_root=(sudo "${as_root[@]}")
echo "Installing ${missing[*]}" >&2
"${as_root[@]}" apt-get update -qq
"${as_root[@]}" apt-get install -qq --yes --no-install-recommends "${missing[@]}"
