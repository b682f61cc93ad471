#!/usr/bin/env bash
# Prints the word, sentence and character error rates of a model from train-recognizer.sh, and the
# share of the true words that are outside its vocabulary.
#
# Usage: evaluate-recognizer.sh [options] MODEL LIST
#
# Each line of LIST has an audio file, a tab and its true transcript, which is normalised as those
# of the training were.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/recognizer.sh"

parse_options 2 2 "$@"
use_programs normalize-text
open_recognizer "${arguments[0]}"
read_transcript_list "${arguments[1]}"

# A model without text.conf was trained on its transcripts as they were written.
normalize() {
  if [[ -e model/text.conf ]]; then
    normalize-text --rule-file=model/text.conf --words=model/lang/words.txt --keep-all=true \
      ark:- ark,t:-
  else
    cat
  fi
}

write_references() {
  print_transcripts | normalize >text
}

score_best_paths() {
  spell <words.ark | normalize |
    compute-wer --mode=all --characters=true --vocabulary=model/lang/words.txt ark:text ark:-
}

enter_with_audio
run_job text.log write_references
extract_features fbank
decode feats.scp
run_job score.log score_best_paths
