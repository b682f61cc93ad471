# shellcheck shell=bash
# The way from features to words, which all scripts for speech recognition share. It runs in $work.

source "$(dirname "${BASH_SOURCE[0]}")/features.sh"

recognizer_format="jebena-recognizer 1"
subsampling=3
frame_shift=$(calculate "$subsampling / 100") # Features come every 10 ms.
use_programs copy-feats make-graph nnet-latgen-faster lattice-best-path ids-to-words compute-wer \
  normalize-text

check_recognizer() {
  check_model "$1" "$recognizer_format" train-recognizer.sh final.mdl tree HCLG.fst \
    lang/words.txt {fbank,cmvn,decode}.conf
}

open_recognizer() {
  check_recognizer "$1"
  open_model "$1"
}

# Whether the model's units are the letters of normalised words.
has_letters() {
  grep -qs '^--rule=letters' model/text.conf
}

# held_out_list MODEL prints the name of the list of its held-out files. That lies beside the folder,
# which can thus be given away.
held_out_list() {
  echo "$(realpath -m -- "$1").held-out.txt"
}

# Publishes the model, and held-out.list if there is one.
# shellcheck disable=SC2154
publish_recognizer() {
  local list
  list=$(held_out_list "$destination")
  if [[ -f held-out.list ]]; then publish held-out.list "$list"; else rm -f -- "$list"; fi
  publish_model
}

# print_decoder_settings WEIGHT. The decoder scales the network's scores in place of the graph's, so
# a low weight needs a wide beam.
print_decoder_settings() {
  printf -- '--%s\n' acoustic-scale="$(calculate "1 / $1")" max-active=7000 lattice-beam=8 \
    beam="$(calculate "$1 < 1 ? 15 / $1 : 15")" allow-partial=true \
    frame-subsampling-factor="$subsampling" frames-per-chunk=1500
}

# decode SCP [GRAPH SETTINGS] writes lattices.ark, words.ark and alignments.ark.
decode() {
  local table
  on_device launch_parts decode "$1" decode_part "${2:-model/HCLG.fst}" "${3:-model/decode.conf}"
  for table in lattices words alignments; do cat "$parts"/*."$table" >"$table.ark"; done
}

# The search is on the CPU, so a GPU is used only on request.
decode_part() {
  nnet-latgen-faster --use-gpu=no "${device[@]}" --config="$2" model/final.mdl "$1" \
    "scp:$3" "ark:$3".{lattices,words,alignments}
}

# Prints those of the alignments and their words, as CTM.
print_word_times() {
  ali-to-ctm --frame-shift="$frame_shift" --word-symbol-table=model/lang/words.txt \
    model/lang/phones/align_lexicon.int model/final.mdl ark:alignments.ark ark:words.ark -
}

# Turns a table of word ids into one of words.
ids_to_words() {
  ids-to-words model/lang/words.txt ark:- ark,t:-
}

# normalize OPTION... applies the model's rule to a table of text. A model without one was trained
# on its transcripts as they were written.
normalize() {
  if [[ -e model/text.conf ]]; then
    normalize-text --rule-file=model/text.conf --words=model/lang/words.txt "$@" ark:- ark,t:-
  else
    cat
  fi
}

# write_references FILE writes the list's transcripts as they are scored.
write_references() {
  normalize --keep-all=true <list/text >"$1"
}

# score TRANSCRIPTS OPTION... prints the error rates of a table of word ids.
score() {
  ids_to_words | normalize --keep-all=true | compute-wer --mode=all "${@:2}" "ark:$1" ark:-
}
