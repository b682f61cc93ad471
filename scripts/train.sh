#!/usr/bin/env bash
# Trains a network on features and their targets, and writes DIR/final.raw and DIR/log/.
#
# Usage: train.sh [options] CONFIG FEATS.scp TARGETS DIR
#
# CONFIG is the network, as an xconfig or a config. TARGETS is a table of posteriors, one for each
# output frame, such as scp:targets.scp; with --chain, of graphs from compile-train-graphs. Each
# iteration trains copies of the model on different utterances and averages them. Examples are made
# on the way and never stored.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/jobs.sh"

# Options
epochs=4                    # Passes over the data
jobs=1                      # Copies trained at once
num_threads=1               # Threads of each job
frames_per_job=400000       # Most frames that a job sees between two averagings
initial_learning_rate=0.002 # Of the first iteration; multiplied by the number of jobs
final_learning_rate=0.0002  # Of the last iteration
dropout_schedule=           # Such as 0,0@0.2,0.3@0.5,0; by default as in CONFIG
num_frames=48               # Chunk sizes, the main one first; shorter utterances stay whole
frame_subsampling_factor=1  # Input frames for each output frame
minibatch_size=32           # Chunks in a minibatch
momentum=0                  # As for nnet-train
max_param_change=2          # As for nnet-train
valid=                      # An scp file of held-out features, whose targets are in TARGETS too
max_models_combine=10       # Most of the last models that may be averaged into the final one
chain=                      # For flat-start LF-MMI: a folder with den.fst, normalization.fst, 0.mdl
leaky_hmm_coefficient=0.1   # As for nnet-chain-train
xent_regularize=0.1         # As for nnet-chain-train
output_l2_regularize=5e-5   # The --l2-regularize of nnet-chain-train
srand=0                     # Seed of everything random

parse_options 4 4 "$@"
config=${arguments[0]} feats=${arguments[1]} targets=${arguments[2]} dir=${arguments[3]}
check_options count epochs jobs num_threads frames_per_job frame_subsampling_factor \
  minibatch_size max_models_combine
check_options rate initial_learning_rate final_learning_rate
check_options counts num_frames
check_options whole srand
use_programs feat-to-len nnet-{init,info,copy,average}
if [[ -n $chain ]]; then
  source "$scripts/lib/chain-objective.sh"
else
  source "$scripts/lib/frame-objective.sh"
fi

min_iterations=10    # So that the schedules have steps, however little data there is.
combine_frames=50000 # The sample on which the final model is chosen.
log=$dir/log

# schedule ITERATIONS prints each iteration's learning rate and dropout proportion.
schedule() {
  DROPOUT=$dropout_schedule awk -f "$scripts/lib/schedule.awk" -v iterations="$1" \
    -v initial_rate="$initial_learning_rate" -v final_rate="$final_learning_rate"
}

# Makes model 0, and learns from it what its examples must look like.
initialize() {
  run_job "$log/init.log" nnet-init --srand="$srand" -- "$config" "$work/0.raw"
  run_job "$log/info.log" nnet-info "$work/0.raw" >"$work/info"
  left_context=$(sed -n 's/^left-context: //p' "$work/info")
  right_context=$(sed -n 's/^right-context: //p' "$work/info")
  classes=$(sed -n 's/^output-node name=output .* dim=\([0-9]*\) .*/\1/p' "$work/info")
  [[ -n $left_context ]] || fail "$config: the network needs the nodes \"input\" and \"output\""
}

# Prints the utterances of an scp file that make examples, each after its number of frames.
usable_utterances() {
  keys_with_examples "$1" >"$work/usable"
  feat-to-len "scp:$1" ark,t:- >"$work/lengths"
  awk 'part == "usable" { usable[$1] }
    part == "lengths" { frames[$1] = $2 }
    part == "scp" { sub(/^\357\273\277/, ""); if ($1 in usable) print frames[$1], $0 }' \
    part=usable "$work/usable" part=lengths "$work/lengths" part=scp - <"$1"
}

# survey NAME SCP lists the usable utterances in $work/NAME and reports the others. Bad data thus
# shows before the training, and not in the middle of it.
survey() {
  run_job "$log/survey.$1.log" usable_utterances "$2" >"$work/$1"
  local warnings
  mapfile -t warnings < <(warnings_of 'nnet-[a-z2-]*get-egs' "$log/survey.$1.log")
  ((${#warnings[@]} == 0)) || warn "${warnings[0]}"
  ((${#warnings[@]} <= 1)) || warn "and $((${#warnings[@]} - 1)) more; see $log/survey.$1.log"
}

# deal LIST NAME EPOCHS SHARES makes the shares NAME.1, NAME.2 and so on from a survey's list.
deal() {
  local shortest factor=$frame_subsampling_factor
  shortest=$(tr , '\n' <<<"$num_frames" | sort -n | head -n 1)
  PREFIX=$work/$2 awk -f "$scripts/lib/deal.awk" -v epochs="$3" -v shares="$4" -v seed="$srand" \
    -v shortest_chunk=$(((shortest + factor - 1) / factor * factor)) "$work/$1"
}

# minibatches SHARE SEED writes all of a share's examples, shuffled and merged.
minibatches() {
  local piece seed=$2
  for piece in "$work/$1".*.{chunks,whole}; do
    [[ ! -f $piece ]] || examples_of "$piece" $((seed++))
  done | "$family-shuffle-egs" --buffer-size=5000 --srand="$2" ark:- ark:- |
    "$family-merge-egs" --mixed-lengths=true --minibatch-size="1:$minibatch_size" ark:- ark:-
}

# train_job SHARE JOBS MODEL-OUT
train_job() {
  local seed=$(((srand * 1000003 + $1 * 1009) % 1000000007))
  minibatches "train.$1" "$seed" |
    "$family-train" "${objective[@]}" --srand="$seed" --num-threads="$num_threads" \
      --momentum="$momentum" --max-param-change="$max_param_change" \
      --l2-regularize-factor="$(calculate "1 / $2")" "$work/start.raw" "${graph[@]}" ark,bg:- "$3"
}

# train_iteration NUMBER JOBS RATE DROPOUT makes model NUMBER from the one before it.
train_iteration() {
  local job copies=() edit=${4:+set-dropout-proportion name=* proportion=$4}
  rm -f -- "$log/train.$1".*.log # An earlier run may have had more jobs.
  run_job "$log/copy.$1.log" nnet-copy --learning-rate="$(calculate "$2 * $3")" --edits="$edit" \
    "$work/$(($1 - 1)).raw" "$work/start.raw"
  for ((job = 1; job <= $2; job++)); do
    copies+=("$work/job.$job.raw")
    start_job "$log/train.$1.$job.log" train_job $((++shares_done)) "$2" "${copies[-1]}"
  done
  wait_for_jobs job_failed
  run_job "$log/average.$1.log" nnet-average "${copies[@]}" "$work/$1.raw"
}

# on_share SHARE PROGRAM... runs a program that reads the share's minibatches.
on_share() {
  minibatches "$1" "$srand" | "${@:2}"
}

# logged SENTENCE LOG... prints the mean of the figures that the logs give for the main output.
logged() {
  sed -n "s/.*Overall $1 for 'output' is \([^ ]*\) .*/\1/p" -- "${@:2}" |
    awk '{ sum += $1 } END { print NR ? sum / NR : 0 }'
}

# validate NAME MODEL prints the model's figures on the held-out utterances, if there are any.
validate() {
  [[ -n $valid ]] || return 0
  local file=$log/valid.$1.log
  run_job "$file" on_share valid.1 "$family-compute-prob" "${objective[@]}" "$2" "${graph[@]}" ark:-
  printf '  valid %.4f' "$(logged 'log-[a-z]*' "$file")"
  [[ -n $chain ]] || printf ', %.1f%% of frames' "$(calculate "100 * $(logged accuracy "$file")")"
}

for file in "$config" "$feats" ${valid:+"$valid"}; do check_readable "$file"; done
cause=$(schedule 0) || fail "--dropout-schedule: $cause"
[[ ! -e $dir/final.raw ]] || fail "$dir/final.raw exists; remove it, or choose another folder"
make_work_folder "$dir/work"
mkdir -p -- "$log"
initialize
survey train "$feats"
[[ -z $valid ]] || { survey valid "$valid" && deal valid valid 1 1; }

# The first iteration has one job: copies that part at a random start do not average well.
read -r utterances frames < <(awk '{ sum += $1 } END { printf "%d %.0f\n", NR, sum }' "$work/train")
iterations=$((1 + epochs * frames / (jobs * frames_per_job)))
((iterations >= min_iterations)) || iterations=$min_iterations
most=$((1 + (epochs * utterances - 1) / jobs)) # Every job needs an utterance.
((iterations <= most)) || iterations=$most
shares=$((1 + (iterations - 1) * jobs))
deal train train "$epochs" "$shares"
combined=$(((iterations + 1) / 2))
((combined <= max_models_combine)) || combined=$max_models_combine
echo "Training $(sed -n 's/^num-parameters: //p' "$work/info") parameters on $utterances" \
  "utterances ($frames frames) for $epochs epochs" >&2

iteration=0 shares_done=0 started=$SECONDS
while read -r rate dropout; do
  train_iteration $((++iteration)) $((iteration == 1 ? 1 : jobs)) "$rate" "$dropout"
  rm -f "$work/$((iteration - combined)).raw"
  validate "$iteration" "$work/$iteration.raw" >"$work/figures"
  left=$(((SECONDS - started) * (iterations - iteration) / iteration))
  printf 'iteration %*d/%d  rate %.2e  train %.4f%s  %d:%02d left\n' "${#iterations}" \
    "$iteration" "$iterations" "$rate" \
    "$(logged 'average objective function' "$log/train.$iteration".*.log)" "$(<"$work/figures")" \
    $((left / 60)) $((left % 60)) >&2
done < <(schedule "$iterations")

models=()
for ((i = 0; i < combined; i++)); do models+=("$work/$((iterations - i)).raw"); done
samples=$((1 + frames / combine_frames))
deal train combine 1 $((samples < utterances ? samples : utterances))
run_job "$log/combine.log" on_share combine.1 "$family-combine" "${objective[@]}" "${graph[@]}" \
  "${models[@]}" ark:- "$work/final.raw"
validate final "$work/final.raw" >"$work/figures"
mv -- "$work/final.raw" "$dir/final.raw"
[[ -z $valid ]] || echo "final model$(<"$work/figures")" >&2
