#!/usr/bin/env bash
# Makes what LF-MMI needs for some transcripts: FOLDER/{tree,0.mdl,den.fst,normalization.fst}.
#
# Usage: make-denominator.sh WORD-IDS PHONE-ORDER SEED FOLDER monophones
#        make-denominator.sh WORD-IDS PHONE-ORDER SEED FOLDER biphones MIN-COUNT
#        make-denominator.sh WORD-IDS PHONE-ORDER SEED FOLDER clustered LEAVES SUBSAMPLING
set -euo pipefail

words=$1 order=$2 seed=$3 folder=$4 tree=$5

# 1. Guess pauses and pronunciations (Hadian et al., Interspeech 2018): alignments with a blank do
# not tell a pause from a long phone.
text-to-phones --srand="$seed" model/lang "ark:$words" "ark:$folder/phones.ark"

# 2. Make the tree.
case $tree in
  monophones)
    gmm-init-mono --blank=true model/lang/topo 1 "$folder/0.mdl" "$folder/tree"
    ;;
  biphones)
    count-phones "ark:$folder/phones.ark" "$folder/counts.txt"
    gmm-init-biphone --phone-counts="$folder/counts.txt" --min-biphone-count="$6" \
      --min-monophone-count=0 model/lang/topo 1 "$folder/0.mdl" "$folder/tree"
    ;;
  clustered)
    cluster-tree --max-leaves="$6" --frame-subsampling-factor="$7" flat/0.mdl scp:feats.scp \
      ark:alignments.ark "$folder/0.mdl" "$folder/tree"
    ;;
esac

# 3. Estimate the phone n-gram, and expand it into the denominator graph.
chain-est-phone-lm --ngram-order="$order" --no-prune-ngram-order=$((order < 3 ? order : 3)) \
  "ark:$folder/phones.ark" "$folder/phones.fst"
chain-make-den-fst "$folder"/{tree,0.mdl,phones.fst,den.fst,normalization.fst}
