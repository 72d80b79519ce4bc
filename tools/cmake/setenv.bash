# shellcheck shell=bash
# The script that projects source to find the vendor's toolkit.
eval "$("$(dirname "$(realpath "${BASH_SOURCE[0]}")")/../../../bin/ascsim" env)"
