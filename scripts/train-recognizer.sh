#!/usr/bin/env bash
# Trains a speech recognizer on transcribed audio, and writes a model folder for transcribe.sh.
#
# Usage: train-recognizer.sh [options] LIST MODEL
#
# Each line of LIST has an audio file, its transcript and, if known, its speaker, with tabs between.
# If the training stops, the same command goes on with it.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/recognizer.sh"
source "$scripts/lib/flat-start.sh"
source "$scripts/lib/layers.sh"

# Options
lexicon=              # Lines of a word and its phones; by default the units are letters
arpa=                 # A language model; by default one is estimated from the transcripts
order=3               # Of that estimate
sample_rate=16000     # All audio is resampled to this; 8000 for telephone speech
subtract_mean=true    # Remove the features' running mean, and with it level and channel
speeds=0.9,1,1.1      # The audio is trained on at each of these
epochs=10             # Passes over the data at all speeds
jobs=2                # Copies of the model trained at once, each on a core
initial_jobs=         # If fewer are to start: their number rises evenly to --jobs
learning_rate=0.004   # At the start; it falls to a tenth of this
dropout=0.1           # Its proportion half way through; 0 in the first fifth and at the end
dim=256               # Width of the layers
strides=1,0,3,3,3,3,3 # A layer for each, which sees so many more frames to either side
network=              # An xconfig of all but the output layers, in place of those two
min_biphone_count=30  # A phone that follows another this often gets outputs of its own there
phone_order=3         # Of the phone n-gram that the right transcript competes against
minibatch_size=16     # Files in a minibatch
valid_percent=10      # Share of the speakers held out, to choose the language model's weight
srand=0               # Seed of everything random
overwrite=false       # Replace MODEL if it is a model folder, once the new one is ready

parse_options 2 2 "$@"
list=${arguments[0]} model=${arguments[1]}
check_options count order epochs jobs dim phone_order minibatch_size
[[ -z $initial_jobs ]] || check_options count initial_jobs
check_options wholes strides
check_options whole min_biphone_count srand
check_options rate learning_rate
check_options rates speeds
check_options dropout dropout
check_options percent valid_percent
check_options hertz sample_rate
check_options switch subtract_mean overwrite
for file in "$lexicon" "$arpa" "$network"; do [[ -z $file ]] || check_readable "$file"; done
use_programs make-{letter-lexicon,lang} words-to-ids estimate-arpa tree-info \
  nnet-{xconfig,am-init,chain-e2e-get-egs}

feature_dim=40
training="max-change=0.75 l2-regularize=0.01"
job_variables+=(subsampling)

print_settings() {
  option_settings lexicon arpa network
  audio_settings
}

# print_network PDFS. The second output learns the first one's alignments, which steadies both.
print_network() {
  if [[ -n $network ]]; then
    cat <"$work/network"
  else
    echo "input name=input dim=$feature_dim"
    echo "batchnorm-component name=input.batchnorm"
    echo "spec-augment-layer name=augment freq-max-proportion=0.2 time-zeroed-proportion=0.05" \
      "time-mask-max-frames=10"
    tdnnf_layers "$dim" $(((dim + 3) / 4)) "$strides" "$training"
  fi
  printf '\n%s\n' "no-op-component name=top"
  echo "output-layer name=output dim=$1 include-log-softmax=false l2-regularize=0.015"
  echo "output-layer name=output-xent input=top dim=$1 learning-rate-factor=5 l2-regularize=0.015"
}

# Makes model/lang, and names the first word that the lexicon lacks.
make_language() {
  [[ -n $lexicon ]] || make-letter-lexicon ark:text model/lexicon.txt
  make-lang model/lexicon.txt model/lang
  words-to-ids model/lang/words.txt ark:text ark,t:text.int
}

# subset KEYS TABLE prints the table's lines with those keys.
subset() {
  awk 'part == "keys" { chosen[$1] } part == "table" && $1 in chosen' part=keys "$1" part=table "$2"
}

# Writes valid.keys and train.keys. A file without words teaches nothing.
split_by_speaker() {
  local key
  for key in "${!audio_labels[@]}"; do
    [[ -n ${audio_labels[key]} ]] ||
      warn "${audio_places[key]}: the transcript is empty; skipping it"
  done
  printf '%s\n' "${audio_speakers[@]}" |
    awk -v percent="$valid_percent" -f "$scripts/lib/hold-out.awk" >held
  awk 'part == "held" { held[$1] }
    part == "text" && NF > 1 { print $1 > ($1 in held ? "valid.keys" : "train.keys") }' \
    part=held held part=text text
  [[ -s train.keys ]] || fail "$list: no transcript is left to train on"
  touch valid.keys
}

# Writes chain/, and the graph of each transcript: transcripts.scp.
make_graphs() {
  subset train.keys text.int >train.int
  launch flat-start 0 prepare_flat_start model/lang ark:train.int "$scratch/chain" \
    "$min_biphone_count" "$phone_order" "$srand"
  rm -rf chain && mv "$scratch/chain" chain
  cp chain/tree model/tree
  run_job tree.log tree-info model/tree >tree.txt
  launch_parts transcripts train.int graphs_of_part model/lang chain
  gather_archives transcripts
}

make_features() {
  echo "Making features of ${#audio_paths[@]} files" >&2
  extract_features fbank
}

# Writes train.scp, with the key 7x0.9 for file 7 at that speed, and train-graphs.scp for those keys.
vary_speed() {
  local speed
  subset train.keys wav.scp >train-wav.scp
  rm -f train.scp train-graphs.scp
  for speed in $(tr , '\n' <<<"$speeds" | sort -u); do
    if [[ $(calculate "$speed == 1") == 1 ]]; then
      subset train.keys feats.scp >"x$speed.scp"
    else
      once "x$speed" features_at_speed fbank "$speed" train-wav.scp "x$speed"
    fi
    sed "s/ /x$speed /" "x$speed.scp" >>train.scp
    sed "s/ /x$speed /" transcripts.scp >>train-graphs.scp
  done
}

# Writes watched.scp, the held-out files that can have an objective, and watched-graphs.scp.
# The others have phones in an order that no training transcript has, through no fault of theirs.
choose_watched() {
  subset valid.keys text.int >valid.int
  launch_parts watched-graphs valid.int scorable_of_part
  gather_archives watched-graphs
  cat watched-graphs/*.scorable | subset - feats.scp >watched.scp
}

scorable_of_part() {
  graphs_of_part model/lang chain "$1"
  subset "$1" feats.scp >"$1.feats"
  # Status 1 only says that this part has none.
  nnet-chain-e2e-get-egs --frame-subsampling-factor="$subsampling" chain/normalization.fst \
    "scp:$1.feats" "scp:$1.scp" chain/0.mdl ark,scp:/dev/null,- >"$1.scorable" || (($? == 1))
}

# use_language_model TRANSCRIPTS makes the graph.
use_language_model() {
  if [[ -z $arpa ]]; then
    launch arpa 0 estimate-arpa --order="$order" --vocabulary=model/lang/words.txt "ark:$1" \
      "$scratch/lm.arpa"
    mv "$scratch/lm.arpa" model
  fi
  make_graph --arpa=model/lm.arpa
}

# Chooses the weight with a language model that lacks the held-out transcripts.
tune_on_held_out() {
  subset train.keys text >train.text
  subset valid.keys text >model/held-out.txt
  subset valid.keys feats.scp >valid.scp
  run_job held-out.log copy-feats --compress=true scp:valid.scp ark:model/held-out.ark
  use_language_model train.text
  choose_weight
}

# 1. Read the list and the lexicon, in a folder beside the model's place.
read_transcript_list "$list"
begin_model "$model" "$recognizer_format"
write_feature_settings fbank "$sample_rate" "$subtract_mean" num-mel-bins="$feature_dim"
print_transcripts >"$work/text"
[[ -z $lexicon ]] || borrow "$lexicon" model/lexicon.txt
[[ -z $arpa ]] || borrow "$arpa" model/lm.arpa
[[ -z $network ]] || borrow "$network" network
enter_with_audio
once language run_job lang.log make_language

# 2. Make the tree, the graphs, the network and the features.
once split split_by_speaker
once graphs make_graphs
write_network "$network" print_network "$(sed -n 's/^num-pdfs //p' tree.txt)"
once features make_features
keep_work
once speeds vary_speed
[[ ! -s valid.keys ]] || once watched choose_watched

# 3. Train.
valid=()
[[ ! -s watched.scp ]] || valid=(--valid=watched.scp)
cat train-graphs.scp ${valid:+watched-graphs.scp} >graphs.scp
run_job "" train_network "${valid[@]}" --chain=chain --epochs="$epochs" --srand="$srand" \
  --jobs="$jobs" --initial-jobs="$initial_jobs" \
  --minibatch-size="$minibatch_size" --initial-learning-rate="$learning_rate" \
  --final-learning-rate="$(calculate "$learning_rate / 10")" --frames-per-job=200000 \
  --dropout-schedule="0,0@0.2,$dropout,0" --frame-subsampling-factor="$subsampling" \
  model/network.xconfig train.scp scp:graphs.scp
run_job model.log nnet-am-init chain/0.mdl train/final.raw model/final.mdl

# 4. Choose the language model's weight, and then let it learn the held-out transcripts too.
if [[ -s valid.keys ]]; then once weight tune_on_held_out; else write_decoder_settings 1; fi
[[ -n $arpa && -s valid.keys ]] || use_language_model text
publish_model
