# shellcheck shell=bash
# What it takes to go on where a run has stopped: a lock, and a record of what the run depends on.

source "$(dirname "${BASH_SOURCE[0]}")/launch.sh"

# lock_folder FOLDER makes it if need be. The lock is the kernel's, so it ends with this process.
lock_folder() {
  local cause
  lock_file=$(realpath -m -- "$1")/lock
  until [[ -n $lock && /dev/fd/$lock -ef $lock_file ]]; do # The last owner removes the file.
    cause=$(mkdir -p -- "$1" 2>&1 && touch "$lock_file" 2>&1) || fail "$cause"
    exec {lock}>>"$lock_file"
    # A run that was just killed needs a moment to end its jobs.
    cause=$(flock --wait 3 "$lock" 2>&1) ||
      fail "$1: ${cause:-another run is using it: $(<"$lock_file")}"
  done
  at_exit+=(unlock_folder)
  write_file "$lock_file" echo "process $$ on $HOSTNAME"
}

unlock_folder() {
  [[ ! /dev/fd/$lock -ef $lock_file ]] || rm -f "$lock_file"
}

# setting KIND NAME VALUE declares something that the result depends on; see jebena/settings.py.
setting() {
  printf '%s\0' "$@"
}

# option_settings FILE-OPTION... declares the options. Those named stand for files.
option_settings() {
  local name
  declared_options | while read -r name _; do
    if [[ " $* " == *" $name "* ]]; then
      [[ -z ${!name} ]] || setting file "--${name//_/-}" "${!name}"
    elif [[ ! $name =~ ^(cmd|data_jobs|mem|overwrite|title)$ ]]; then
      setting option "--${name//_/-}" "${!name}"
    fi
  done
  setting option JEBENA_DEVICE "${JEBENA_DEVICE-}"
}

# compare_settings FOLDER sets `changes` to how the settings that the script's `print_settings`
# declares differ from those of FOLDER/settings.json, and records them in FOLDER/settings.new.
compare_settings() {
  at_exit+=(remove_new_settings)
  new_settings=$(realpath -- "$1")/settings.new
  print_settings >"$new_settings"
  changes=$("$JEBENA_PYTHON" -S -X utf8 "$scripts/lib/record-settings.py" -- \
    "$1/settings.json" "$new_settings" 2>&1) || fail "${changes#*: error: }"
}

remove_new_settings() {
  rm -f "$new_settings"
}

refuse_changes() {
  [[ -z $changes ]] ||
    fail "$1 was begun with other settings: $changes; go back to those, or remove it to start anew"
}

# adopt_settings FOLDER COMMAND... If they are new, COMMAND first clears away what others have made.
adopt_settings() {
  [[ -n $changes || ! -f $1/settings.json ]] || return 0
  [[ -z $changes ]] || warn "$1: starting anew, as nothing is trained yet and $changes"
  rm -f -- "$1/settings.json"
  "${@:2}"
  publish "$new_settings" "$1/settings.json"
}

# flush PATH... waits until their files would survive a loss of power.
flush() {
  find "$@" -type f -exec sync {} +
}

# publish FILE NAME gives a finished file or folder its name, in one step.
publish() {
  flush "$1"
  mv --no-target-directory -- "$1" "$2"
}
