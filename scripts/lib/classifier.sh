# shellcheck shell=bash
# The way from audio to a label, which training and classifying share so that they cannot disagree.

source "$(dirname "${BASH_SOURCE[0]}")/features.sh"

classifier_format="jebena-classifier 1"

open_classifier() {
  check_model "$1" "$classifier_format" train-classifier.sh final.raw labels.txt \
    {mfcc,cmvn,compute}.conf
  open_model "$1"
}

# classify_features SCP sets `classified` to the parts that jebena/classifier makes decisions of.
# shellcheck disable=SC2034
classify_features() {
  use_programs nnet-compute choose-class
  on_device launch_parts classify "$1" classify_part model/final.raw
  classified=("$parts"/?????)
}

# classify_part NETWORK PART writes PART.classes.
classify_part() {
  nnet-compute "${device[@]}" --config=model/compute.conf "$1" "scp:$2" ark:- |
    choose-class ark:- "$2.classes"
}

classifier_step() {
  run_python classifier --model="${model_name-model}" "$@"
}
