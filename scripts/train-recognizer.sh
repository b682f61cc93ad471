#!/usr/bin/env bash
# Trains a speech recognizer on transcribed audio, and writes a model folder for transcribe.sh.
#
# Usage: train-recognizer.sh [options] LIST MODEL
#
# Each line of LIST has an audio file, its transcript and, if known, its speaker, with tabs between.
# Sizes that are not given are chosen from the data. If the training stops, the same command goes on
# with it.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/recognizer.sh"
source "$scripts/lib/corpus.sh"
source "$scripts/lib/training-language.sh"
source "$scripts/lib/chain-stages.sh"
source "$scripts/lib/recognizer-check.sh"
source "$scripts/lib/layers.sh"

# Options
lexicon=             # Lines of a word and its phones; by default the units are letters
normalize=true       # Disregard letter case and punctuation; with false, words count as written
text=                # More text for the language model, with a sentence on each line
arpa=                # A language model; by default one is estimated from the transcripts
order=3              # Of that estimate
sample_rate=         # All audio is resampled to this; by default its own, but at most 16000
subtract_mean=true   # Remove the features' running mean, and with it level and channel
speeds=0.9,1,1.1     # The audio is trained on at each of these
epochs=              # Passes over the data at all speeds, after the flat start
flat_start_epochs=   # Passes of the flat start, which learns to align
jobs=2               # Copies of the model trained at once, each on a core
initial_jobs=        # If fewer are to start: their number rises evenly to --jobs
learning_rate=0.002  # At the start; it falls to a tenth of this
dropout=0.1          # Its proportion half way through; 0 in the first fifth and at the end
dim=                 # Width of the layers
strides=             # One TDNN-F layer per number; 3 adds 3 frames of context on each side
network=             # An xconfig of all but the output layers, in place of those two
pdfs=                # Outputs of the network: the most leaves of the tree
min_biphone_count=   # Instead, a phone has outputs of its own after any that it follows this often
phone_order=         # Of the phone n-gram that the right transcript competes against
minibatch_size=      # Files, or segments of long ones, in a minibatch
valid_percent=10     # Percentage of the speech that is held out to measure the model
srand=0              # Seed of everything random
overwrite=false      # Replace MODEL if it is a model folder, once the new one is ready

parse_options 2 2 "$@"
list=${arguments[0]} model=${arguments[1]}
check_options count order jobs
check_given count epochs flat_start_epochs dim pdfs minibatch_size
check_initial_jobs
check_given phone-order phone_order
check_given wholes strides
check_given whole min_biphone_count
check_given hertz sample_rate
check_options whole srand
check_options rate learning_rate
check_options speeds speeds
check_options dropout dropout
check_options percent valid_percent
check_options switch normalize subtract_mean overwrite
[[ -z $arpa || -z $text ]] || fail "--text adds to an estimated language model, so not to --arpa"
[[ -z $pdfs || -z $min_biphone_count ]] || fail "give --pdfs or --min-biphone-count, not both"
for file in "$lexicon" "$text" "$arpa" "$network"; do [[ -z $file ]] || check_readable "$file"; done
use_programs nnet-am-init

feature_dim=40
corpus='' l2_regularize='' may_stop_early='' # From choose_sizes.
mapfile -t all_speeds < <(tr , '\n' <<<"$speeds" | sort -u)
job_variables+=(subsampling frame_shift may_stop_early)

print_settings() {
  option_settings lexicon text arpa network
  audio_settings "$list"
}

plan() {
  run_python recognizer "$@"
}

check_corpus() {
  validate_audio
  make_language
  [[ ! -s text ]] || plan check-lengths
  leave_out_faults transcripts
  hold_out speakers "$valid_percent"
  run_python corpus check-space "$feature_dim" "${all_speeds[@]}"
}

# Gives a value to each option that has none, and says which.
choose_sizes() {
  local name value chosen=()
  if [[ -z $sample_rate ]]; then
    sample_rate=$(run_python corpus sample-rate)
    chosen=(--sample-rate="$sample_rate")
  fi
  plan sizes --epochs="$epochs" --flat-start-epochs="$flat_start_epochs" \
    --minibatch-size="$minibatch_size" "${all_speeds[@]}" >sizes.txt
  while IFS='=' read -r name value; do
    [[ -z ${!name} ]] || continue
    printf -v "$name" %s "$value"
    case $name in
      dim | strides) [[ -z $network ]] || continue ;;
      pdfs) [[ -z $min_biphone_count ]] || continue ;;
      corpus | l2_regularize | may_stop_early) continue ;;
    esac
    chosen+=(--"${name//_/-}=$value")
  done <sizes.txt
  printf '%s\n' "${chosen[@]}" >model/log/chosen.txt
  ((${#chosen[@]} == 0)) || echo "For $corpus: ${chosen[*]}" >&2
}

print_hidden_layers() {
  local training="max-change=0.75 l2-regularize=$l2_regularize"
  if [[ -n $network ]]; then
    cat <"$work/network"
  else
    echo "input name=input dim=$feature_dim"
    echo "batchnorm-component name=input.batchnorm"
    echo "spec-augment-layer name=augment freq-max-proportion=0.3 time-zeroed-proportion=0.15" \
      "time-mask-max-frames=10"
    cnn_layers "$feature_dim" $((dim > 256 ? dim / 16 : 16)) "$training"
    tdnnf_layers 0 "$dim" $(((dim + 3) / 4)) "$strides" "$training"
  fi
  printf '\n%s\n' "no-op-component name=top"
}

# print_output_layers PDFS. The second learns the first one's alignments, which steadies both.
print_output_layers() {
  local layer="input=top dim=$1 l2-regularize=0.015"
  echo "output-layer name=output $layer include-log-softmax=false"
  echo "output-layer name=output-xent $layer learning-rate-factor=5"
}

# print_network PDFS
print_network() {
  print_hidden_layers
  print_output_layers "$1"
}

# Writes x0.9.scp and x0.9.frames, and so on, for the training files.
make_features() {
  local speed
  echo "Making features of $(wc -l <usable.keys) files" >&2
  once x1 extract_features fbank
  select_keys train.keys list/wav.scp >train-wav.scp
  for speed in "${all_speeds[@]}"; do
    if [[ $(calculate "$speed == 1") == 1 ]]; then
      cp feats.scp "x$speed.scp" && cp frames.txt "x$speed.frames"
    else
      once "x$speed" features_at_speed fbank "$speed" train-wav.scp "x$speed"
      cat "x$speed"/*.frames >"x$speed.frames"
    fi
  done
}

# train_stage STAGE FOLDER OPTION... trains on STAGE/xconfig, and writes FOLDER/final.raw.
train_stage() {
  write_monitor check_iteration "$1"
  run_job "" train_network "$2" "${@:3}" --chain="$1" --monitor="$scratch/monitor" \
    --jobs="$jobs" --initial-jobs="$initial_jobs" --frames-per-job=200000 --srand="$srand" \
    --minibatch-size="$minibatch_size" --initial-learning-rate="$learning_rate" \
    --frame-subsampling-factor="$subsampling" "$1/xconfig" "$1/feats.scp" "scp:$1/graphs.scp"
}

# 1. Check the list, the lexicon and the texts, in a folder beside the model's place.
claim_model "$model" "$recognizer_format"
read_list --training-of="$destination" transcripts "$list"
begin_model
record_options lexicon text arpa network
import_language_files
[[ -z $network ]] || import_file "$network" network
enter_work_folder
once corpus check_corpus
choose_sizes
write_feature_settings fbank "$sample_rate" "$subtract_mean" num-mel-bins="$feature_dim"
write_network "$network" "$feature_dim" print_network 1

# 2. Make the language models that the held-out speech is decoded with, and the features.
once candidates run_job arpa.log make_candidates
list_candidates
once features make_features
once checks prepare_checks

# 3. The flat start has a blank, as CTC does. Without one it often settles on wrong alignments.
once short-files plan list-flat-start flat "${all_speeds[@]}"
once flat prepare_stage flat 2
once flat-graph make_graph "${candidates[0]}" flat/{tree,0.mdl,HCLG.fst}
[[ -z $lexicon ]] || pass_on_warnings make-graph "$log/graph.log"
print_network "$(count_pdfs flat)" >flat/xconfig
keep_work
echo "Stage 1 of 2: a flat start, to align the transcripts" >&2
once flat-start train_stage flat flat-start --epochs="$flat_start_epochs" \
  --final-learning-rate="$(calculate "$learning_rate / 2")" --max-models-combine=1

# 4. Align, cut long files into segments, and cluster a tree.
once alignments align
once segments plan list-segments chain "${all_speeds[@]}"
once chain prepare_stage chain "$phone_order"
once chain-graph make_graph "${candidates[0]}" chain/{tree,0.mdl,HCLG.fst}
once validation choose_validation_set
print_output_layers "$(count_pdfs chain)" >chain/xconfig

# 5. Train on, with new output layers.
echo "Stage 2 of 2: the main training" >&2
valid=()
[[ ! -s validation.scp ]] || valid=(--valid=validation.scp)
train_stage chain train --initial-model=flat-start/final.raw --epochs="$epochs" "${valid[@]}" \
  --final-learning-rate="$(calculate "$learning_rate / 10")" --dropout-schedule="0,0@0.2,$dropout,0"
run_job model.log nnet-am-init chain/0.mdl train/final.raw model/final.mdl
cp chain/tree model
print_network "$(count_pdfs chain)" >model/network.xconfig
keep_report
cp --recursive --no-target-directory flat-start/log model/log/flat-start

# 6. Choose the language model and its weight, and then let it learn the held-out transcripts too.
ln -sf ../chain/HCLG.fst "${candidates[0]}"
print_decoder_settings 1 >model/decode.conf
select_keys valid.keys feats.scp >held-out.scp
once weight choose_language_model
adopt_language_model
[[ -n $arpa ]] || learn_all_text
warn_of_doubt
[[ ! -s valid.keys ]] || run_python corpus list-held-out >held-out.list
publish_recognizer
