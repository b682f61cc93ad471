# shellcheck shell=bash disable=SC2034,SC2154
# How train-classifier.sh finds out whether it has learnt anything. It shares that script's variables.

use_programs nnet-compute choose-class

few_files=20        # Fewer held-out files cannot show that a model is guessing.
training_sample=500 # So many training files are then looked at too.
min_minibatches=300 # A shorter training may not have begun to learn after a third.

# Sets `monitor` to the option of train.sh that stops a hopeless training.
prepare_checks() {
  local chunks
  monitor=()
  chunks=$(awk -v size="${num_frames%%,*}" '{ sum += 1 + int($2 / size) } END { print sum }' frames.txt)
  (($(wc -l <valid.keys) >= few_files && chunks * epochs >= min_minibatches * minibatch_size)) || return 0
  write_monitor check_iteration
  monitor=(--monitor="$scratch/monitor")
}

# check_iteration NETWORK ITERATION ITERATIONS judges after one third and after two.
check_iteration() {
  (($2 < $3 && 3 * $2 / $3 > 3 * ($2 - 1) / $3)) || return 0
  local part=$scratch/check.$2 device=(--use-gpu=no) # It runs beside the jobs, outside the launcher.
  cp valid.scp "$part"
  classify_part "$1" "$part"
  judge --when="after iteration $2 of $3" "$part"
}

check_final_model() {
  cp valid.scp judged.scp
  if (($(wc -l <valid.keys) < few_files)); then
    awk -v step=$((1 + $(wc -l <train.keys) / training_sample)) 'NR % step == 0' train.scp >>judged.scp
  fi
  classify_features judged.scp
  judge "${classified[@]}"
}

judge() {
  classifier_step judge --marker="$scratch/hopeless" "$@"
}
