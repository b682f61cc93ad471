#!/usr/bin/env bash
# Trains a variational autoencoder on whole spoken digits, and prints its bound on the test set.
#
# Usage: vae.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/recipe.sh"
source "$recipe/corpus.sh"

# Options
corpus=             # As for run.sh
dir=$(exp_dir)/vae  # For the logs and the model, which replace earlier ones
epochs=10           # Passes over the data
precision=f32       # Of the training's GEMMs
srand=0             # Seed of everything random

parse_options "$@"
check_options count epochs
check_options whole srand
dim=23
noise=0.3 # The decoder's standard deviation, for features whose own is 1.

# Prints the value of an expression of Python.
calculate() {
  python3 -IS -c "from math import *; print(f'{$1:g}')"
}

# 1. Make filter-bank features, on the official split.
make_features() {
  for part in train test; do
    compute-fbank-feats --sample-frequency=8000 --num-mel-bins=$dim scp:$part.scp ark:$part.ark
  done
  compute-cmvn-stats ark:train.ark cmvn.stats
}

# 2. An example has the normalised frames as input and, in units of the noise, as the target of a
# quadratic output. The KL term is a linear output whose label is 1.
make_examples() {
  for part in train test; do
    apply-cmvn --norm-vars=true cmvn.stats ark:$part.ark ark:input.ark
    copy-matrix --scale="$(calculate "1 / $noise")" ark:input.ark ark:target.ark
    feat-to-len ark:input.ark ark,t:- | while read -r key frames; do
      echo "$key [" && seq "$frames" | sed 's/.*/1/' && echo "]"
    done >ones.ark
    nnet-get-egs-simple input=ark:input.ark output=ark:target.ark output-kl=ark:ones.ark \
      ark:$part.egs
  done
}

# 3. Train, in minibatches of 32 utterances of any lengths.
minibatches() { nnet-merge-egs --mixed-lengths=true --minibatch-size=1:32 "$1" ark:-; }
train() {
  nnet-init --srand="$srand" - model.raw <<EOF
input name=input dim=$dim
relu-layer name=encoder input=Append(IfDefined(input@-1), input, IfDefined(input@1)) dim=128
vae-layer name=code dim=8
relu-layer name=decoder dim=128
output-layer name=output dim=$dim include-log-softmax=false objective-type=quadratic
EOF
  for ((epoch = 0; epoch < epochs; epoch++)); do
    seed=$((srand * 1000 + epoch))
    nnet-copy --learning-rate="$(calculate "2e-4 * 0.05 ** ($epoch / $epochs)")" model.raw model.raw
    nnet-shuffle-egs --srand=$seed ark:train.egs ark:- | minibatches ark:- |
      nnet-train "$@" --precision="$precision" --srand=$seed model.raw ark:- model.raw
  done
}

# 4. The bound is the two objectives and the Gaussian's constant, with the code sampled.
evaluate() {
  minibatches ark:test.egs | nnet-compute-prob --dropout-test-mode=false model.raw ark:-
}

begin_recipe "$dir"
list_recordings "$corpus" "$dir"
mkdir -p -- "$dir/work" && cd -- "$dir/work"
recordings_where .. 'take >= 5' | as_script >train.scp
recordings_where .. 'take < 5' | as_script >test.scp
launch make_features dim
launch make_examples noise
launch --on-device train dim epochs precision srand
launch evaluate
mv model.raw cmvn.stats .. && cd .. && rm -r work

overall() { sed -n "s/.*Overall .* for '$1' is \([^ ]*\) .*/\1/p" evaluate.log | head -n 1; }
fit=$(calculate "$(overall output) - $dim * log($noise * sqrt(2 * pi))")
divergence=$(calculate "-1 * $(overall output-kl)")
printf 'Held-out bound: %.2f nats per frame (reconstruction %.2f, KL %.2f)\n' \
  "$(calculate "$fit - $divergence")" "$fit" "$divergence"
