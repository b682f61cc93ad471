#!/usr/bin/env bash
# Prints the accuracy and the confusion table of a model from train-classifier.sh.
#
# Usage: evaluate-classifier.sh [options] MODEL LIST
#
# Each line of LIST has an audio file, a tab and its true label.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/classifier.sh"

parse_options 2 2 "$@"
open_classifier "${arguments[0]}"
read_audio_list "${arguments[1]}"
while IFS= read -r label; do
  warn "${arguments[1]}: the model has no label \"$label\", so these files count as errors"
done < <(printf '%s\n' "${audio_labels[@]}" | sort -u | grep -vxFf "$work/model/labels.txt")

enter_with_audio
extract_features mfcc
classify_features feats.scp
while IFS=$'\t' read -r key label _; do
  printf '%s\t%s\n' "${audio_labels[key]}" "$label"
done <decisions.txt | sort | awk -f "$scripts/lib/confusion.awk"
