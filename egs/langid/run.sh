#!/usr/bin/env bash
# Learns to tell five spoken languages apart, from the telephone prompts of Asterisk.
#
# Usage: run.sh [options]
set -euo pipefail
recipe=$(dirname "$(realpath "$0")")
source "$recipe/../../scripts/lib/recipe.sh"

# Options
corpus=/usr/share/asterisk/sounds # Where Debian's asterisk-core-sounds-*-wav put the prompts
dir=$(exp_dir)                    # For the lists and the model, which replace earlier ones
jobs=2                            # Workers of the training
precision=f32                     # Of the training's GEMMs
srand=0                           # Seed of everything random

parse_options "$@"
voices=(English:en_US_f_Allison French:fr_CA_f_June Italian:it_IT_m_Carlo
  Russian:ru_RU_f_IvrvoiceRU Spanish:es_MX_f_Allison)

# Prints the names of the spoken prompts in the current folder: no silence, no signals, no monkeys,
# and nothing under 0.1 s.
prompts() {
  find . -name '*.wav' -printf '%P\n' | sed 's/\.wav$//' | sort |
    grep -Evx 'silence/.*|(.*[-/])?beep(err)?|.*-2tone|tt-monkeys' |
    sed 's/.*/& &.wav/' | wav-to-duration scp,p:- ark,t:- 2>/dev/null |
    sed -En '/ (0|0\.0[0-9]*|[0-9.]*e-[0-9]*) *$/!s/ .*//p'
}

# Sets `crc` to the CRC-32 of a text, as zlib computes it.
crc32() {
  local i byte
  crc=0xffffffff
  for ((i = 0; i < ${#1}; i++)); do
    printf -v byte %d "'${1:i:1}"
    ((crc ^= byte))
    for _ in 1 2 3 4 5 6 7 8; do crc=$((crc >> 1 ^ (crc & 1) * 0xedb88320)); done
  done
  crc=$((crc ^ 0xffffffff))
}

# 1. Hold out a fifth of the prompts, by name, and so in all languages at once.
for voice in "${voices[@]}"; do
  [[ -d $corpus/${voice#*:} ]] ||
    fail "$corpus/${voice#*:}: no such folder; on Debian and Ubuntu, run:" \
      "apt-get install asterisk-core-sounds-{en,es,fr,it,ru}-wav"
done
begin_recipe "$dir"
for voice in "${voices[@]}"; do
  folder=$(realpath -- "$corpus/${voice#*:}")
  (cd "$folder" && prompts) | while read -r prompt; do
    crc32 "$prompt"
    printf '%s\t%s\n' "$folder/$prompt.wav" "${voice%:*}" >&$((crc % 5 == 0 ? 4 : 3))
  done
done 3>"$dir/train.txt" 4>"$dir/test.txt"

# 2. Train. Many prompts are one word, of which the features' mean is a telling part.
run_script train-classifier --jobs="$jobs" --precision="$precision" \
  --subtract-mean=false --srand="$srand" --overwrite=true -- "$dir/train.txt" "$dir/model"

# 3. Test.
echo
run_script evaluate-classifier -- "$dir/model" "$dir/test.txt"
suggest classify "$dir/model"
