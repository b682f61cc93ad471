# shellcheck shell=bash
# What LF-MMI needs before there is any model to align with (Hadian et al., Interspeech 2018).

use_programs text-to-phones count-phones gmm-init-biphone chain-est-phone-lm chain-make-den-fst \
  compile-train-graphs

# prepare_flat_start LANG WORD-IDS DIR MIN-BIPHONE-COUNT PHONE-ORDER SEED writes DIR/tree, 0.mdl,
# den.fst and normalization.fst.
prepare_flat_start() {
  mkdir -p "$3"
  text-to-phones --srand="$6" "$1" "$2" "ark:$3/phones.ark"
  count-phones "ark:$3/phones.ark" "$3/counts.txt"
  gmm-init-biphone --phone-counts="$3/counts.txt" --min-biphone-count="$4" --min-monophone-count=0 \
    "$1/topo" 1 "$3/0.mdl" "$3/tree"
  chain-est-phone-lm --ngram-order="$5" --no-prune-ngram-order=$(($5 < 3 ? $5 : 3)) \
    "ark:$3/phones.ark" "$3/phones.fst"
  chain-make-den-fst "$3/tree" "$3/0.mdl" "$3/phones.fst" "$3/den.fst" "$3/normalization.fst"
}

# graphs_of_part LANG DIR WORD-IDS writes the graph of each transcript: WORD-IDS.scp.
graphs_of_part() {
  compile-train-graphs "$2/tree" "$2/0.mdl" "$1/L.fst" "ark:$3" "ark,scp:$3.ark,$3.scp"
}
