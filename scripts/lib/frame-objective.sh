# shellcheck shell=bash disable=SC2154,SC2034
# What train.sh does for targets per frame. It shares that script's variables.

family=nnet  # The programs' prefix,
objective=() # their options,
graph=()     # and their argument beside the model.
copy_targets=copy-post
job_variables+=(objective graph copy_targets)
use_programs copy-post nnet-{train,combine,compute-prob} nnet-{get,shuffle,merge}-egs

get_egs() {
  nnet-get-egs --left-context="$left_context" --right-context="$right_context" --compress=false \
    --num-pdfs="$classes" --frame-subsampling-factor="$frame_subsampling_factor" "$@"
}

# keys_with_examples PIECE prints those that make examples, of PIECE.feats and PIECE.targets.
keys_with_examples() {
  get_egs --num-frames=-1 "scp:$1.feats" "scp:$1.targets" "ark,scp:/dev/null,-" | sed 's/-0 .*//'
}

# examples_of PIECE SEED
examples_of() {
  local sizes=$num_frames
  [[ ${1##*/} != whole.* ]] || sizes=-1
  get_egs --num-frames="$sizes" --srand="$2" "scp:$1.feats" "scp:$1.targets" ark:-
}
