#!/usr/bin/env bash
# Imports a pretrained wav2vec 2.0, and fine-tunes it on four minutes of spoken digits.
#
# Usage: run.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/recipe.sh"
source "$recipe/../fsdd/corpus.sh"

# Options
model=facebook/wav2vec2-base-960h # A Hugging Face folder with a CTC head, or its name on the Hub
corpus=         # The folder of the Free Spoken Digit Dataset, as for egs/fsdd; by default downloaded
dir=$(exp_dir)  # For the lists and the models, which replace earlier ones
precision=f32   # Of the training's GEMMs
srand=0         # Seed of everything random

parse_options "$@"
begin_recipe "$dir"

# 1. List the files. Takes 0 to 4 are the corpus's test set.
list_recordings "$corpus" "$dir"
recordings_where "$dir" 'take >= 5 && take < 15' | in_words >"$dir/train.txt"
recordings_where "$dir" 'take < 5' | in_words >"$dir/test.txt"

# 2. Import, and fine-tune.
run_script import-model --overwrite=true -- "$model" "$dir/imported"
run_script fine-tune-model --precision="$precision" --srand="$srand" --overwrite=true -- \
  "$dir/imported" "$dir/train.txt" "$dir/tuned"

# 3. Both read their letters greedily. A graph allows only the ten words.
printf '%s\n' "${digit_words[@]}" >"$dir/words.txt"
run_script change-language-model --word-list=true --overwrite=true -- \
  "$dir/tuned" "$dir/words.txt" "$dir/ten-words"

# 4. Test.
for name in imported tuned ten-words; do
  printf '\nTest set, %s:\n' "$name"
  run_script evaluate-recognizer -- "$dir/$name" "$dir/test.txt"
done
suggest transcribe "$dir/tuned"
