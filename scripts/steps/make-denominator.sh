#!/usr/bin/env bash
# Makes what LF-MMI needs for some transcripts: FOLDER/{tree,0.mdl,den.fst,normalization.fst}.
#
# Usage: make-denominator.sh LANG WORD-IDS PHONE-ORDER SEED FOLDER monophones
#        make-denominator.sh LANG WORD-IDS PHONE-ORDER SEED FOLDER biphones MIN-COUNT
#        make-denominator.sh LANG WORD-IDS PHONE-ORDER SEED FOLDER clustered LEAVES SUBSAMPLING
#        make-denominator.sh LANG WORD-IDS PHONE-ORDER SEED FOLDER given TREE MODEL
set -euo pipefail

lang=$1 words=$2 order=$3 seed=$4 folder=$5 tree=$6

# 1. Guess pauses and pronunciations (Hadian et al., Interspeech 2018): alignments with a blank do
# not tell a pause from a long phone.
text-to-phones --srand="$seed" "$lang" "ark:$words" "ark:$folder/phones.ark"

# 2. Make the tree.
case $tree in
  monophones)
    gmm-init-mono --blank=true "$lang/topo" 1 "$folder/0.mdl" "$folder/tree"
    ;;
  biphones)
    count-phones "ark:$folder/phones.ark" "$folder/counts.txt"
    gmm-init-biphone --phone-counts="$folder/counts.txt" --min-biphone-count="$7" \
      --min-monophone-count=0 "$lang/topo" 1 "$folder/0.mdl" "$folder/tree"
    ;;
  clustered)
    cluster-tree --max-leaves="$7" --frame-subsampling-factor="$8" flat/0.mdl scp:feats.scp \
      ark:alignments.ark "$folder/0.mdl" "$folder/tree"
    ;;
  given)
    cp "$7" "$folder/tree"
    copy-transition-model "$8" "$folder/0.mdl"
    ;;
esac

# 3. Estimate the phone n-gram, and expand it into the denominator graph.
chain-est-phone-lm --ngram-order="$order" --no-prune-ngram-order=$((order < 3 ? order : 3)) \
  "ark:$folder/phones.ark" "$folder/phones.fst"
chain-make-den-fst "$folder"/{tree,0.mdl,phones.fst,den.fst,normalization.fst}
