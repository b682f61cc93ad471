#!/usr/bin/env bash
# Prints the word, sentence and character error rates of a model from train-recognizer.sh, and the
# percentage of the true words that are outside its vocabulary.
#
# Usage: evaluate-recognizer.sh [options] MODEL LIST
#
# Each line of LIST has an audio file, a tab and its true transcript, which is normalised as those
# of the training were.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/recognizer.sh"

parse_options 2 2 "$@"
use_programs graph-to-words
open_recognizer "${arguments[0]}"
read_list transcripts "${arguments[1]}"

# The graph may have fewer words than the lexicon, and may write them otherwise than the references.
print_vocabulary() {
  graph-to-words model/lang/words.txt model/HCLG.fst - | sed 's/^/word /' |
    normalize --keep-all=true | cut -d ' ' -f 2- | tr -s ' ' '\n' | sort -u | awk 'NF { print $1, NR }'
}

score_best_paths() {
  print_vocabulary >vocabulary.txt
  score text --characters=true --vocabulary=vocabulary.txt <words.ark
}

enter_work_folder
run_job text.log write_references text
extract_features fbank
decode feats.scp
run_job score.log score_best_paths
