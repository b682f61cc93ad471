#!/usr/bin/env bash
# Prints the error rates of a table of words.
#
# Usage: score.sh REFERENCES [option of compute-wer...] <TABLE
set -euo pipefail

"$(dirname "$0")/normalize.sh" --keep-all=true |
  compute-wer --mode=all --characters=true "${@:2}" "ark:$1" ark:-
