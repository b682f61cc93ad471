#!/usr/bin/env bash
# Prints the error rates of a table of word ids.
#
# Usage: score.sh REFERENCES [option of compute-wer...] <WORD-IDS
set -euo pipefail

ids-to-words model/lang/words.txt ark:- ark,t:- |
  "$(dirname "$0")/normalize.sh" --keep-all=true |
  compute-wer --mode=all --characters=true "${@:2}" "ark:$1" ark:-
