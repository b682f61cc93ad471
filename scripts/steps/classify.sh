#!/usr/bin/env bash
# Chooses a class for each utterance, and writes PART.classes.
#
# Usage: classify.sh NETWORK PART [option of nnet-compute...], where PART is an scp file of features
set -euo pipefail

network=$1 part=$2
nnet-compute "${@:3}" --config=model/compute.conf "$network" "scp:$part" ark:- |
  choose-class --join-pieces=true ark:- "$part.classes"
