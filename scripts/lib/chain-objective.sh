# shellcheck shell=bash disable=SC2154,SC2034
# What train.sh does for flat-start LF-MMI, in place of frame-objective.sh. Utterances stay whole.

family=nnet-chain
objective=(--leaky-hmm-coefficient="$leaky_hmm_coefficient" --xent-regularize="$xent_regularize"
  --l2-regularize="$output_l2_regularize")
graph=("$chain/den.fst")
most_shift=$((frame_subsampling_factor / 2))
for file in den.fst normalization.fst 0.mdl; do check_readable "$chain/$file"; done
copy_targets=copy-graphs
job_variables+=(objective graph copy_targets most_shift)
use_programs copy-graphs nnet-chain-{train,combine,compute-prob} \
  nnet-chain-{e2e-get,copy,shuffle,merge}-egs

# get_egs PIECE EXAMPLES, with context to spare for any shift.
get_egs() {
  nnet-chain-e2e-get-egs --frame-subsampling-factor="$frame_subsampling_factor" --compress=false \
    --left-context=$((left_context + most_shift)) --right-context=$((right_context + most_shift)) \
    "$chain/normalization.fst" "scp:$1.feats" "scp:$1.targets" "$chain/0.mdl" "$2"
}

keys_with_examples() {
  get_egs "$1" "ark,scp:/dev/null,-" | cut -d ' ' -f 1
}

# Shifted, the outputs fall on other frames of the input each time.
examples_of() {
  get_egs "$1" ark:- |
    nnet-chain-copy-egs --frame-shift=$(($2 % frame_subsampling_factor - most_shift)) ark:- ark:-
}
