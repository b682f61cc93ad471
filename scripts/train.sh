#!/usr/bin/env bash
# Trains a network on features and their targets, and writes DIR/final.raw and DIR/report.html.
#
# Usage: train.sh [options] CONFIG FEATS.scp TARGETS DIR
#
# CONFIG is the network, as an xconfig or a config. TARGETS is a table of posteriors, one for each
# output frame, such as scp:targets.scp; with --chain, of graphs from compile-train-graphs. Each
# iteration trains copies of the model on different utterances and averages them. Examples are made
# on the way and never stored. If it stops, the same command goes on from the last iteration.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/resume.sh"

# Options
epochs=4                    # Passes over the data
jobs=1                      # Copies trained at once
initial_jobs=               # If fewer are to start: their number rises evenly to --jobs
frames_per_job=400000       # Most frames that a job sees between two averagings
initial_learning_rate=0.002 # Of the first iteration; multiplied by the number of jobs
final_learning_rate=0.0002  # Of the last iteration
dropout_schedule=           # Such as 0,0@0.2,0.3@0.5,0; by default as in CONFIG
num_frames=48               # Chunk sizes, the main one first; shorter utterances stay whole
frame_subsampling_factor=1  # Input frames for each output frame
minibatch_size=32           # Chunks in a minibatch
momentum=0                  # As for nnet-train
max_param_change=2          # As for nnet-train
initial_model=              # A trained model to start from, to which CONFIG adds or replaces layers
valid=                      # An scp file of held-out features, whose targets are in TARGETS too
monitor=                    # A program that measures each iteration's model, and may stop the run
max_models_combine=10       # Most of the last models that may be averaged into the final one
chain=                      # For flat-start LF-MMI: a folder with den.fst, normalization.fst, 0.mdl
leaky_hmm_coefficient=0.1   # As for nnet-chain-train
xent_regularize=0.1         # As for nnet-chain-train
output_l2_regularize=5e-5   # The --l2-regularize of nnet-chain-train
srand=0                     # Seed of everything random
title=                      # Of the report; by default the name of DIR

parse_options 4 4 "$@"
config=${arguments[0]} feats=${arguments[1]} targets=${arguments[2]} dir=${arguments[3]}
[[ -n $dir ]] || fail "the name of the folder is empty"
[[ $dir != *'|'* ]] || fail "$dir: programs take a name with | for a command; choose another"
[[ $dir == /* || $dir == .* ]] || dir=./$dir # So that no tool takes it for an option.
initial_jobs=${initial_jobs:-$jobs} title=${title:-$(basename -- "$dir")}
check_options count epochs jobs frames_per_job frame_subsampling_factor \
  minibatch_size max_models_combine
check_initial_jobs
check_options rate initial_learning_rate final_learning_rate
check_options counts num_frames
check_options whole srand
choose_launcher
use_programs feat-to-len nnet-{init,info,copy,average}
if [[ -n $chain ]]; then
  source "$scripts/lib/chain-objective.sh"
else
  source "$scripts/lib/frame-objective.sh"
fi
source "$scripts/lib/experiment.sh"
source "$scripts/lib/shards.sh"
source "$scripts/lib/diagnostics.sh"

min_iterations=10   # So that the schedules have steps, however little data there is.
sample_frames=50000 # Most that choose the final model, or measure each model.

print_settings() {
  local name
  # These three mean nothing to frames.
  [[ -n $chain ]] || local leaky_hmm_coefficient='' xent_regularize='' output_l2_regularize=''
  chain='' valid='' monitor='' option_settings chain valid monitor initial_model
  setting file CONFIG "$config"
  setting table FEATS.scp "scp:$feats"
  setting table TARGETS "$targets"
  [[ -z $valid ]] || setting table --valid "scp:$valid"
  for name in ${chain:+den.fst normalization.fst 0.mdl}; do setting file "$name" "$chain/$name"; done
}

# schedule ITERATIONS prints each iteration's jobs, learning rate and dropout proportion.
schedule() {
  DROPOUT=$dropout_schedule awk -f "$scripts/lib/schedule.awk" -v iterations="$1" \
    -v initial_jobs="$initial_jobs" -v final_jobs="$jobs" \
    -v initial_rate="$initial_learning_rate" -v final_rate="$final_learning_rate"
}

# Makes model 0, and learns from it what its examples must look like.
# shellcheck disable=SC2034
initialize() {
  if [[ ! -f $dir/0.raw ]]; then
    run_job "$log/init.log" nnet-init --srand="$srand" -- ${initial_model:+"$initial_model"} \
      "$config" "$scratch/0.raw"
    publish "$scratch/0.raw" "$dir/0.raw"
  fi
  run_job "$scratch/info.log" nnet-info "$dir/0.raw" >"$scratch/info"
  left_context=$(sed -n 's/^left-context: //p' "$scratch/info")
  right_context=$(sed -n 's/^right-context: //p' "$scratch/info")
  classes=$(sed -n 's/^output-node name=output .* dim=\([0-9]*\) .*/\1/p' "$scratch/info")
  [[ -n $left_context ]] || fail "$config: the network needs the nodes \"input\" and \"output\""
  run_job "$scratch/info.log" nnet-info --json=true "$dir/0.raw" >"$scratch/network.json"
  publish "$scratch/network.json" "$log/network.json"
}

# Decides all that will be done: the schedule, each job's shard, and the samples.
make_plan() {
  local plan=$scratch/plan utterances frames iterations most shards
  mkdir "$plan"
  $indexed_targets || launch index-targets 0 index_targets
  validate_data train "$feats"
  [[ -z $valid ]] || validate_data valid "$valid"
  size_of "$scratch/train" >"$plan/size"
  read -r utterances frames <"$plan/size"

  iterations=$((1 + 2 * epochs * frames / ((initial_jobs + jobs) * frames_per_job)))
  ((iterations >= min_iterations)) || iterations=$min_iterations
  most=$((1 + (epochs * utterances - 1) / jobs)) # Every job needs an utterance.
  schedule $((iterations < most ? iterations : most)) >"$plan/schedule"
  shards=$(awk '{ sum += $1 } END { print sum }' "$plan/schedule")
  make_shards train train "$epochs" "$shards"

  sample train combine "$sample_frames"
  most=$((1 + epochs * frames / shards / 10)) # A tenth of a shard keeps it cheap beside training.
  sample train compute_prob_train $((most < sample_frames ? most : sample_frames))
  [[ -z $valid ]] || sample valid compute_prob_valid "$sample_frames"
  publish "$plan" "$checkpoint/plan"
}

# train_job FOLDER SHARDS-DONE JOBS JOB
train_job() {
  local shard=$(($2 + $4))
  local seed=$(((srand * 1000003 + shard * 1009) % 1000000007))
  minibatches "train.$shard" "$seed" |
    "$family-train" "${objective[@]}" "${device[@]}" --srand="$seed" --momentum="$momentum" \
      --max-param-change="$max_param_change" --l2-regularize-factor="$(calculate "1 / $3")" \
      "$1/start.raw" "${graph[@]}" ark,bg:- "$1/$4.raw"
}

# train_iteration NUMBER SHARDS-DONE JOBS RATE DROPOUT makes model NUMBER from the one before it.
train_iteration() {
  local folder=$scratch/$1 began rate job copies=() shards=() size
  began=$(date +%s.%N)
  mkdir "$folder"
  rate=$(calculate "$3 * $4")
  run_job "$log/copy.$1.log" nnet-copy --learning-rate="$rate" --keep-test-mode=true \
    --edits="${5:+set-dropout-proportion name=* proportion=$5}" \
    "$(model_file $(($1 - 1)))" "$folder/start.raw"
  on_device launch "train.$1" "$3" train_job "$folder" "$2" "$3"
  for ((job = 1; job <= $3; job++)); do
    copies+=("$folder/$job.raw") shards+=("$plan/train.$(($2 + job))")
  done
  run_job "$log/average.$1.log" nnet-average "${copies[@]}" "$folder/average.raw"
  wait_for_jobs # So that only the newest model can lack its diagnostics.
  size=$(size_of "${shards[@]}")
  record_iteration "$1" "$3" "$rate" "$5" "${size#* }" "$(calculate "$(date +%s.%N) - $began")"
  publish "$folder/average.raw" "$(model_file "$1")"
  rm -rf "$folder"
}

# 1. Begin, or find where an earlier run stopped.
for file in "$config" "$feats" ${valid:+"$valid"} ${initial_model:+"$initial_model"}; do
  check_readable "$file"
done
[[ -z $monitor || (-f $monitor && -x $monitor) ]] || fail "--monitor: $monitor is not a program"
[[ -z $monitor || $monitor == /* ]] || monitor=$PWD/$monitor
cause=$(schedule 0) || fail "--dropout-schedule: $cause"
open_experiment
initialize
plan=$checkpoint/plan
[[ -d $plan ]] || make_plan
mapfile -t steps <"$plan/schedule"
iterations=${#steps[@]}
combined=$(((iterations + 1) / 2))
((combined <= max_models_combine)) || combined=$max_models_combine
read -r utterances frames <"$plan/size"
echo "Training $(sed -n 's/^num-parameters: //p' "$scratch/info") parameters on $utterances" \
  "utterances ($frames frames) for $epochs epochs" >&2
((trained == 0)) || echo "Resuming after iteration $trained of $iterations" >&2
echo "The report is $dir/report.html" >&2

# 2. Iterate. Each model is measured while the next is trained.
shards_done=0 started=$SECONDS
for ((i = 1; i <= iterations; i++)); do
  read -r count rate dropout <<<"${steps[i - 1]}"
  ((i <= trained)) || train_iteration "$i" "$shards_done" "$count" "$rate" "$dropout"
  shards_done=$((shards_done + count))
  ((i >= trained)) || continue
  left=$((i > trained ? (SECONDS - started) * (iterations - i) / (i - trained) : 0))
  [[ -f $log/progress.$i.log ]] || start_job "" report_iteration "$i" "$rate" "$left"
  ((i - 2 > iterations - combined)) || rm -f "$checkpoint/$((i - 2)).raw"
done

# 3. Combine the last models.
models=()
for ((i = 0; i < combined; i++)); do models+=("$checkpoint/$((iterations - i)).raw"); done
on_device launch combine 0 on_sample combine "$family-combine" "${objective[@]}" "${device[@]}" \
  "${graph[@]}" "${models[@]}" ark:- "$scratch/final.raw"
wait_for_jobs
run_job "" diagnose final "$scratch/final.raw"
run_job "" refresh_report finished
close_experiment
[[ -z $valid ]] || echo "final model$(held_out_figures final)" >&2
