#!/usr/bin/env bash
# Aligns the table `text` with feats.scp, and scores each phone. Writes words.ark and alignments.ark,
# and phones.ctm with scores.txt.
#
# Usage: score-phones.sh SUBSAMPLING FRAME-SHIFT
set -euo pipefail

frames=(--use-gpu=no --frame-subsampling-factor="$1")
model=model/final.mdl

# 1. Align.
words-to-ids model/lang/words.txt ark:text ark:words.ark
compile-train-graphs model/tree $model model/lang/L.fst ark:words.ark ark:- |
  nnet-align-compiled "${frames[@]}" --acoustic-scale=1 $model ark:- scp:feats.scp ark:alignments.ark
ali-to-phones --ctm-output=true --frame-shift="$2" $model ark:alignments.ark phones.ctm
ali-to-phones --per-frame=true $model ark:alignments.ark ark:phones.ark

# 2. Score. That needs posteriors, which only the cross-entropy output gives.
edits='remove-output-nodes name=output; rename-node old-name=output-xent new-name=output'
nnet-copy --edits="$edits" $model posteriors.raw
nnet-compute "${frames[@]}" posteriors.raw scp:feats.scp ark:- |
  compute-gop $model ark:alignments.ark ark:phones.ark ark:- ark,t:scores.txt
