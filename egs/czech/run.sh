#!/usr/bin/env bash
# Learns to recognise Czech with no lexicon, from the acted dialogue of the game Fish Fillets NG.
#
# Usage: run.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/recipe.sh"

# Options
corpus=/usr/share/games/fillets-ng # Where Debian's fillets-ng-data and fillets-ng-data-cs put it
dir=$(exp_dir)                     # For the lists and the model, which replace earlier ones
percent=100                        # Percentage of the training set to use
epochs=                            # Passes over the data; by default chosen from its amount
jobs=2                             # Workers of the training
precision=f32                      # Of the training's GEMMs
srand=0                            # Seed of everything random
lists_only=false                   # Write train.txt and test.txt, and stop

parse_options "$@"
check_options count percent
[[ $lists_only =~ ^(true|false)$ ]] ||
  fail "--lists-only: expected true or false, found \"$lists_only\""
for part in script sound/share/border/cs; do
  [[ -d $corpus/$part ]] ||
    fail "$corpus/$part: no such folder; on Debian and Ubuntu, run:" \
      "apt-get install fillets-ng-data fillets-ng-data-cs"
done
begin_recipe "$dir"

# 1. List each recording with its subtitle, capitals and punctuation included.
python3 "$recipe/make-lists.py" -- "$(realpath -- "$corpus")" "$percent" "$dir"
[[ $lists_only == false ]] || exit 0

# 2. Train. Everything else is chosen from the data.
run_script train-recognizer --jobs="$jobs" --precision="$precision" --epochs="$epochs" \
  --srand="$srand" --overwrite=true -- "$dir/train.txt" "$dir/model"

# 3. Test on the other levels of the game.
printf '\nTest set:\n'
run_script evaluate-recognizer -- "$dir/model" "$dir/test.txt"
suggest transcribe "$dir/model"
