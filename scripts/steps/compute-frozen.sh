#!/usr/bin/env bash
# Stores what frozen layers make of the segments of audio.scp that PART lists: PART.ark and PART.scp.
#
# Usage: compute-frozen.sh NETWORK SPEED PART [option of nnet-compute...]
set -euo pipefail
network=$1 speed=$2 part=$3

extract-segments --min-segment-length=0 scp:audio.scp "$part" ark:- |
  compute-waveform-feats --config=model/waveform.conf --speed="$speed" ark:- ark:- |
  nnet-compute "${@:4}" --config=model/compute.conf "$network" ark:- ark:- |
  copy-feats --compress=true --compression-method=3 ark:- "ark,scp:$part.ark,$part.scp"
