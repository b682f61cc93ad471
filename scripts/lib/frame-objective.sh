# shellcheck shell=bash disable=SC2154,SC2034
# What train.sh does for targets per frame. It shares that script's variables.

family=nnet  # The programs' prefix,
objective=() # their options,
graph=()     # and their argument beside the model.
use_programs nnet-{train,combine,compute-prob} nnet-{get,shuffle,merge}-egs

get_egs() {
  nnet-get-egs --left-context="$left_context" --right-context="$right_context" --compress=false \
    --num-pdfs="$classes" --frame-subsampling-factor="$frame_subsampling_factor" "$@"
}

# Prints the keys in an scp file that make examples.
keys_with_examples() {
  get_egs --num-frames=-1 "scp:$1" "$targets" "ark,scp:/dev/null,-" | sed 's/-0 .*//'
}

# examples_of PIECE SEED writes those of the utterances in a file from deal.awk.
examples_of() {
  local sizes=$num_frames
  [[ $1 != *.whole ]] || sizes=-1
  get_egs --num-frames="$sizes" --srand="$2" scp:- "$targets" ark:- <"$1"
}
