#!/usr/bin/env bash
# Aligns an audio file with what was meant to be said, and scores each phone (Witt and Young, Speech
# Communication 2000), with a model from train-recognizer.sh.
#
# Usage: score-pronunciation.sh [options] MODEL AUDIO WORD...
#
# Prints a line for each phone: its start and duration in seconds, its word, the phone and its
# score, with tabs between them. The score is 0 if no other phone fits better, and else below 0.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/recognizer.sh"

parse_options 3 $# "$@"
use_programs normalize-text words-to-ids compile-train-graphs nnet-{align-compiled,copy,compute} \
  ali-to-{phones,ctm} compute-gop
open_recognizer "${arguments[0]}"
run_python lists --work="$work" take-one -- "${arguments[1]}" "${arguments[*]:2}"
frames=(--use-gpu=no --frame-subsampling-factor="$subsampling")

normalize_words() {
  run_job text.log normalize-text --rule-file=model/text.conf --words=model/lang/words.txt \
    --rejects=rejects ark:text ark,t:text
  [[ ! -s rejects ]] || fail "${arguments[1]}: $(cut -f 2 rejects)"
}

align() {
  words-to-ids model/lang/words.txt ark:text ark:words.ark
  compile-train-graphs model/tree model/final.mdl model/lang/L.fst ark:words.ark ark:- |
    nnet-align-compiled "${frames[@]}" --acoustic-scale=1 model/final.mdl ark:- \
      scp:feats.scp ark:alignments.ark
  print_word_times >words.ctm
  ali-to-phones --ctm-output=true --frame-shift="$frame_shift" model/final.mdl \
    ark:alignments.ark phones.ctm
}

# The scores need posteriors, which only the cross-entropy output gives.
score_phones() {
  ali-to-phones --per-frame=true model/final.mdl ark:alignments.ark ark:phones.ark
  local edits='remove-output-nodes name=output; rename-node old-name=output-xent new-name=output'
  nnet-copy --edits="$edits" model/final.mdl posteriors.raw
  nnet-compute "${frames[@]}" posteriors.raw scp:feats.scp ark:- |
    compute-gop model/final.mdl ark:alignments.ark ark:phones.ark ark:- ark,t:scores.txt
}

enter_work_folder
cp list/text text
[[ ! -e model/text.conf ]] || normalize_words
extract_features fbank
run_job align.log align
run_job score.log score_phones
awk -f "$scripts/lib/phone-scores.awk" part=names model/lang/phones.txt part=words words.ctm \
  part=scores scores.txt part=phones phones.ctm
