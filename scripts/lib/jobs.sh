# shellcheck shell=bash
# Jobs and scratch space, neither of which outlives the script, however it ends.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

declare -A job_logs=() # Of the running jobs, by process id.
work_from_root= # Still right after the script has changed its folder.

clean_up() {
  local job
  trap '' INT TERM
  for job in "${!job_logs[@]}"; do
    kill -- "-$job" 2>/dev/null || true
  done
  wait 2>/dev/null
  [[ -z $work_from_root ]] || rm -rf -- "$work_from_root"
}
trap clean_up EXIT

# make_work_folder PREFIX makes the scratch folder PREFIX.XXXXXX and names it in `work`.
make_work_folder() {
  work=$(mkdir -p -- "$(dirname -- "$1")" 2>&1 && mktemp -d -- "$1.XXXXXX" 2>&1) || fail "$work"
  [[ $work == /* ]] || work=./$work # So that no tool takes it for an option or an assignment.
  work_from_root=$(realpath "$work")
}

# start_job LOG COMMAND... runs COMMAND in the background, with its messages going to LOG. If LOG
# is empty they go to the user.
start_job() {
  set -m # A process group for each job, so that one signal ends all of its pipeline.
  (
    trap 'exit 143' TERM # With a trap, the shell first waits for its programs to end.
    [[ -z $1 ]] || exec 2>"$1"
    "${@:2}"
  ) </dev/null &
  set +m
  job_logs[$!]=$1
}

# wait_for_jobs REPORTER waits for all jobs. The first to fail ends the script, through a call of
# REPORTER, such as `job_failed`, with its log and its status.
wait_for_jobs() {
  local job log status
  for job in $(printf '%s\n' "${!job_logs[@]}" | sort -n); do
    log=${job_logs[$job]} status=0
    wait "$job" 2>/dev/null || status=$?
    unset "job_logs[$job]"
    ((status == 0)) && continue
    [[ -n $log ]] || exit "$status"
    "$1" "$log" "$status"
  done
}

run_job() {
  start_job "$@"
  wait_for_jobs job_failed
}

# cause_of_failure LOG STATUS. In a pipeline the first error is the cause, and later ones follow.
cause_of_failure() {
  local cause
  cause=$(sed -n '/^[a-z-]*: error: /{s/ error://p;q}' -- "$1")
  printf %s "${cause:-$(basename -- "$1" .log) ended with status $2: $(tail -n 1 -- "$1")}"
}

job_failed() {
  fail "$(cause_of_failure "$@")"
}

# warnings_of PROGRAM LOG...
warnings_of() {
  sed -n "s/^WARNING ($1[^ ]*) //p" -- "${@:2}"
}
