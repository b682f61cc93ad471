# shellcheck shell=bash
# The user's audio files, as three arrays with an element for each file.

audio_paths=()  # As the user wrote them.
audio_labels=() # Empty where there is none.
audio_places=() # What a message about the file starts with: "list.txt:12: clips/a.wav".

# add_audio PATH [LABEL PLACE]
add_audio() {
  local place=${3:+$3: }$1
  [[ -e $1 ]] || fail "$place: no such file"
  [[ -f $1 && -r $1 ]] || fail "$place: not a readable file"
  audio_paths+=("$1") audio_labels+=("${2-}") audio_places+=("$place")
}

# Reads lines of a path and a label, with a tab between them or, failing that, the last space.
read_audio_list() {
  local line number=0 separator path label
  check_readable "$1"
  while IFS=$' \t' read -r line || [[ -n $line ]]; do
    if ((++number == 1)); then
      [[ $line != [$'\xff\xfe'][$'\xfe\xff']* ]] || fail "$1: save it as UTF-8, not UTF-16"
      line=${line#$'\xef\xbb\xbf'}
    fi
    trim line
    [[ -n $line ]] || continue
    [[ $line != *$'\r'* ]] || fail "$1:$number: lines must end with LF or CRLF, found a CR alone"
    [[ $line == *$'\t'* ]] && separator=$'\t' || separator=' '
    path=${line%"$separator"*} label=${line##*"$separator"}
    trim path
    trim label
    [[ $line == *"$separator"* && $path != *$'\t'* ]] ||
      fail "$1:$number: expected an audio file, a tab and a label, found \"$line\""
    add_audio "$path" "$label" "$1:$number"
  done <"$1"
  ((${#audio_paths[@]} > 0)) || fail "$1: the list is empty"
}

# Removes the white space around the value of the named variable.
trim() {
  local -n text=$1
  text=${text#"${text%%[![:space:]]*}"}
  text=${text%"${text##*[![:space:]]}"}
}
