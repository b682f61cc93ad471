#!/usr/bin/env bash
# Aligns the word ids in PART: PART.ali, and the times in PART.words and PART.phones. Warnings name
# the utterances that cannot be aligned.
#
# Usage: align.sh LANG TREE MODEL FRAME-SHIFT PART INPUT ALIGNER...
#
# ALIGNER is nnet-align-compiled or vosk-align up to its graphs, and INPUT its features or audio.
set -euo pipefail

lang=$1 tree=$2 model=$3 frame_shift=$4 part=$5 input=$6 aligner=$7
touch "$part".{ali,words,phones}
compile-train-graphs "$tree" "$model" "$lang/L.fst" "ark:$part" ark:- |
  "$aligner" --beam=30 --retry-beam=1000 "${@:8}" ark:- "$input" "ark:$part.ali" ||
  exit $(($? == 1 ? 0 : $?))
ali-to-ctm --frame-shift="$frame_shift" "$lang/phones/align_lexicon.int" "$model" "ark:$part.ali" \
  "ark:$part" "$part.words"
ali-to-phones --ctm-output=true --frame-shift="$frame_shift" "$model" "ark:$part.ali" "$part.phones"
