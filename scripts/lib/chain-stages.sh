# shellcheck shell=bash disable=SC2154
# What each stage of train-recognizer.sh needs for LF-MMI. It shares that script's variables.
#
# A stage's folder has transcripts.int and feats.scp, and gets tree, 0.mdl, den.fst,
# normalization.fst and graphs.scp.

use_programs text-to-phones gmm-init-{mono,biphone} count-phones cluster-tree tree-info \
  chain-{est-phone-lm,make-den-fst} compile-train-graphs nnet-{align-compiled,chain-e2e-get-egs} \
  ali-to-{phones,ctm}

# flat_tree PHONES FOLDER, called as chain_tree is.
flat_tree() {
  gmm-init-mono --blank=true model/lang/topo 1 "$2/0.mdl" "$2/tree"
}

# chain_tree PHONES FOLDER
chain_tree() {
  if [[ -n $min_biphone_count ]]; then
    count-phones "ark:$1" "$2/counts.txt"
    gmm-init-biphone --phone-counts="$2/counts.txt" --min-biphone-count="$min_biphone_count" \
      --min-monophone-count=0 model/lang/topo 1 "$2/0.mdl" "$2/tree"
  else
    cluster-tree --max-leaves="$pdfs" --frame-subsampling-factor="$subsampling" flat/0.mdl \
      scp:feats.scp ark:alignments.ark "$2/0.mdl" "$2/tree"
  fi
}

# tree_and_denominator STAGE PHONE-ORDER FOLDER. Pauses and pronunciations are guessed (Hadian et
# al., Interspeech 2018): alignments with a blank do not tell a pause from a long phone.
tree_and_denominator() {
  text-to-phones --srand="$srand" model/lang "ark:$1/transcripts.int" "ark:$3/phones.ark"
  "$1_tree" "$3/phones.ark" "$3"
  chain-est-phone-lm --ngram-order="$2" --no-prune-ngram-order=$(($2 < 3 ? $2 : 3)) \
    "ark:$3/phones.ark" "$3/phones.fst"
  chain-make-den-fst "$3/tree" "$3/0.mdl" "$3/phones.fst" "$3/den.fst" "$3/normalization.fst"
}

# count_pdfs STAGE
count_pdfs() {
  tree-info --print-args=false "$1/tree" | sed -n 's/^num-pdfs //p'
}

# graphs_of_part STAGE WORD-IDS writes the graph of each transcript: WORD-IDS.scp.
graphs_of_part() {
  compile-train-graphs "$1/tree" "$1/0.mdl" model/lang/L.fst "ark:$2" "ark,scp:$2.ark,$2.scp"
}

# prepare_stage flat|chain PHONE-ORDER
prepare_stage() {
  local speed
  mkdir "$scratch/$1"
  launch "$1" 0 tree_and_denominator "$1" "$2" "$scratch/$1"
  mv "$scratch/$1"/{tree,0.mdl,den.fst,normalization.fst} "$1"
  launch_parts "$1-graphs" "$1/transcripts.int" graphs_of_part "$1"
  gather_archives "$1-graphs"
  for speed in "${all_speeds[@]}"; do sed "s/ /x$speed /" "$1-graphs.scp"; done >"$1/graphs.scp"
}

# Writes alignments.ark, words.ctm and phones.ctm for the training files, with the network of the flat start.
align() {
  run_job model.log nnet-am-init flat/0.mdl flat-start/final.raw flat/final.mdl
  select_keys train.keys text.int >train.int
  on_device launch_parts align train.int align_part
  pass_on_warnings nnet-align-compiled "$log"/align.*.log
  cat "$parts"/*.ali >alignments.ark
  cat "$parts"/*.words >words.ctm
  cat "$parts"/*.phones >phones.ctm
}

# Status 1 only says that no file of this part could be aligned. Warnings have named them.
align_part() {
  touch "$1".{ali,words,phones}
  compile-train-graphs flat/tree flat/0.mdl model/lang/L.fst "ark:$1" ark:- |
    nnet-align-compiled --use-gpu=no "${device[@]}" --frame-subsampling-factor="$subsampling" \
      --frames-per-chunk=1500 --acoustic-scale=1 --beam=30 --retry-beam=1000 \
      flat/final.mdl ark:- scp:feats.scp "ark:$1.ali" || return $(($? == 1 ? 0 : $?))
  ali-to-ctm --frame-shift="$frame_shift" model/lang/phones/align_lexicon.int flat/0.mdl \
    "ark:$1.ali" "ark:$1" "$1.words"
  ali-to-phones --ctm-output=true --frame-shift="$frame_shift" flat/0.mdl "ark:$1.ali" "$1.phones"
}

# Writes validation.scp, the held-out files that can have an objective, and adds their graphs. The
# others have phones in an order that no training transcript has, through no fault of theirs.
choose_validation_set() {
  select_keys validation.keys text.int >validation.int
  [[ -s validation.int ]] || return 0
  launch_parts validation-graphs validation.int scorable_of_part
  gather_archives validation-graphs
  cat validation-graphs/*.scorable | select_keys - feats.scp >validation.scp
  sort --unique --output=chain/graphs.scp chain/graphs.scp validation-graphs.scp
}

scorable_of_part() {
  graphs_of_part chain "$1"
  select_keys "$1" feats.scp >"$1.feats"
  # Status 1 only says that this part has none.
  nnet-chain-e2e-get-egs --frame-subsampling-factor="$subsampling" chain/normalization.fst \
    "scp:$1.feats" "scp:$1.scp" chain/0.mdl ark,scp:/dev/null,- >"$1.scorable" || (($? == 1))
}
