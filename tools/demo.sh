#!/usr/bin/env bash
# Builds ascsim and runs the two main bundled kernels.
set -euo pipefail
cd "$(dirname "$0")/.."

tools/build.sh ascsim

show() {
  printf '\n$ build/bin/ascsim %s\n' "$*"
  build/bin/ascsim "$@"
}

show demo broadcast --arch dav-2201 --out ascsim-out/broadcast -- --a 13x1 --b 13x37
show demo row-accumulate --out ascsim-out/row-accumulate -- --x 64x64

printf '\nThe same kernel without its barrier, which ascsim should catch:\n'
status=0
show demo row-accumulate --out ascsim-out/no-barrier -- --x 64x64 --barrier none || status=$?
if ((status != 3)); then
  echo "demo.sh: expected exit status 3, not $status" >&2
  exit 1
fi
printf '\nThe race above is the expected result. Open ascsim-out/*/report.html to see each run.\n'
