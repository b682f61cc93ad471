# shellcheck shell=bash
# Heavy work, sent through the launcher that --cmd names.
#
# A launcher may be Kaldi's, which has no pipefail and takes words apart in its own way. So a job is
# written out as a bash file that needs nothing of this process. The launcher runs in `scratch`,
# beside that file, and sees plain relative names only.
#
# Jobs write only below `scratch`, which is new in each run, and the script moves their results
# from there. So a job that has outlived its run can spoil nothing.

source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"
source "$(dirname "${BASH_SOURCE[0]}")/status.sh"
option_files+=("$scripts/lib/launch.sh")

# Options
cmd=          # The launcher and its options, such as "run-slurm.py -p long"; by default run-local.py
data_jobs=    # Jobs that make features, check data or decode; by default one for each core here
gpu=          # 1 to ask for a GPU for each job that runs the network, 0 to use none
num_threads=1 # Threads of each such job
mem=          # Memory to ask for, such as 4G; Slurm's launchers count it for each thread

# Scripts change their folder and call each other, and --cmd is meant from where the user is.
export JEBENA_CALLED_FROM=${JEBENA_CALLED_FROM:-$PWD}

job_variables=(scratch device) # All that a job's functions may use, beside the options.
resources=()                   # Further options for the launcher.

# Sets `launcher`; `device`, the options of a program that runs the network; and `launch_options`,
# for passing the options above on to another script.
# shellcheck disable=SC2034
choose_launcher() {
  local i word
  launch_options=(--cmd="$cmd" --data-jobs="$data_jobs" --gpu="$gpu" --num-threads="$num_threads"
    --mem="$mem")
  data_jobs=${data_jobs:-$(nproc)}
  check_options count data_jobs num_threads
  [[ -z $gpu ]] || check_options bit gpu
  [[ -z $mem ]] || check_options size mem

  word=$(xargs printf '%s\n' <<<"${cmd:-run-local.py}" 2>&1) || fail "--cmd: a quote is not closed"
  mapfile -t launcher <<<"$word"
  choose_device
  # Python starts twice in an iteration. A version manager's wrapper and site-packages would
  # triple the time for that.
  JEBENA_PYTHON=${JEBENA_PYTHON:-$(python3 -S -c 'import sys; print(sys.executable)')} ||
    fail "the scripts need python3"
  export JEBENA_PYTHON
  if [[ ${launcher[0]} =~ ^run-(local|slurm)\.py$ ]]; then
    launcher=("$JEBENA_PYTHON" -S "$scripts/${launcher[0]}" "${launcher[@]:1}")
  fi
  for i in "${!launcher[@]}"; do
    word=$JEBENA_CALLED_FROM/${launcher[i]}
    [[ -f $word && (${launcher[i]} == */* || ${launcher[i - 1]} == --config) ]] || continue
    launcher[i]=$word
  done
  type -P -- "${launcher[0]}" >/dev/null || fail "--cmd: there is no program \"${launcher[0]}\""
}

# Sets `device`, and `job_gpus` to the GPUs of a job that runs the network. The option --gpu, that
# of the launcher and JEBENA_DEVICE all have a say, and a job must hold just what it uses.
choose_device() {
  local i words=()
  job_gpus=$gpu
  # Left with the launcher, it would be for every job.
  for ((i = 0; i < ${#launcher[@]}; i++)); do
    case ${launcher[i]} in
      --gpu) job_gpus=${launcher[++i]-} ;;
      --gpu=*) job_gpus=${launcher[i]#*=} ;;
      *) words+=("${launcher[i]}") ;;
    esac
  done
  launcher=("${words[@]}")
  [[ $job_gpus == "$gpu" || $job_gpus == [01] ]] ||
    fail "--cmd: a job uses one GPU, so expected --gpu 0 or 1, found \"$job_gpus\""
  [[ $job_gpus == "${gpu:-$job_gpus}" ]] || fail "--gpu=$gpu disagrees with --gpu $job_gpus in --cmd"
  case $job_gpus:${JEBENA_DEVICE-} in
    1:cpu) fail "--gpu=1 would hold GPUs that JEBENA_DEVICE=cpu leaves idle; drop one of the two" ;;
    :cuda* | :opencl*) job_gpus=1 ;;
  esac

  device=(--num-threads="$num_threads")
  case $job_gpus in
    0) device+=(--use-gpu=no) ;;
    1) device+=(--use-gpu=wait) ;;
  esac
}

# make_scratch FOLDER makes `scratch` in it, in place of those of earlier runs. There a launcher
# finds the user's conf/ and path.sh.
make_scratch() {
  rm -rf -- "$1"/jobs.?????? 2>/dev/null || true # Their jobs may still be writing.
  scratch=$(mktemp -d -- "$1/jobs.XXXXXX" 2>&1) || fail "$scratch"
  scratch_from_root=$(realpath -- "$scratch") # Still right after the script has changed its folder.
  at_exit+=(remove_scratch)
  mkdir "$scratch/log"
  ln -s "$JEBENA_CALLED_FROM/conf" "$scratch/conf"
  printf 'cd %q && if [ -f path.sh ]; then . ./path.sh; fi\ncd %q\n' "$JEBENA_CALLED_FROM" \
    "$scratch_from_root" >"$scratch/path.sh"
}

remove_scratch() {
  # On a full disk, the log that would say so may be empty.
  if ((exit_status != 0)) && [[ $(stat -f --format=%a "$scratch_from_root" 2>&1) == [0-9] ]]; then
    (fail "${scratch_from_root%/*}: No space left on device; make room, and run the same command again")
  fi
  rm -rf "$scratch_from_root"
}

# print_job COMMAND... prints a file that runs COMMAND, followed by the file's own arguments.
print_job() {
  local name
  printf '%s\n' 'set -euo pipefail' "cd ${PWD@Q}"
  # The libraries' variables choose their kernels, and with those the last bits of a model.
  declare -p LC_ALL "${!JEBENA_@}" "${!OPENBLAS_@}" "${!ONEDNN_@}" "${!DNNL_@}" \
    ${LD_LIBRARY_PATH+LD_LIBRARY_PATH} "${job_variables[@]}"
  [[ -n ${runs_network-} ]] || echo 'export JEBENA_DEVICE=cpu' # It holds no GPU.
  declared_options | while read -r name _; do declare -p "$name"; done
  for name in "${used_programs[@]}"; do printf 'hash -p %q %s\n' "$JEBENA_BIN/$name" "$name"; done
  declare -f
  echo "${*@Q} \"\$@\""
}

# submit NAME COUNT COMMAND... runs COMMAND, which may be a function, with each number up to COUNT
# as its last argument, or just once if COUNT is 0. The logs end up as $log/NAME.NUMBER.log, or as
# $log/NAME.log. Call it within a job.
submit() {
  local words=("log/$1.log" bash "$1.sh") messages status=0
  (($2 == 0)) || words=("JOB=1:$2" "log/$1.JOB.log" bash "$1.sh" JOB)
  write_file "$scratch/$1.sh" print_job "${@:3}"
  messages=$(cd "$scratch" &&
    "${launcher[@]}" ${mem:+--mem "$mem"} "${resources[@]}" "${words[@]}" 2>&1) || status=$?
  rm -f -- "$log/$1".*log # An earlier run may have had more jobs.
  find "$scratch/log" -maxdepth 1 -name "$1.*" -exec mv --target-directory="$log" {} +
  ((status == 0)) || launch_failed "$1" "$status" "${messages##*$'\n'}"
  [[ -z $messages ]] || printf '%s\n' "${messages//" as log/"/" as $log/"}" >&2
  [[ -z ${runs_network-} ]] || pass_on_device_warnings "$log/$1".*log
}

# pass_on_device_warnings LOG... tells, once in a run, of each GPU or vendor path that is not used.
pass_on_device_warnings() {
  local message
  sed -n 's/^WARNING ([^ ]*:device\.cc:[0-9]*) //p' -- "$@" | while read -r message; do
    grep -qsxF -- "$message" "$scratch/device-warnings" && continue
    printf '%s\n' "$message" >>"$scratch/device-warnings"
    warn "$message"
  done
}

# launch_failed NAME STATUS MESSAGE names the first job that failed, or else repeats the launcher.
launch_failed() {
  local file job place ended='^# (Ended \(code |Finished at .* with status )([0-9]+)'
  for file in "$log/$1".*log; do
    [[ -f $file && $(tail -n 1 -- "$file") =~ $ended|^slurm:\ error ]] || continue
    [[ ${BASH_REMATCH[2]} != 0 ]] || continue
    job=$(basename -- "$file" .log) place="; job $job failed, and its log is $file"
    # The folder of a run that has done nothing yet is removed, unless it is needed to debug a cluster.
    if [[ -n ${keep_marker-} && ! -e $keep_marker ]]; then
      if [[ -n $cmd ]]; then touch "$keep_marker"; else place=; fi
    fi
    fail "$(cause_of_failure "$file" "${BASH_REMATCH[2]}")$place"
  done
  fail "the jobs $1 failed: ${3:-${launcher[0]} ended with status $2}"
}

# launch NAME COUNT COMMAND... is `submit` as a job of its own.
launch() {
  start_job "" submit "$@"
  local job=$!
  show_status "$job" "$1" "$2"
  wait_for_job "$job"
}

# launch_parts NAME LIST COMMAND... cuts LIST into up to --data-jobs files, and runs COMMAND on
# each. Results belong beside the file. Their folder is `parts`, and their names sort in order.
launch_parts() {
  local files
  parts=$scratch/$1
  rm -rf "$parts" && mkdir "$parts"
  split --number="l/$data_jobs" --elide-empty-files --numeric-suffixes=1 --suffix-length=5 -- \
    "$2" "$parts/"
  files=("$parts"/*)
  launch "$1" "${#files[@]}" on_part "$parts" "${@:3}"
  rm -f "$parts"/*.progress
}

# on_part FOLDER COMMAND... NUMBER
on_part() {
  local part
  printf -v part '%s/%05d' "$1" "${!#}"
  JEBENA_PROGRESS=$part "${@:2:$#-2}" "$part"
}

# on_device LAUNCH... asks for what running the network takes.
on_device() {
  local resources=() runs_network=true
  ((num_threads == 1)) || resources+=(--num-threads "$num_threads")
  [[ $job_gpus != 1 ]] || resources+=(--gpu 1)
  "$@"
}
