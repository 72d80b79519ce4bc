#!/bin/sh
# Stands for the command of ascsim that has this file's name. It is on the path only after `ascsim env`.
exec "$(dirname "$0")/../../../bin/ascsim" "$(basename "$0")" "$@"
