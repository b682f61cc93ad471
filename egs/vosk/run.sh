#!/usr/bin/env bash
# Exports a recognizer of AN4 to Vosk and fine-tunes it on spoken digits.
#
# Usage: run.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/recipe.sh"
source "$recipe/../an4/corpus.sh"
source "$recipe/../fsdd/corpus.sh"

# Options
an4_corpus=     # The folder of AN4, as for egs/an4; by default downloaded
fsdd_corpus=    # That of the Free Spoken Digit Dataset, as for egs/fsdd; by default downloaded
python=         # A Python that has the package vosk; by default one is made, with pip
dir=$(exp_dir)  # For the lists and the models, which replace earlier ones
jobs=2          # Workers of the trainings
precision=f32   # Of the trainings' GEMMs
srand=0         # Seed of everything random

parse_options "$@"
begin_recipe "$dir"
training=(--jobs="$jobs" --precision="$precision" --srand="$srand" --overwrite=true)

# 1. List both corpora, and get Vosk. Takes 0 to 4 of the digits are their test set.
list_an4 "$an4_corpus" "$dir"
list_recordings "$fsdd_corpus" "$dir"
recordings_where "$dir" 'take >= 10 && take < 20' | in_words >"$dir/digits-train.txt"
recordings_where "$dir" 'take < 5' | in_words >"$dir/digits-test.txt"
if [[ -z $python ]]; then
  python=$dir/python/bin/python
  python3 -m venv -- "$dir/python"
  "$python" -m pip install --quiet --disable-pip-version-check vosk==0.3.45
fi
"$python" -c 'import vosk' 2>/dev/null || fail "$python: it cannot import vosk"

# 2. Train with no thought of Vosk, and export.
run_script train-recognizer "${training[@]}" --lexicon="$an4/etc/an4.dic" -- "$dir/train.txt" "$dir/ours"
run_script export-model --overwrite=true -- vosk "$dir/ours" "$dir/exported"

# 3. Fine-tune the Vosk model on other voices, through other microphones.
run_script fine-tune-model "${training[@]}" -- "$dir/exported" "$dir/digits-train.txt" "$dir/tuned"

# 4. Test. in_vosk MODEL LIST [WORD...] allows only those words, if there are any.
in_vosk() {
  printf '\n%s in Vosk, on %s%s:\n' "$1" "$2" "${3:+ with a grammar}"
  cut -f 1 "$dir/$2" | "$python" "$recipe/transcribe.py" "$dir/$1" "${@:3}" | nl -b a >"$dir/heard.txt"
  cut -f 2 "$dir/$2" | tr '[:lower:]' '[:upper:]' | nl -b a | compute-wer --print-args=false ark:- "ark:$dir/heard.txt"
}
printf '\nours in Jebena, on test.txt:\n'
run_script evaluate-recognizer -- "$dir/ours" "$dir/test.txt"
for model in exported tuned; do
  in_vosk "$model" test.txt
  in_vosk "$model" digits-test.txt
done
in_vosk tuned digits-test.txt "${digit_words[@]^^}"
suggest transcribe "$dir/tuned"
