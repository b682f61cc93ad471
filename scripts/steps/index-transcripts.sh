#!/usr/bin/env bash
# As index-data.sh for LF-MMI, from the word ids in PART.words and the tree of the folder STAGE.
#
# Usage: index-transcripts.sh LANG STAGE NETWORK PART [option of nnet-index-data...]
set -euo pipefail

lang=$1 stage=$2 network=$3 part=$4
compile-train-graphs "$stage/tree" "$stage/0.mdl" "$lang/L.fst" "ark:$part.words" ark:- |
  nnet-index-data --chain="$stage" "${@:5}" "$network" "$part" ark,o:- "$part.index" ||
  (($? == 1))
