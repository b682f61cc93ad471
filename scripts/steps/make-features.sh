#!/usr/bin/env bash
# Makes the features of the folder model/: PART.ark, PART.scp, and their lengths in PART.frames.
#
# Usage: make-features.sh mfcc|fbank|waveform PART [option of compute-*-feats...]
#
# PART is an scp file.
set -euo pipefail

kind=$1 part=$2
cmvn=(cat)
[[ ! -s model/cmvn.conf ]] || cmvn=(apply-cmvn-sliding --config=model/cmvn.conf ark:- ark:-)

"compute-$kind-feats" --config="model/$kind.conf" --mix-channels=true "${@:3}" "scp:$part" ark:- |
  "${cmvn[@]}" |
  copy-feats --write-num-frames="ark,t:$part.frames" ark:- "ark,scp:$part.ark,$part.scp"
