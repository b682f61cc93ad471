#!/usr/bin/env bash
# Learns to tell voices apart on CMU's AN4 corpus, and tests that on ten people it has never heard.
#
# Usage: speakers.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/recipe.sh"
source "$recipe/corpus.sh"

# Options
corpus=                 # The folder that holds etc/ and wav/, or an4/ with those; by default downloaded
dir=$(exp_dir)/speakers # For the lists and the model, which replace earlier ones
srand=0                 # Seed of everything random

parse_options "$@"
begin_recipe "$dir"

list_an4 "$corpus" "$dir"
run_script train-speaker --srand="$srand" --overwrite=true -- "$dir/train.txt" "$dir/model"
printf '\nTest set:\n'
run_script evaluate-speaker -- "$dir/model" "$dir/test.txt"
