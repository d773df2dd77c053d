#!/bin/sh
# A short guided sweep on the default device. It gets a fresh directory, since it would otherwise only resume.
set -eu
out=$(mktemp -d)
trap 'rm -rf "$out"' EXIT
"$1" sweep --space extended --search guided --budget 24 --out "$out"
