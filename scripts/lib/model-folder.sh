# shellcheck shell=bash disable=SC2154
# A model folder has a file "format" with its kind and version. Scripts work on it as $work/model:
# our programs give a meaning to commas, colons and bars in file names, and so see no user's.

source "$(dirname "${BASH_SOURCE[0]}")/resume.sh"
source "$(dirname "${BASH_SOURCE[0]}")/audio-list.sh"

declare -A imported=()
explain=(explain_messages)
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
  find "$work" -mindepth 1 -maxdepth 1 ! -name lock ! -name list ! -name settings.new \
    -exec rm -rf {} +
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

# claim_model FOLDER FORMAT locks the work folder FOLDER.partial.
claim_model() {
  local partial
  [[ -n $1 ]] || fail "the name of the model folder is empty"
  [[ ! -e $1 ]] || grep -qs "^${2% *} " -- "$1/format" ||
    fail "$1 exists and is not a model folder; choose another name"
  choose_launcher
  new_model_name=$1 destination=$(realpath -m -- "$1") partial=$destination.partial
  [[ -e $partial/lock || -e $partial/settings.json || -z $(ls -A "$partial" 2>/dev/null) ]] ||
    fail "$partial is in the way; move it, or choose another name"
  lock_folder "$partial"
  use_work_folder "$partial"
  model_format=$2
}

# Takes the claimed folder up where a run with the same settings stopped, or else starts anew. If
# such a run has made the model, the script ends.
begin_model() {
  local sum=$destination/log/settings.sum
  compare_settings "$work"
  if [[ -f $sum && $(<"$sum") == "$(sha256sum <"$new_settings")" ]]; then
    [[ -n $changes ]] || rm -f "$keep_marker"
    echo "$new_model_name is already made from these files and options" >&2
    exit 0
  fi
  [[ ! -e $destination ]] || $overwrite ||
    fail "$new_model_name exists; choose another name, or pass --overwrite=true"
  [[ ! -f $work/train/log/iteration.1.json && ! -f $work/flat-start/log/iteration.1.json ]] ||
    refuse_changes "$work"
  adopt_settings "$work" empty_work_folder

  mkdir -p "$work/model/log"
  write_file "$work/model/format" echo "$model_format"
}

# record_options FILE-OPTION... writes the model's options.txt.
record_options() {
  local name
  declared_options | while read -r name _; do
    echo "--${name//_/-}=${!name//$'\n'/ }"
  done >"$work/model/options.txt"
  hide_paths "$@"
}

# hide_paths FILE-OPTION... leaves in options.txt only that they were given. The launcher may name
# an account, and goes too.
hide_paths() {
  local IFS='|'
  sed -E -i "s/^(--($*)=).+/\1FILE/; /^--cmd=/d" "$work/model/options.txt"
}

# once NAME COMMAND... runs a stage in the work folder, unless an earlier run has finished it.
once() {
  [[ ! -e $1.done ]] || return 0
  "${@:2}"
  flush .
  touch "$1.done"
}

# run_python PACKAGE WORD... runs a step of lib/jebena/PACKAGE, which speaks in this script's name.
run_python() {
  JEBENA_STEP_OF=$script_name "$JEBENA_PYTHON" -S -X utf8 "$scripts/lib/step.py" "$@" || exit
}

# keep_work keeps the work folder from here on if the script stops, as it now holds hours of work.
keep_work() {
  touch "$keep_marker"
  at_exit+=(discard_hopeless_work)
}

# audio_settings LIST declares it and its audio as settings.
audio_settings() {
  setting file LIST "$1"
  setting audio LIST "$work"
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
      'train: warning: '*) warn "$(explain_messages <<<"${line#*: warning: }")" ;;
      'train: error: '*) (fail "$(explain_messages <<<"${line#*: error: }")") || true ;;
      *) printf '%s\n' "$line" >&2 ;;
    esac
  done
}

# Gives the model the logs and the report of the folder train.
keep_report() {
  cp --recursive train/{log,report.*} model
}

# import_file FILE NAME copies a file of the user's to $work/NAME. Messages still call it FILE.
import_file() {
  cat <"$1" >"$work/$2"
  imported[$2]=$1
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

# write_network USER-FILE FEATURE-DIM COMMAND... saves what COMMAND prints as the model's xconfig. A
# mistake in the user's layers shows now, and under the name of their file.
write_network() {
  local message inputs
  "${@:3}" >"$work/model/network.xconfig"
  [[ -n $1 ]] || return 0
  use_programs nnet-{xconfig,init,info}
  message=$(cd "$work" && nnet-xconfig - /dev/null 2>&1 <model/network.xconfig) ||
    fail "$1${message#*standard input}"
  message=$(cd "$work" && nnet-init model/network.xconfig - 2>init.log | nnet-info - 2>/dev/null) ||
    fail "$1: $(sed -n 's/^nnet-init: error: //p' "$work/init.log")"
  inputs=$(printf '%s\n' "$message" | sed -n 's/^input-node //p' | paste -s -d ,)
  [[ $inputs == "name=input dim=$2" ]] ||
    fail "$1: expected the one input \"name=input dim=$2\", found \"$inputs\""
}
