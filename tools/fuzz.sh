#!/bin/sh
# Runs each fuzz target in turn, on one core. A failing input is saved in its package's testdata/fuzz, where
# `go test` finds it from then on.
#
#   tools/fuzz.sh [TIME [PATTERN]]    as in: tools/fuzz.sh 2m Merge
set -eu
cd "$(dirname "$0")/.."
each=${1:-30s} pattern=${2:-} failed='' ran=0

for found in $(git grep --untracked -o '^func Fuzz[A-Za-z0-9_]*' -- '*_test.go' | sed 's/func //' | grep -e "$pattern"); do
	package=./$(dirname "${found%:*}") target=${found##*:} ran=$((ran + 1))
	echo "== $package $target"
	go test "$package" -run '^$' -fuzz "^$target\$" -fuzztime "$each" -fuzzminimizetime 200x -parallel 1 || failed="$failed $target"
done

if [ "$ran" -eq 0 ]; then
	echo "No fuzz target matches '$pattern'." >&2
	exit 1
elif [ -n "$failed" ]; then
	echo "Failed:$failed" >&2
	exit 1
fi
