#!/usr/bin/env bash
# Trains a classifier without one speaker, and then adapts its upper layers to a few of that
# speaker's recordings.
#
# Usage: adapt.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/classifier.sh"
source "$recipe/../../scripts/lib/recipe.sh"
source "$recipe/corpus.sh"

# Options
corpus=               # As for run.sh
dir=$(exp_dir)/adapt  # For the lists and the models, which replace earlier ones
speaker=nicolas       # Who is held out
takes=3               # Recordings of each digit to adapt to; takes 10 to 49 are the test set
jobs=2                # Copies of the model trained at once
srand=0               # Seed of everything random

parse_options 0 0 "$@"
check_options count takes
((takes <= 10)) || fail "--takes: expected at most 10, found $takes"
use_programs ali-to-post nnet-{info,copy,get-egs,copy-egs,shuffle-egs,merge-egs,train}
dir=$(realpath -m -- "$dir")
begin_recipe "$dir"

# 1. Split.
list_recordings "$corpus" "$dir"
[[ -n $(recordings_where "$dir" 'speaker == chosen') ]] ||
  fail "--speaker: the corpus has no speaker \"$speaker\""
recordings_where "$dir" 'speaker != chosen' >"$dir/others.txt"
recordings_where "$dir" "speaker == chosen && take < $takes" >"$dir/adapt.txt"
recordings_where "$dir" 'speaker == chosen && take >= 10' >"$dir/test.txt"

# 2. Train on the others.
run_script train-classifier "${launch_options[@]}" --jobs="$jobs" \
  --subtract-mean=false --srand="$srand" --overwrite=true -- "$dir/others.txt" "$dir/base"

# 3. Make the new speaker's features as that model does. A digit is its own class number.
open_classifier "$dir/base"
read_list labels "$dir/adapt.txt"
enter_work_folder
extract_features mfcc
awk 'part == "list" { digit[$1] = $2 }
  part == "frames" { printf "%s", $1; for (t = 0; t < $2; t += 3) printf " %s", digit[$1]; print "" }' \
  part=list list/text part=frames frames.txt >labels.ark

# 4. Freeze all below tdnnf4, and batch-norm's statistics everywhere, and go 20 times over the data.
adapt() {
  local context
  context=$(nnet-info model/final.raw | sed -n 's/^left-context: //p')
  nnet-copy --learning-rate=0.0001 --batchnorm-test-mode=true \
    --edits="$(printf 'set-learning-rate name=%s.* learning-rate=0;' tdnn1 tdnnf2 tdnnf3)" \
    model/final.raw frozen.raw
  ali-to-post ark:labels.ark ark:- |
    nnet-get-egs --num-pdfs=10 --num-frames=-1 --frame-subsampling-factor=3 \
      --{left,right}-context="$context" scp:feats.scp ark:- ark:- |
    nnet-copy-egs --keep-proportion=20 ark:- ark:- | nnet-shuffle-egs --srand="$srand" ark:- ark:- |
    nnet-merge-egs --mixed-lengths=true --minibatch-size=1:16 ark:- ark:- |
    nnet-train "${device[@]}" --srand="$srand" frozen.raw ark:- adapted.raw
}
on_device launch adapt 0 adapt
cp "$log/adapt.log" "$dir"
rm -rf -- "$dir/adapted"
cp -r -- "$dir/base" "$dir/adapted"
rm "$dir/adapted/log/settings.sum" # It is no longer what those settings make.
cp -- adapted.raw "$dir/adapted/final.raw"

# 5. Test both.
for model in base adapted; do
  run_script evaluate-classifier "${launch_options[@]}" -- "$dir/$model" "$dir/test.txt" >results
  echo "$model: $(head -n 1 results)"
done
