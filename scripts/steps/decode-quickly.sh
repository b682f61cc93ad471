#!/usr/bin/env bash
# Prints the word ids that a network in training hears, with the graph of the folder STAGE.
#
# Usage: decode-quickly.sh STAGE NETWORK CONFIG FEATS.scp
set -euo pipefail

stage=$1 network=$2 config=$3 feats=$4
nnet-am-init "$stage/0.mdl" "$network" - |
  nnet-latgen-faster --use-gpu=no --config="$config" --beam=10 --max-active=1000 --lattice-beam=0.1 \
    - "$stage/HCLG.fst" "scp:$feats" ark:/dev/null ark:-
