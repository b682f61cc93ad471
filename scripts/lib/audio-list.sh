# shellcheck shell=bash
# The user's audio files, as three arrays with an element for each file.

audio_paths=()  # As the user wrote them.
audio_labels=() # Or transcripts. Empty where there is none.
audio_places=() # What a message about the file starts with: "list.txt:12: clips/a.wav".

# add_audio PATH [LABEL PLACE]
add_audio() {
  local place=${3:+$3: }$1
  [[ -e $1 ]] || fail "$place: no such file"
  [[ -f $1 && -r $1 ]] || fail "$place: not a readable file"
  audio_paths+=("$1") audio_labels+=("${2-}") audio_places+=("$place")
}

# for_each_line FILE FUNCTION calls FUNCTION with each line that is not blank, and its place.
for_each_line() {
  local line number=0
  check_readable "$1"
  while IFS=$' \t' read -r line || [[ -n $line ]]; do
    if ((++number == 1)); then
      [[ $line != [$'\xff\xfe'][$'\xfe\xff']* ]] || fail "$1: save it as UTF-8, not UTF-16"
      line=${line#$'\xef\xbb\xbf'}
    fi
    trim line
    [[ -n $line ]] || continue
    [[ $line != *$'\r'* ]] || fail "$1:$number: lines must end with LF or CRLF, found a CR alone"
    "$2" "$line" "$1:$number"
  done <"$1"
  ((${#audio_paths[@]} > 0)) || fail "$1: the list is empty"
}

# Lines have a path and a label, with a tab between them or, failing that, the last space.
read_audio_list() {
  for_each_line "$1" add_labelled_audio
}

add_labelled_audio() {
  local separator path label
  [[ $1 == *$'\t'* ]] && separator=$'\t' || separator=' '
  path=${1%"$separator"*} label=${1##*"$separator"}
  trim path
  trim label
  [[ $1 == *"$separator"* && $path != *$'\t'* ]] ||
    fail "$2: expected an audio file, a tab and a label, found \"$1\""
  add_audio "$path" "$label" "$2"
}

# Lines have a path, a transcript and perhaps a speaker, with tabs between them. A file without a
# speaker is its own.
read_transcript_list() {
  audio_speakers=()
  for_each_line "$1" add_transcribed_audio
}

add_transcribed_audio() {
  local fields path words speaker
  mapfile -t fields <<<"${1//$'\t'/$'\n'}"
  path=${fields[0]} words=${fields[1]-} speaker=${fields[2]-}
  words=${words//$'\xc2\xa0'/ } # Word processors leave no-break spaces.
  trim path
  trim words
  trim speaker
  [[ ${#fields[@]} == [23] || (${#fields[@]} == 1 && -e $path) ]] ||
    fail "$2: expected an audio file, a transcript and a speaker, with tabs between, found \"$1\""
  add_audio "$path" "$words" "$2"
  audio_speakers+=("${speaker:-$path}")
}

# Removes the white space around the value of the named variable.
trim() {
  local -n text=$1
  text=${text#"${text%%[![:space:]]*}"}
  text=${text%"${text##*[![:space:]]}"}
}
