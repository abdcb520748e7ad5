#!/usr/bin/env bash
# Usage: progress.sh WHAT COMMAND...
# Runs a command that may be silent for minutes, and says every so often that it is still at work.
set -u
what=$1
shift
echo "$what..." >&2
(
  SECONDS=0
  while sleep 1 && kill -0 $$ 2>/dev/null; do
    if ((SECONDS >= ${next:=15})); then
      echo "  $what: ${SECONDS}s so far (the first time takes some minutes)" >&2
      next=$((SECONDS + 15))
    fi
  done
) >/dev/null &
ticker=$!
trap 'kill $ticker 2>/dev/null' EXIT
"$@"
