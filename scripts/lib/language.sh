# shellcheck shell=bash disable=SC2154
# A recognizer's vocabulary and language model. It runs in $work, after recognizer.sh.
#
# The language models to choose from are the folders `open`, with lm.arpa and letters.arpa, and
# `closed`, with lm.arpa or lm.words. The first is there only if new words can be spelled.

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

# offer_language_model FILE makes the candidates of the user's model/FILE, whose words are in lm.words.
offer_language_model() {
  mkdir -p closed
  ln -sf "../model/$1" closed
  if [[ $1 == lm.arpa ]] && can_spell && grep -qx '<unk>' lm.words; then
    mkdir -p open
    ln -sf ../model/lm.arpa open
    estimate_letters lm.words open
  fi
}

# Sets `candidates`.
list_candidates() {
  candidates=(closed)
  [[ ! -d open ]] || candidates=(open closed)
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

# make_graph LANGUAGE-MODEL TREE TRANSITION-MODEL GRAPH, where the first is such a folder.
make_graph() {
  local options=(--arpa="$1/lm.arpa")
  [[ ! -f $1/letters.arpa ]] || options+=(--letters-arpa="$1/letters.arpa")
  [[ ! -f $1/lm.words ]] || options=(--word-list="$1/lm.words")
  launch graph 0 make-graph "${options[@]}" model/lang "$2" "$3" "$scratch/HCLG.fst"
  mv "$scratch/HCLG.fst" "$4"
}

# Where the units are letters, characters are counted. They are many more than the words, and show
# when a high weight puts known words in place of new ones that were nearly right.
errors_at_each_weight() {
  local weight measure=WER
  ! has_letters || measure=CER
  for weight in 0.2 0.25 0.3 0.4 0.5 0.6 0.7 0.85 1 1.2 1.4 1.7 2; do
    printf '%s ' "$weight"
    errors_at "$weight" | grep "^%$measure"
  done
}

# errors_at WEIGHT
errors_at() {
  lattice-best-path --lm-scale="$1" ark:lattices.ark ark:- | score held-out.text --characters=true
}

# choose_weight CANDIDATE finds the weight that suits held-out.scp and held-out.text. The folder
# gets it as `weight` and in decode.conf, and the error rates in weights.txt and errors.txt.
choose_weight() {
  local weight
  # Other weights favour paths far from the best.
  { print_decoder_settings 1 && echo --lattice-beam=12; } >"$1/decode.conf"
  decode held-out.scp "$1/HCLG.fst" "$1/decode.conf"
  run_job weights.log errors_at_each_weight >"$1/weights.txt"
  weight=$(awk -f "$scripts/lib/choose-weight.awk" "$1/weights.txt")
  print_decoder_settings "$weight" >"$1/decode.conf"
  echo "$weight" >"$1/weight"
  run_job weights.log errors_at "$weight" >"$1/errors.txt"
}

# error_rate WER|CER CANDIDATE
error_rate() {
  sed -n "s/^%$1 \([^ ]*\) .*/\1/p" "$2/errors.txt"
}

# Writes to `chosen` the candidate with fewer character errors on the held-out utterances:
# the closed one if they tie, and the open one if there are none. Each gets its graph.
choose_language_model() {
  local kind best=${candidates[0]} rates
  for kind in "${candidates[@]}"; do
    [[ -f $kind/HCLG.fst ]] || make_graph "$kind" model/tree model/final.mdl "$kind/HCLG.fst"
    [[ -s held-out.scp ]] || break
    choose_weight "$kind"
    rates="$(error_rate CER "$kind") <= $(error_rate CER "$best")"
    [[ $(calculate "$rates") == 0 ]] || best=$kind
  done
  echo "$best" >chosen
}

# Gives the model the chosen candidate's graph and weight.
adopt_language_model() {
  local chosen
  chosen=$(<chosen)
  cp "$chosen/HCLG.fst" model
  [[ $chosen == closed ]] || cp open/letters.arpa model
  [[ -s held-out.scp ]] || return 0
  cp "$chosen/decode.conf" model
  cp "$chosen/weights.txt" model/log
  echo "Held-out character error rate: $(error_rate CER "$chosen")%" >&2
  echo "Held-out word error rate: $(error_rate WER "$chosen")%, with the language model's weight" \
    "at $(<"$chosen/weight")" >&2
}
