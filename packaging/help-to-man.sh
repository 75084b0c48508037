#!/bin/sh
# Makes a program's man page from its --help, so that the two cannot differ.
set -eu
program=$1 version=$2 summary=$3 other_page=$4 output=$5

help=$("$program" --help)
for command in $(printf '%s\n' "$help" | sed -nE '/^Commands/,/^$/s/^  ([a-z]+).*/\1/p'); do
    help="$help
$("$program" "$command" --help)"
done
printf '%s\n' "$help" | awk -v name="${program##*/}" -v version="$version" -v summary="$summary" \
    -v other="$other_page" -f "$(dirname "$0")/help-to-man.awk" >"$output"
