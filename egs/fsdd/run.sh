#!/usr/bin/env bash
# Learns the ten spoken digits of the Free Spoken Digit Dataset.
#
# Usage: run.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/recipe.sh"
source "$recipe/corpus.sh"

# Options
corpus=         # The folder that holds recordings/, or fsdd/recordings/; by default downloaded
dir=$(exp_dir)  # For the lists and the model, which replace earlier ones
model=tdnn      # A network of models/: tdnn, xvector, lstm, blstm, cnn or attention
jobs=2          # Workers of the training
precision=f32   # Of the training's GEMMs
srand=0         # Seed of everything random

parse_options "$@"
network=$recipe/models/$model.xconfig
[[ -f $network ]] || fail "--model: there is no $network"
begin_recipe "$dir"

# 1. The official split: takes 0 to 4 are the test set.
list_recordings "$corpus" "$dir"
recordings_where "$dir" 'take >= 5' >"$dir/train.txt"
recordings_where "$dir" 'take < 5' >"$dir/test.txt"

# 2. Train on whole words, of which the features' mean is a telling part.
run_script train-classifier --jobs="$jobs" --precision="$precision" \
  --network="$network" --subtract-mean=false --epochs=20 \
  --srand="$srand" --overwrite=true -- "$dir/train.txt" "$dir/model"

# 3. Test.
echo
run_script evaluate-classifier -- "$dir/model" "$dir/test.txt"
suggest classify "$dir/model"
