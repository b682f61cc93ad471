#!/usr/bin/env bash
# Aligns the word ids in PART with the network of the flat start: PART.ali, and the times in
# PART.words and PART.phones. Warnings name the utterances that cannot be aligned.
#
# Usage: align.sh FRAME-SHIFT PART [option of nnet-align-compiled...]
set -euo pipefail

frame_shift=$1 part=$2
touch "$part".{ali,words,phones}
compile-train-graphs flat/tree flat/0.mdl model/lang/L.fst "ark:$part" ark:- |
  nnet-align-compiled "${@:3}" --frames-per-chunk=1500 --acoustic-scale=1 --beam=30 \
    --retry-beam=1000 flat/final.mdl ark:- scp:feats.scp "ark:$part.ali" ||
  exit $(($? == 1 ? 0 : $?))
ali-to-ctm --frame-shift="$frame_shift" model/lang/phones/align_lexicon.int flat/0.mdl \
  "ark:$part.ali" "ark:$part" "$part.words"
ali-to-phones --ctm-output=true --frame-shift="$frame_shift" flat/0.mdl "ark:$part.ali" "$part.phones"
