# shellcheck shell=bash disable=SC2154
# A recognizer's vocabulary and language model. It runs in $work, after recognizer.sh.
#
# A language model is a folder with lm.arpa and, if new words are spelled, letters.arpa.

use_programs make-{letter-lexicon,lang} arpa-to-words estimate-arpa

letter_order=5

can_spell() {
  grep -q '^#spelling ' model/lang/words.txt
}

# make_letter_lang TRANSCRIPTS MORE-WORDS [SPELLING] writes the model's lexicon.txt and lang/. Where
# most words are one character, as in Chinese, there is nothing to spell.
make_letter_lang() {
  local spelling=${3-}
  make-letter-lexicon --sounding-only=true --extra-text="$2" "ark:$1" model/lexicon.txt
  if [[ -z $spelling ]]; then
    spelling=false
    (($(grep -c ' .* ' model/lexicon.txt) * 2 < $(wc -l <model/lexicon.txt))) || spelling=true
  fi
  make-lang --spelling="$spelling" model/lexicon.txt model/lang
}

# estimate_letters TEXT FOLDER
estimate_letters() {
  estimate-arpa --order="$letter_order" --smoothing=kneser-ney --letters-of=model/lexicon.txt \
    "$1" "$2/letters.arpa"
}

# Completes the user's model/lm.arpa, whose words are in lm.words: it is open if it has <unk>.
adopt_language_model() {
  if can_spell && grep -qx '<unk>' lm.words; then estimate_letters lm.words model; fi
}

# estimate_language_model open|closed ORDER TEXT FOLDER. Only with a lexicon do words that the text
# lacks get a probability.
estimate_language_model() {
  local options=(--order="$2")
  mkdir -p "$4"
  if [[ $1 == open ]]; then
    options+=(--smoothing=kneser-ney --open-vocabulary=true)
    estimate_letters "$3" "$4"
  elif [[ -n $lexicon ]]; then
    options+=(--vocabulary=model/lang/words.txt)
  fi
  estimate-arpa "${options[@]}" "$3" "$4/lm.arpa"
}

# make_graph LANGUAGE-MODEL TREE TRANSITION-MODEL GRAPH. The first may have lm.words instead.
make_graph() {
  local options=(--arpa="$1/lm.arpa")
  [[ ! -f $1/letters.arpa ]] || options+=(--letters-arpa="$1/letters.arpa")
  [[ ! -f $1/lm.words ]] || options=(--word-list="$1/lm.words")
  launch graph 0 make-graph "${options[@]}" model/lang "$2" "$3" "$scratch/HCLG.fst"
  mv "$scratch/HCLG.fst" "$4"
}

errors_at_each_weight() {
  local weight
  for weight in 0.2 0.25 0.3 0.4 0.5 0.6 0.7 0.85 1 1.2 1.4 1.7 2; do
    printf '%s ' "$weight"
    errors_at "$weight" | sed -n 1p
  done
}

# errors_at WEIGHT OPTION...
errors_at() {
  lattice-best-path --lm-scale="$1" ark:lattices.ark ark:- | score model/held-out.txt "${@:2}"
}

# choose_weight GRAPH FOLDER finds the weight of the language model that suits the model's held-out
# utterances. FOLDER gets decode.conf with it, weights.txt, and the error rates in errors.txt.
choose_weight() {
  local weight
  mkdir -p "$2"
  # Other weights favour paths far from the best.
  { print_decoder_settings 1 && echo --lattice-beam=12; } >"$2/decode.conf"
  run_job index.log copy-feats ark:model/held-out.ark ark,scp:held-out.ark,held-out.scp
  decode held-out.scp "$1" "$2/decode.conf"
  run_job weights.log errors_at_each_weight >"$2/weights.txt"
  read -r weight _ < <(awk -f "$scripts/lib/choose-weight.awk" "$2/weights.txt")
  print_decoder_settings "$weight" >"$2/decode.conf"
  echo "$weight" >"$2/weight"
  run_job weights.log errors_at "$weight" --characters=true >"$2/errors.txt"
}

# error_rate WER|CER FOLDER
error_rate() {
  sed -n "s/^%$1 \([^ ]*\) .*/\1/p" "$2/errors.txt"
}

# adopt_weight FOLDER gives the model what choose_weight has found.
adopt_weight() {
  cp "$1/decode.conf" model
  cp "$1/weights.txt" model/log
  echo "Held-out character error rate: $(error_rate CER "$1")%" >&2
  echo "Held-out word error rate: $(error_rate WER "$1")%, with the language model's weight at" \
    "$(<"$1/weight")" >&2
}
