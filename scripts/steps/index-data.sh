#!/usr/bin/env bash
# Writes PART.index for nnet-fit, unless none of the utterances can be used.
#
# Usage: index-data.sh NETWORK PART TARGETS [option of nnet-index-data...]
set -euo pipefail

network=$1 part=$2 targets=$3
nnet-index-data "${@:4}" -- "$network" "$part" "$targets" "$part.index" || (($? == 1))
