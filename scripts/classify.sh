#!/usr/bin/env bash
# Labels audio files with a model from train-classifier.sh.
#
# Usage: classify.sh [options] MODEL AUDIO...
#
# AUDIO is a file, or a folder to search for audio files. With --list there need be none.
# Prints a line for each file: its name, its label and a score from 0 to 1, with tabs between them.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/classifier.sh"
source "$scripts/lib/audio-arguments.sh"

parse_audio_options "$@"
open_classifier "${arguments[0]}"
read_audio_arguments

enter_work_folder
extract_features mfcc
classify_features feats.scp
classifier_step decide "${classified[@]}"
