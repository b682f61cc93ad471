#!/usr/bin/env bash
# Prints the word and sentence error rates of a model from train-recognizer.sh.
#
# Usage: evaluate-recognizer.sh [options] MODEL LIST
#
# Each line of LIST has an audio file, a tab and its true transcript.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/recognizer.sh"

parse_options 2 2 "$@"
open_recognizer "${arguments[0]}"
read_transcript_list "${arguments[1]}"

score_best_paths() {
  score text <words.ark
}

enter_with_audio
extract_features fbank
print_transcripts >text
decode feats.scp
run_job score.log score_best_paths
