#!/usr/bin/env bash
# Trains a classifier without one speaker, and then adapts its upper layers to a few of that
# speaker's recordings.
#
# Usage: adapt.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/recipe.sh"
source "$recipe/corpus.sh"

# Options
corpus=               # As for run.sh
dir=$(exp_dir)/adapt  # For the lists and the models, which replace earlier ones
speaker=nicolas       # Who is held out
takes=3               # Recordings of each digit to adapt to; takes 10 to 49 are the test set
jobs=2                # Workers of the training
precision=f32         # Of the training's GEMMs
srand=0               # Seed of everything random

parse_options "$@"
check_options count takes
((takes <= 10)) || fail "--takes: expected at most 10, found $takes"
dir=$(realpath -m -- "$dir")
begin_recipe "$dir"

# 1. Split.
list_recordings "$corpus" "$dir"
[[ -n $(recordings_where "$dir" 'chosen') ]] ||
  fail "--speaker: the corpus has no speaker \"$speaker\""
recordings_where "$dir" '!chosen' >"$dir/others.txt"
recordings_where "$dir" "chosen && take < $takes" >"$dir/adapt.txt"
recordings_where "$dir" 'chosen && take >= 10' >"$dir/test.txt"

# 2. Train on the others.
run_script train-classifier --jobs="$jobs" --precision="$precision" \
  --subtract-mean=false --srand="$srand" --overwrite=true -- "$dir/others.txt" "$dir/base"

# 3. Make the new speaker's features as that model does. A digit is its own class number.
mkdir -p "$dir/work" && cd "$dir/work"
ln -sfT ../base model
as_script <../adapt.txt >new
make_features() {
  local key frames
  "$scripts/steps/make-features.sh" mfcc new
  while read -r key frames; do
    echo "$key" "$(seq 0 3 $((frames - 1)) | sed "s/.*/${key#*-}/" | paste -s -d ' ')"
  done <new.frames >labels.ark
}
launch make_features scripts

# 4. Freeze all below tdnnf4, and batch-norm's statistics everywhere, and go 20 times over the data.
adapt() {
  local context
  context=$(nnet-info model/final.raw | sed -n 's/^left-context: //p')
  nnet-copy --learning-rate=0.0001 --batchnorm-test-mode=true \
    --edits="$(printf 'set-learning-rate name=%s.* learning-rate=0;' tdnn1 tdnnf2 tdnnf3)" \
    model/final.raw frozen.raw
  ali-to-post ark:labels.ark ark:- |
    nnet-get-egs --num-pdfs=10 --num-frames=-1 --frame-subsampling-factor=3 \
      --{left,right}-context="$context" scp:new.scp ark:- ark:- |
    nnet-copy-egs --keep-proportion=20 ark:- ark:- | nnet-shuffle-egs --srand="$srand" ark:- ark:- |
    nnet-merge-egs --mixed-lengths=true --minibatch-size=1:16 ark:- ark:- |
    nnet-train "$@" --precision="$precision" --srand="$srand" frozen.raw ark:- adapted.raw
}
launch --on-device adapt precision srand
rm -rf -- "$dir/adapted"
cp -r -- "$dir/base" "$dir/adapted"
rm "$dir/adapted/log/settings.sum" # It is no longer what those settings make.
cp -- adapted.raw "$dir/adapted/final.raw"

# 5. Test both.
for model in base adapted; do
  run_script evaluate-classifier -- "$dir/$model" "$dir/test.txt" >results
  echo "$model: $(head -n 1 results)"
done
