#!/usr/bin/env bash
# Trains a classifier on labelled audio files, and writes a model folder for classify.sh.
#
# Usage: train-classifier.sh [options] LIST MODEL
#
# Each line of LIST has an audio file, a tab and its label. If the training stops, the same command
# goes on with it.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/classifier.sh"
source "$scripts/lib/classifier-check.sh"
source "$scripts/lib/corpus.sh"
source "$scripts/lib/layers.sh"

# Options
normalize=true         # Labels that differ only in case or spacing are one
sample_rate=8000       # All audio is resampled to this; 16000 if none is telephone speech
subtract_mean=true     # Remove the features' running mean, and with it level and channel
epochs=10              # Passes over the data
jobs=2                 # Copies of the model trained at once, each on a core
initial_jobs=          # If fewer are to start: their number rises evenly to --jobs
learning_rate=0.001    # At the start; it falls to a tenth of this
dropout=0.2            # Its proportion half way through; 0 at both ends
dim=128                # Width of the layers
strides=3,3,6,6        # One TDNN-F layer per number; 3 adds 3 frames of context on each side
network=               # An xconfig of all but the output layer, in place of those two
num_frames=300         # Longer files are trained on in chunks of this many frames of 10 ms
minibatch_size=32      # Files, or chunks, in a minibatch
valid_percent=5        # Percentage of each label's audio that is held out to measure the model
srand=0                # Seed of everything random
overwrite=false        # Replace MODEL if it is a model folder, once the new one is ready

parse_options 2 2 "$@"
list=${arguments[0]} model=${arguments[1]}
check_options count epochs jobs dim minibatch_size
check_initial_jobs
check_options counts strides num_frames
check_options whole srand
check_options rate learning_rate
check_options switch normalize subtract_mean overwrite
check_options dropout dropout
check_options percent valid_percent
check_options hertz sample_rate
[[ -z $network ]] || check_readable "$network"
use_programs copy-post

feature_dim=23
subsampling=3
training="max-change=0.75 l2-regularize=0.05"

print_settings() {
  option_settings network
  audio_settings "$list"
}

print_network() {
  if [[ -n $network ]]; then
    cat <"$work/network"
  else
    echo "input name=input dim=$feature_dim"
    echo "batchnorm-component name=input.batchnorm"
    tdnnf_layers -2,-1,0,1,2 "$dim" $(((dim + 2) / 3)) "$strides" "$training"
  fi
  printf '\noutput-layer name=output dim=%d %s\n' "$labels" "$training"
}

write_settings() {
  record_options network
  write_feature_settings mfcc "$sample_rate" "$subtract_mean" num-{mel-bins,ceps}="$feature_dim"
  printf -- '--%s\n' frame-subsampling-factor="$subsampling" frames-per-chunk=1500 \
    >"$work/model/compute.conf"
}

make_features() {
  echo "Making features of $(wc -l <usable.keys) files with $labels labels" >&2
  extract_features mfcc
}

check_corpus() {
  validate_audio
  leave_out_faults labels
  hold_out labels "$valid_percent"
  run_python corpus check-space "$feature_dim"
  classifier_step write-labels
}

write_targets() {
  classifier_step targets "$subsampling" | copy-post ark:- ark,scp:targets.ark,targets.scp
  select_keys train.keys feats.scp >train.scp
  select_keys valid.keys feats.scp >valid.scp
}

# 1. Read the list, in a folder beside the model's place.
claim_model "$model" "$classifier_format"
read_list --training-of="$destination" --normalize="$normalize" labels "$list"
begin_model
[[ -z $network ]] || import_file "$network" network
enter_work_folder

# 2. Leave out bad files. A label may go with them.
once corpus check_corpus
labels=$(wc -l <model/labels.txt)

# 3. Make features and targets.
write_network "$network" "$feature_dim" print_network
write_settings
once features make_features
once targets run_job targets.log write_targets
keep_work

# 4. Train, and keep the model unless it is guessing.
prepare_checks
valid=()
[[ ! -s valid.scp ]] || valid=(--valid=valid.scp)
run_job "" train_network train "${valid[@]}" "${monitor[@]}" --epochs="$epochs" --srand="$srand" \
  --jobs="$jobs" --initial-jobs="$initial_jobs" \
  --num-frames="$num_frames" --minibatch-size="$minibatch_size" \
  --initial-learning-rate="$learning_rate" \
  --final-learning-rate="$(calculate "$learning_rate / 10")" --dropout-schedule="0,$dropout,0" \
  --frame-subsampling-factor="$subsampling" model/network.xconfig train.scp scp:targets.scp
cp train/final.raw model
keep_report
check_final_model
publish_model
