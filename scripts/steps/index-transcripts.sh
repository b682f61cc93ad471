#!/usr/bin/env bash
# As index-data.sh for LF-MMI, from the word ids in PART.words and the tree of the folder STAGE.
#
# Usage: index-transcripts.sh STAGE NETWORK PART [option of nnet-index-data...]
set -euo pipefail

stage=$1 network=$2 part=$3
compile-train-graphs "$stage/tree" "$stage/0.mdl" model/lang/L.fst "ark:$part.words" ark:- |
  nnet-index-data --chain="$stage" "${@:4}" "$network" "$part" ark,o:- "$part.index" ||
  (($? == 1))
