#!/bin/sh
# An operator package for ascsim. Its files follow the last line of this script.
set -eu

usage="Usage: $0 [--install-path=FOLDER]
Installs vendors/NAME into FOLDER, or else into \$ASCEND_OPP_PATH."
fail() {
  printf '%s\n' "$1" >&2
  exit 2
}

target=${ASCEND_OPP_PATH:-}
for word; do
  case $word in
    --install-path=*) target=${word#*=} ;;
    --quiet | --force) ;;
    --help | -h) printf '%s\n' "$usage" && exit ;;
    *) fail "$word is not an option. $usage" ;;
  esac
done
[ -n "$target" ] || fail "There is nowhere to install: give --install-path=FOLDER, or first run: eval \"\$(ascsim env)\""
mkdir -p -- "$target/vendors"
target=$(realpath -- "$target")

payload() { tail -n "+$(($(grep -a -n -m 1 '^exit$' "$0" | cut -d : -f 1) + 1))" "$0"; }
payload | tar --extract --gzip --touch --no-same-owner -C "$target"
payload | tar --list --gzip | sed -n 's|^vendors/\([^/]*\)/$|\1|p' | while read -r vendor; do
  folder=$target/vendors/$vendor
  quoted="'$(printf %s "$folder" | sed "s/'/'\\\\''/g")'"
  mkdir -p "$folder/bin"
  cat >"$folder/bin/set_env.bash" <<END
export ASCEND_CUSTOM_OPP_PATH=$quoted"\${ASCEND_CUSTOM_OPP_PATH:+:\$ASCEND_CUSTOM_OPP_PATH}"
export LD_LIBRARY_PATH=$quoted/op_api/lib"\${LD_LIBRARY_PATH:+:\$LD_LIBRARY_PATH}"
END
  printf 'Installed in %s. To use it: source %s/bin/set_env.bash\n' "$folder" "$quoted"
done
echo SUCCESS
exit
