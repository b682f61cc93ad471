# shellcheck shell=bash
# The way from features to words, which all scripts for speech recognition share. It runs in $work.

source "$(dirname "${BASH_SOURCE[0]}")/features.sh"

recognizer_format="jebena-recognizer 1"
subsampling=3
frame_shift=$(calculate "$subsampling / 100") # Features come every 10 ms.
use_programs copy-feats make-graph nnet-latgen-faster lattice-best-path ids-to-words compute-wer

check_recognizer() {
  check_model "$1" "$recognizer_format" train-recognizer.sh final.mdl tree HCLG.fst \
    lang/words.txt {fbank,cmvn,decode}.conf
}

open_recognizer() {
  check_recognizer "$1"
  open_model "$1"
}

# Prints the list's transcripts as a table.
print_transcripts() {
  local key
  for key in "${!audio_labels[@]}"; do printf '%s %s\n' "$key" "${audio_labels[key]}"; done
}

# write_decoder_settings WEIGHT. The decoder scales the network's scores in place of the graph's, so
# a low weight needs a wide beam.
write_decoder_settings() {
  printf -- '--%s\n' acoustic-scale="$(calculate "1 / $1")" max-active=7000 lattice-beam=8 \
    beam="$(calculate "$1 < 1 ? 15 / $1 : 15")" allow-partial=true \
    frame-subsampling-factor="$subsampling" frames-per-chunk=1500 >model/decode.conf
}

# make_graph OPTION... writes the model's graph for a language model, and passes warnings on.
make_graph() {
  launch graph 0 make-graph "$@" model/lang model/tree model/final.mdl "$scratch/HCLG.fst"
  mv "$scratch/HCLG.fst" model
  pass_on_warnings make-graph "$log/graph.log"
}

# decode SCP writes lattices.ark, words.ark and alignments.ark.
decode() {
  local table
  on_device launch_parts decode "$1" decode_part
  for table in lattices words alignments; do cat "$parts"/*."$table" >"$table.ark"; done
}

# The search is on the CPU, so a GPU is used only on request.
decode_part() {
  nnet-latgen-faster --use-gpu=no "${device[@]}" --config=model/decode.conf model/final.mdl \
    model/HCLG.fst "scp:$1" "ark:$1".{lattices,words,alignments}
}

# Prints those of the alignments and their words, as CTM.
print_word_times() {
  ali-to-ctm --frame-shift="$frame_shift" --word-symbol-table=model/lang/words.txt \
    model/lang/phones/align_lexicon.int model/final.mdl ark:alignments.ark ark:words.ark -
}

# Turns a table of word ids into one of words.
spell() {
  ids-to-words model/lang/words.txt ark:- ark,t:-
}

# score TRANSCRIPTS prints the error rates of a table of word ids.
score() {
  spell | compute-wer --mode=all "ark:$1" ark:-
}

errors_at_each_weight() {
  local weight
  for weight in 0.2 0.25 0.3 0.4 0.5 0.6 0.7 0.85 1 1.2 1.4 1.7 2; do
    printf '%s ' "$weight"
    lattice-best-path --lm-scale="$weight" ark:lattices.ark ark:- |
      score model/held-out.txt | sed -n 1p
  done
}

# Sets the weight of the language model that suits the model's held-out utterances.
choose_weight() {
  local weight rate
  write_decoder_settings 1
  echo --lattice-beam=12 >>model/decode.conf # Other weights favour paths far from the best.
  run_job index.log copy-feats ark:model/held-out.ark ark,scp:held-out.ark,held-out.scp
  decode held-out.scp
  run_job weights.log errors_at_each_weight >model/log/weights.txt
  read -r weight rate < <(awk -f "$scripts/lib/choose-weight.awk" model/log/weights.txt)
  write_decoder_settings "$weight"
  echo "Held-out word error rate: $rate%, with the language model's weight at $weight" >&2
}
