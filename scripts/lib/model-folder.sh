# shellcheck shell=bash
# A model folder has a file "format" with its kind and version. Scripts work on it as $work/model:
# our programs give a meaning to commas, colons and bars in file names, and so see no user's.

source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"
source "$(dirname "${BASH_SOURCE[0]}")/audio-list.sh"

declare -A borrowed=()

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

# open_model FOLDER makes the work folder, with that model in it.
open_model() {
  make_work_folder "${TMPDIR:-/tmp}/jebena"
  ln -s "$(realpath -- "$1")" "$work/model"
}

# check_new_model FOLDER FORMAT OVERWRITE stops unless a model may be written there.
check_new_model() {
  [[ -n $1 ]] || fail "the name of the model folder is empty"
  [[ -e $1 ]] || return 0
  grep -qs "^${2% *} " -- "$1/format" ||
    fail "$1 exists and is not a model folder; choose another name"
  $3 || fail "$1 exists; choose another name, or pass --overwrite=true"
}

# begin_model FOLDER FORMAT makes the work folder beside the model's place, with the script's
# options on record.
begin_model() {
  local name
  new_model_name=$1 destination=$(realpath -m -- "$1")
  make_work_folder "$destination.partial"
  mkdir "$work/model"
  echo "$2" >"$work/model/format"
  declared_options | while read -r name _; do
    echo "--${name//_/-}=${!name}"
  done >"$work/model/options.txt"
}

# borrow FILE NAME copies a file of the user's to $work/NAME. Messages still call it FILE.
borrow() {
  cat <"$1" >"$work/$2"
  borrowed[$2]=$1
}

# publish_model OVERWRITE, from inside the work folder. The model appears whole or not at all.
publish_model() {
  local cause
  trap '' HUP INT TERM
  if $1 && [[ -e $destination ]]; then mv -- "$destination" replaced; fi
  cause=$(mv --no-target-directory model "$destination" 2>&1) || fail "$cause"
  echo "Wrote $new_model_name" >&2
}

# write_network USER-FILE COMMAND... saves what COMMAND prints as the model's xconfig. A mistake in
# the user's layers shows now, and under the name of their file.
write_network() {
  local message
  "${@:2}" >"$work_from_root/model/network.xconfig"
  message=$(cd "$work_from_root" && nnet-xconfig - /dev/null 2>&1 <model/network.xconfig) ||
    fail "${1:-the network}${message#*standard input}"
}

# Puts a program's message in the user's terms: their file for our key, which may end in a speed,
# and their folder for model/.
explain() {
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

explain_failure() {
  fail "$(explain "$(cause_of_failure "$@")")"
}

# explained LOG COMMAND... runs a command whose failure is told in the user's terms.
explained() {
  start_job "$@"
  wait_for_jobs explain_failure
}
