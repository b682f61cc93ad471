# shellcheck shell=bash disable=SC2154
# What train.sh finds out about each model. It shares that script's variables.

job_variables+=(diagnostics)
use_programs nnet-show-progress

# In this order, so that an iteration with a progress log has the others too.
diagnostics=(compute_prob_train ${valid:+compute_prob_valid} progress)

# diagnostic_job MODEL PREVIOUS-MODEL NUMBER
diagnostic_job() {
  local kind=${diagnostics[$3 - 1]}
  if [[ $kind == progress ]]; then
    nnet-info "$1"
    nnet-show-progress --use-gpu=no "$2" "$1"
  else
    on_sample "$kind" "$family-compute-prob" "${objective[@]}" "$1" "${graph[@]}" ark:-
  fi
}

# diagnose NAME MODEL [PREVIOUS-MODEL] writes the logs of `diagnostics`, within a job.
diagnose() {
  local i count=$((${#diagnostics[@]} - ($# < 3)))
  submit "diagnostics.$1" "$count" diagnostic_job "$2" "${3-}"
  for ((i = 1; i <= count; i++)); do
    mv "$log/diagnostics.$1.$i.log" "$log/${diagnostics[i - 1]}.$1.log"
  done
}

# run_monitor NUMBER keeps the percentages that --monitor gives, or stops with its last words.
run_monitor() {
  local messages=$log/monitor.$1.log
  "$monitor" "$(model_file "$1")" "$1" "$iterations" >"$scratch/monitor.json" 2>"$messages" ||
    fail "$(tail -n 1 -- "$messages" | sed 's/^[^ ]*: error: //')"
  [[ ! -s $scratch/monitor.json ]] || publish "$scratch/monitor.json" "$log/monitor.$1.json"
}

monitored_figures() {
  [[ ! -f $log/monitor.$1.json ]] ||
    sed -E 's/"([^"]*)": *([^,} ]*)[, ]*/  \1 \2%/g; s/[{}]//g' -- "$log/monitor.$1.json"
}

# logged SENTENCE LOG... prints the mean of the figures that the logs give for the main output.
logged() {
  sed -n "s/.*Overall $1 for 'output' is //p" -- "${@:2}" |
    awk '{ sum += $1 * $(NF - 1); frames += $(NF - 1) } END { print frames ? sum / frames : 0 }'
}

# held_out_figures NAME
held_out_figures() {
  [[ -n $valid ]] || return 0
  local file=$log/compute_prob_valid.$1.log
  printf '  valid %.4f' "$(logged 'log-[a-z]*' "$file")"
  [[ -n $chain ]] || printf ', %.1f%% of frames' "$(calculate "100 * $(logged accuracy "$file")")"
}

# refresh_report STATE, within a job. No training is given up for the sake of its report.
refresh_report() {
  local cause name
  if cause=$("$JEBENA_PYTHON" -S "$scripts/lib/write-report.py" --title="$title" --state="$1" \
    "$dir" "$scratch" 2>&1); then
    for name in report.{jsonl,html}; do publish "$scratch/$name" "$dir/$name"; done
  else
    warn "$dir/report.html is out of date: ${cause##*$'\n'}"
  fi
}

# report_iteration NUMBER RATE SECONDS-LEFT
report_iteration() {
  [[ -z $monitor ]] || run_monitor "$1" # First, so that a resumed run cannot pass it over.
  diagnose "$1" "$(model_file "$1")" "$(model_file $(($1 - 1)))"
  printf 'iteration %*d/%d  rate %.2e  train %.4f%s  %d:%02d left\n' "${#iterations}" "$1" \
    "$iterations" "$2" "$(logged 'average objective function' "$log/train.$1".*.log)" \
    "$(held_out_figures "$1")$(monitored_figures "$1")" $(($3 / 60)) $(($3 % 60)) >&2
  refresh_report unfinished
}
