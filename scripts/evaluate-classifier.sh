#!/usr/bin/env bash
# Prints the accuracy and the confusions of a model from train-classifier.sh.
#
# Usage: evaluate-classifier.sh [options] MODEL LIST
#
# Each line of LIST has an audio file, a tab and its true label.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/classifier.sh"

parse_options 2 2 "$@"
open_classifier "${arguments[0]}"
read_list labels "${arguments[1]}"

enter_work_folder
extract_features mfcc
classify_features feats.scp
classifier_step evaluate --list="${arguments[1]}" "${classified[@]}"
