#!/usr/bin/env bash
# Learns to recognise the spelled names, numbers and commands of CMU's AN4 corpus.
#
# Usage: run.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/recipe.sh"
source "$recipe/corpus.sh"

# Options
corpus=         # The folder that holds etc/ and wav/, or an4/ with those; by default downloaded
dir=$(exp_dir)  # For the lists and the models, which replace earlier ones
epochs=16       # Passes over the data at all speeds
jobs=2          # Workers of the training
precision=f32   # Of the training's GEMMs
srand=0         # Seed of everything random

parse_options "$@"
begin_recipe "$dir"

# 1. List each utterance's file, words and speaker. The split is the corpus's own.
list_an4 "$corpus" "$dir"

# 2. Train, with a bigram from the training text.
run_script train-recognizer --jobs="$jobs" --precision="$precision" \
  --lexicon="$an4/etc/an4.dic" --order=2 --phone-order=2 \
  --dim=192 --strides=3,3,3,3 --speeds=0.86,0.93,1,1.07,1.14 --epochs="$epochs" \
  --min-biphone-count=30 --minibatch-size=16 --learning-rate=0.004 \
  --srand="$srand" --overwrite=true -- "$dir/train.txt" "$dir/bigram"

# 3. The same network with the corpus's language model, in which all words are equally likely.
run_script change-language-model --overwrite=true -- \
  "$dir/bigram" "$an4/etc/an4.lm" "$dir/unigram"

# 4. Test.
for model in bigram unigram; do
  printf '\nTest set, %s:\n' "$model"
  run_script evaluate-recognizer -- "$dir/$model" "$dir/test.txt"
done

# 5. Align one utterance, and score its pronunciation.
IFS=$'\t' read -r audio words _ <"$dir/test.txt"
printf '\nstart\tlength\tword\tphone\tscore\n'
run_script score-pronunciation -- "$dir/bigram" "$audio" "$words"
suggest transcribe "$dir/bigram"
