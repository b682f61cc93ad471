#!/usr/bin/env bash
# Writes the best tokens of the CTC model in model/ as words: PART.text, with times in PART.ctm.
#
# Usage: decode-greedily.sh FRAME-SHIFT PART [option of nnet-compute...], where PART is an scp file
set -euo pipefail
frame_shift=$1 part=$2

nnet-compute "${@:3}" --config=model/compute.conf model/final.mdl "scp:$part" ark:- |
  ctc-greedy-decode --frame-shift="$frame_shift" model/tokens.txt ark:- "ark,t:$part.text" "$part.ctm"
