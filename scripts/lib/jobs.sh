# shellcheck shell=bash
# Jobs on this machine, none of which outlives the script, however it ends.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

declare -A job_logs=() # Of the running jobs, by process id.
at_exit=()             # Functions to call once the jobs have ended, the last one first.
lock=                  # A descriptor that jobs must not inherit.
explain=(cat)          # Copies programs' messages in the user's terms.

# SIGKILL runs no trap. So a watcher hears of each job's start and end, and when this script's end
# closes its pipe, it ends the jobs that are left.
# shellcheck disable=SC2016
exec {lifeline}> >(cd / && exec setsid awk '{ running[$2] = $1 == "start" }
  END { for (job in running) if (running[job]) system("kill -TERM -" job) }' &>/dev/null)

# shellcheck disable=SC2034  # exit_status is for the functions of at_exit.
clean_up() {
  local exit_status=$? job i
  trap '' HUP INT TERM PIPE
  set +e
  for job in "${!job_logs[@]}"; do kill -- "-$job"; done 2>/dev/null
  for job in "${!job_logs[@]}"; do wait "$job" || echo "end $job" >&"$lifeline"; done 2>/dev/null
  for ((i = ${#at_exit[@]} - 1; i >= 0; i--)); do "${at_exit[i]}"; done
}
trap clean_up EXIT

# start_job LOG COMMAND... runs COMMAND in the background, with its messages going to LOG. If LOG
# is empty they go to the user. COMMAND cannot start jobs in turn.
start_job() {
  set -m # A process group for each job, so that one signal ends all of its pipeline.
  (
    trap 'exit 143' TERM # With a trap, the shell first waits for its programs to end.
    echo "start $BASHPID" >&"$lifeline"
    exec {lifeline}>&-
    [[ -z $lock ]] || exec {lock}>&-
    [[ -z $1 ]] || exec 2>"$1"
    "${@:2}"
  ) </dev/null &
  set +m
  job_logs[$!]=$1
}

# wait_for_job ID. A job that fails ends the script.
wait_for_job() {
  local log=${job_logs[$1]} status=0
  wait "$1" 2>/dev/null || status=$?
  ((status == 0)) || kill -- "-$1" 2>/dev/null || true
  unset "job_logs[$1]"
  echo "end $1" >&"$lifeline"
  ((status != 0)) || return 0
  [[ -z $log ]] || fail "$(cause_of_failure "$log" "$status")"
  ((status <= 128)) || fail "a step was killed by signal $((status - 128))"
  exit "$status"
}

wait_for_jobs() {
  local job
  for job in "${!job_logs[@]}"; do wait_for_job "$job"; done
}

run_job() {
  start_job "$@"
  wait_for_job $!
}

# run_script NAME WORD... runs one of scripts/.
run_script() {
  run_job "" "$scripts/$1.sh" "${@:2}"
}

# cause_of_failure LOG STATUS. In a pipeline the first error is the cause, and later ones follow.
cause_of_failure() {
  local cause
  cause=$(sed -n '/^[a-z0-9-]*: error: /{s/ error://p;q}' -- "$1")
  if [[ -n $cause ]]; then
    printf '%s\n' "$cause" | "${explain[@]}"
  else
    printf '%s ended with status %s: %s' "$(basename -- "$1" .log)" "$2" \
      "$(sed '/^#/d' -- "$1" | tail -n 1)"
  fi
}

# warnings_of PROGRAM LOG...
warnings_of() {
  sed -n "s/^WARNING ($1[^ ]*) //p" -- "${@:2}"
}

# pass_on_warnings PROGRAM LOG..., where PROGRAM may be a pattern.
pass_on_warnings() {
  local messages
  messages=$(warnings_of "$@")
  [[ -z $messages ]] ||
    printf '%s\n' "$messages" | "${explain[@]}" | sed "s/^/$script_name: warning: /" >&2
}
