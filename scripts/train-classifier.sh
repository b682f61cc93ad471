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
sample_rate=8000       # All audio is resampled to this; 16000 if none is telephone speech
subtract_mean=true     # Remove the features' running mean, and with it level and channel
epochs=10              # Passes over the data
jobs=2                 # Copies of the model trained at once, each on a core
initial_jobs=          # If fewer are to start: their number rises evenly to --jobs
learning_rate=0.001    # At the start; it falls to a tenth of this
dropout=0.2            # Its proportion half way through; 0 at both ends
dim=128                # Width of the layers
strides=3,3,6,6        # A layer for each, which sees so many more frames to either side
network=               # An xconfig of all but the output layer, in place of those two
num_frames=300         # Longer files are trained on in chunks of this many frames of 10 ms
minibatch_size=32      # Files, or chunks, in a minibatch
valid_percent=5        # Share of each label's audio that is held out to measure the model
srand=0                # Seed of everything random
overwrite=false        # Replace MODEL if it is a model folder, once the new one is ready

parse_options 2 2 "$@"
list=${arguments[0]} model=${arguments[1]}
check_options count epochs jobs dim minibatch_size
[[ -z $initial_jobs ]] || check_options count initial_jobs
check_options counts strides num_frames
check_options whole srand
check_options rate learning_rate
check_options switch subtract_mean overwrite
check_options dropout dropout
check_options percent valid_percent
check_options hertz sample_rate
[[ -z $network ]] || check_readable "$network"
use_programs copy-post nnet-xconfig

feature_dim=23
subsampling=3
training="max-change=0.75 l2-regularize=0.05"

print_settings() {
  option_settings network
  audio_settings
}

print_network() {
  if [[ -n $network ]]; then
    cat <"$work/network"
  else
    echo "input name=input dim=$feature_dim"
    echo "batchnorm-component name=input.batchnorm"
    tdnnf_layers -2,-1,0,1,2 "$dim" $(((dim + 2) / 3)) "$strides" "$training"
  fi
  printf '\noutput-layer name=output dim=%d %s\n' "${#labels[@]}" "$training"
}

write_settings() {
  printf '%s\n' "${labels[@]}" >"$work/model/labels.txt"
  write_feature_settings mfcc "$sample_rate" "$subtract_mean" num-{mel-bins,ceps}="$feature_dim"
  printf -- '--%s\n' frame-subsampling-factor="$subsampling" frames-per-chunk=1500 \
    >"$work/model/compute.conf"
}

make_features() {
  echo "Making features of $(wc -l <usable.keys) files with ${#labels[@]} labels" >&2
  extract_features mfcc
}

# Sets `labels` to those of the files whose keys are on standard input.
collect_labels() {
  local key
  mapfile -t labels < <(while read -r key; do printf '%s\n' "${audio_labels[key]}"; done | sort -u)
}

split_by_label() {
  hold_out_labels "$valid_percent"
  select_keys train.keys feats.scp >train.scp
  select_keys valid.keys feats.scp >valid.scp
}

# Gives every output frame of a file the file's label. A file weighs as the square root of its
# length, so that a few long ones do not drown the short ones, which are the hardest.
write_targets() {
  printf '%s\n' "${audio_labels[@]}" |
    awk -v subsampling="$subsampling" '
      part == "labels" { class[$0] = FNR - 1 }
      part == "audio" { class_of[FNR - 1] = class[$0] }
      part == "frames" { frames[$1] = $2; total += $2; files++ }
      part == "feats" {
        target = sprintf(" [ %d %g ]", class_of[$1], sqrt(total / files / frames[$1]))
        printf "%s", $1
        for (t = 0; t < frames[$1]; t += subsampling) printf "%s", target
        print ""
      }' part=labels model/labels.txt part=audio - part=frames frames.txt part=feats feats.scp |
    copy-post ark:- ark,scp:targets.ark,targets.scp
}

# 1. Read the list.
read_audio_list "$list"
collect_labels < <(printf '%s\n' "${!audio_paths[@]}")
((${#labels[@]} > 1)) || fail "$list: every file has the label \"${labels[0]}\"; two are needed"
((${#labels[@]} < 10 || 2 * ${#labels[@]} <= ${#audio_paths[@]})) ||
  warn "$list: ${#audio_paths[@]} files have ${#labels[@]} different labels;" \
    "if those are transcripts, use: jebena train recognizer"

# 2. Leave out bad files, in a folder beside the model's place. A label may go with them.
begin_model "$model" "$classifier_format"
[[ -z $network ]] || borrow "$network" network
enter_with_audio
once survey survey_audio
once faults leave_out_faults --min-labels=2
collect_labels <usable.keys

# 3. Make features and targets.
write_network "$network" print_network
write_settings
once features make_features
once split split_by_label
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
