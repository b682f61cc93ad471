# shellcheck shell=bash disable=SC2154,SC2034
# The folder of train.sh, as docs/cluster.md describes it. It shares that script's variables.

experiment_format="jebena-experiment 1"
log=$dir/log
checkpoint=$dir/checkpoint

# Locks the folder and makes sure that what it holds comes from these settings. Sets `trained` to
# the number of finished iterations, or ends the script if there is nothing left to do.
open_experiment() {
  local name
  if [[ -e $dir/format ]]; then
    [[ $(<"$dir/format") == "$experiment_format" ]] ||
      fail "$dir/format: found \"$(<"$dir/format")\", and this version reads \"$experiment_format\""
  else
    for name in final.raw 0.raw settings.json checkpoint; do
      [[ ! -e $dir/$name ]] || fail "$dir/$name exists; remove it, or choose another folder"
    done
  fi
  lock_folder "$dir"
  if [[ ! -e $dir/format ]]; then
    echo "$experiment_format" >"$dir/format.new"
    publish "$dir/format.new" "$dir/format"
  fi

  trained=0
  for name in "$checkpoint"/[1-9]*.raw; do
    name=${name##*/}
    [[ ! $name =~ ^([0-9]+)\.raw$ ]] || ((BASH_REMATCH[1] < trained)) || trained=${BASH_REMATCH[1]}
  done
  compare_settings "$dir"
  if [[ -e $dir/final.raw ]] || ((trained > 0)); then
    [[ -f $dir/settings.json ]] || fail "$dir/settings.json is missing; remove $dir to start anew"
    refuse_changes "$dir"
  fi
  if [[ -e $dir/final.raw ]]; then
    rm -rf "$checkpoint"
    exit 0
  fi
  adopt_settings "$dir" rm -rf "$checkpoint" "$dir/0.raw"
  if ((trained == 0)); then
    rm -f "$dir"/report.{html,jsonl}
    printf '%s\0' "$log"/{{iteration,monitor}.*.json,{train,progress,compute_prob_*}.*.log} |
      xargs -0 rm -f
  fi
  mkdir -p "$log" "$checkpoint"
  make_scratch "$checkpoint"
}

model_file() {
  if (($1 == 0)); then echo "$dir/0.raw"; else echo "$checkpoint/$1.raw"; fi
}

# record_iteration NUMBER JOBS RATE DROPOUT FRAMES SECONDS
record_iteration() {
  local format='{"iteration": %d, "iterations": %d, "jobs": %d, "learning_rate": %s, '
  format+='"dropout": %s, "frames": %d, "seconds": %s}\n'
  # shellcheck disable=SC2059
  printf "$format" "$1" "$iterations" "$2" "$3" "${4:-null}" "$5" "$6" >"$scratch/iteration.json"
  publish "$scratch/iteration.json" "$log/iteration.$1.json"
}

close_experiment() {
  publish "$scratch/final.raw" "$dir/final.raw"
  rm -rf "$checkpoint"
}
