# shellcheck shell=bash disable=SC2154
# A model folder has a file "format" with its kind and version. Scripts work on it as $work/model:
# our programs give a meaning to commas, colons and bars in file names, and so see no user's.

source "$(dirname "${BASH_SOURCE[0]}")/resume.sh"
source "$(dirname "${BASH_SOURCE[0]}")/audio-list.sh"

declare -A borrowed=()
explain=(explain_message)
job_variables+=(scripts script_name)

# check_model FOLDER FORMAT TRAINER FILE... says what is wrong with a trained model, if anything.
check_model() {
  local file format
  [[ -e $1 ]] || fail "$1: no such folder"
  [[ -f $1/format ]] || fail "$1: not a model folder of $3: it has no \"format\""
  format=$(tr -d '\r' <"$1/format")
  [[ $format == "$2" ]] || fail "$1/format: found \"$format\", and this version reads \"$2\""
  for file in "${@:4}"; do check_readable "$1/$file"; done
  model_name=$1
  export JEBENA_ALLOW_COMMANDS=0 # A model may come from a stranger.
}

# use_work_folder FOLDER makes it `work`. It goes when the script ends, unless it holds "keep".
# shellcheck disable=SC2034
use_work_folder() {
  work=$(realpath -- "$1")
  log=$work/log keep_marker=$work/keep
  at_exit+=(remove_work_folder)
}

enter_work_folder() {
  cd "$work" || exit
  mkdir -p log
  make_scratch .
}

# Without its settings, whatever a kill leaves of the folder counts for nothing.
empty_work_folder() {
  rm -f "$work/settings.json"
  find "$work" -mindepth 1 -maxdepth 1 ! -name lock ! -name settings.new -exec rm -rf {} +
}

remove_work_folder() {
  [[ -e $keep_marker ]] || { empty_work_folder && rm -rf "$work"; }
}

# open_model FOLDER makes the work folder, with that model in it. A cluster's nodes must see it.
open_model() {
  local folder=${cmd:+${JEBENA_SCRATCH:-.}}
  choose_launcher
  folder=$(mktemp -d -- "${folder:-${TMPDIR:-/tmp}}/jebena.XXXXXX" 2>&1) || fail "$folder"
  use_work_folder "$folder"
  ln -s "$(realpath -- "$1")" "$work/model"
}

# begin_model FOLDER FORMAT makes the work folder FOLDER.partial, or takes it up where a run with
# the same settings stopped. If such a run has made the model, the script ends.
begin_model() {
  local name partial
  [[ -n $1 ]] || fail "the name of the model folder is empty"
  [[ ! -e $1 ]] || grep -qs "^${2% *} " -- "$1/format" ||
    fail "$1 exists and is not a model folder; choose another name"
  choose_launcher
  new_model_name=$1 destination=$(realpath -m -- "$1") partial=$destination.partial
  [[ -e $partial/lock || -e $partial/settings.json || -z $(ls -A "$partial" 2>/dev/null) ]] ||
    fail "$partial is in the way; move it, or choose another name"
  lock_folder "$partial"
  use_work_folder "$partial"
  compare_settings "$work"
  if [[ -f $1/log/settings.sum && $(<"$1/log/settings.sum") == "$(sha256sum <"$new_settings")" ]]; then
    [[ -n $changes ]] || rm -f "$keep_marker"
    echo "$1 is already made from these files and options" >&2
    exit 0
  fi
  [[ ! -e $1 ]] || $overwrite || fail "$1 exists; choose another name, or pass --overwrite=true"
  [[ ! -f $work/train/log/iteration.1.json && ! -f $work/flat-start/log/iteration.1.json ]] ||
    refuse_changes "$work"
  adopt_settings "$work" empty_work_folder

  mkdir -p "$work/model/log"
  echo "$2" >"$work/model/format"
  declared_options | while read -r name _; do
    echo "--${name//_/-}=${!name}"
  done >"$work/model/options.txt"
}

# once NAME COMMAND... runs a stage in the work folder, unless an earlier run has finished it.
once() {
  [[ ! -e $1.done ]] || return 0
  "${@:2}"
  flush .
  touch "$1.done"
}

# run_python NAME WORD... runs lib/NAME.py. Its error becomes the script's.
run_python() {
  local message
  { message=$("$JEBENA_PYTHON" -S "$scripts/lib/$1.py" "${@:2}" 2>&1 >&3); } 3>&1 ||
    fail "${message#*: error: }"
}

# keep_work keeps the work folder from here on if the script stops, as it now holds hours of work.
keep_work() {
  touch "$keep_marker"
  at_exit+=(discard_hopeless_work)
}

# Declares the listed audio as settings, after the list itself.
audio_settings() {
  local key
  setting file LIST "$list"
  for key in "${!audio_paths[@]}"; do
    [[ -n ${missing_audio[key]-} ]] || setting file "${audio_paths[key]}" "${audio_paths[key]}"
  done
}

# write_monitor COMMAND... writes $scratch/monitor, which runs COMMAND as the --monitor of train.sh.
write_monitor() {
  { echo '#!/usr/bin/env bash' && print_job "$@"; } >"$scratch/monitor"
  chmod +x "$scratch/monitor"
}

# A check that gives up on a training makes this file. There is then nothing to resume, and the
# folder would refuse a mended list.
discard_hopeless_work() {
  [[ ! -e $scratch/hopeless ]] || rm -f "$keep_marker"
}

# train_network FOLDER WORD... runs train.sh, with its messages in the user's terms, to make
# FOLDER/final.raw.
train_network() {
  local train=("$scripts/train.sh" "${launch_options[@]}" --title="${destination##*/}")
  "${train[@]}" "${@:2}" "$1" 2>&1 | while IFS= read -r line; do
    line=${line//" ./$1/"/" $work/$1/"}
    case $line in
      'train: warning: '*) warn "$(explain_message "${line#*: warning: }")" ;;
      'train: error: '*) (fail "$(explain_message "${line#*: error: }")") || true ;;
      *) printf '%s\n' "$line" >&2 ;;
    esac
  done
}

# Gives the model the logs and the report of the folder train.
keep_report() {
  cp --recursive train/{log,report.*} model
}

# borrow FILE NAME copies a file of the user's to $work/NAME. Messages still call it FILE.
borrow() {
  cat <"$1" >"$work/$2"
  borrowed[$2]=$1
}

# From inside the work folder. The model appears whole or not at all.
publish_model() {
  local cause
  sha256sum <settings.json >model/log/settings.sum
  flush model
  trap '' HUP INT TERM
  if $overwrite && [[ -e $destination ]]; then rm -rf replaced && mv -- "$destination" replaced; fi
  cause=$(mv --no-target-directory model "$destination" 2>&1) || fail "$cause"
  rm -f settings.json "$keep_marker"
  echo "Wrote $new_model_name" >&2
}

# write_network USER-FILE COMMAND... saves what COMMAND prints as the model's xconfig. A mistake in
# the user's layers shows now, and under the name of their file.
write_network() {
  local message
  "${@:2}" >"$work/model/network.xconfig"
  message=$(cd "$work" && nnet-xconfig - /dev/null 2>&1 <model/network.xconfig) ||
    fail "${1:-the network}${message#*standard input}"
}

# Puts a program's message in the user's terms: their file for our key, which may end in a speed,
# and their folder for model/.
explain_message() {
  local pattern='([Kk]ey|utterance) "([0-9]+)[x0-9.]*": (.*)'
  local name
  for name in "${!borrowed[@]}"; do
    if [[ " $1" == *" $name:"* ]]; then
      printf '%s:%s' "${borrowed[$name]}" "${1#*"$name:"}"
      return
    fi
  done
  if [[ $1 =~ $pattern ]]; then
    printf '%s: %s' "${audio_places[BASH_REMATCH[2]]}" "${BASH_REMATCH[3]}"
  elif [[ $1 == *" model/"* ]]; then
    printf '%s/%s' "${model_name-model}" "${1#*" model/"}"
  else
    printf %s "$1"
  fi
}
