# shellcheck shell=bash
# The user's audio files, as three arrays with an element for each file.

audio_paths=()  # As the user wrote them.
audio_labels=() # Or transcripts. Empty where there is none.
audio_places=() # What a message about the file starts with: "list.txt:12: clips/a.wav".

# A training goes on without a file that cannot be opened, and finds the cause here, by its index.
tolerate_missing_audio=false
missing_audio=()

# add_audio PATH [LABEL PLACE]
add_audio() {
  local place=${3:+$3: }$1 cause="no such file"
  if [[ ! -f $1 || ! -r $1 ]]; then
    [[ ! -e $1 ]] || cause="not a readable file"
    $tolerate_missing_audio || fail "$place: $cause"
    missing_audio[${#audio_paths[@]}]=$cause
  fi
  audio_paths+=("$1") audio_labels+=("${2-}") audio_places+=("$place")
}

# for_each_line FILE FUNCTION calls FUNCTION with each line that is not blank, and its place.
for_each_line() {
  [[ ! -f $1/wav.scp ]] || fail "$1: expected a list, found a data directory; see jebena data-dir list"
  [[ ! -d $1 ]] || fail "$1: expected a list, found a folder; see jebena data-dir make"
  check_readable "$1"
  # shellcheck disable=SC2094
  for_each_input_line "$1" "$2" <"$1"
}

# for_each_input_line NAME FUNCTION does so for standard input, which messages call NAME.
for_each_input_line() {
  local content line number=0 before=${#audio_paths[@]}
  # This succeeds only if it meets a NUL byte, which no text has.
  if IFS= read -r -d '' content; then
    fail "$1: save it as UTF-8 text with tabs, not as UTF-16 or a workbook"
  fi
  while IFS= read -r line; do
    ((++number))
    trim line
    [[ -z $line ]] || "$2" "$line" "$1:$number"
  done < <(sed 's/\xef\xbb\xbf//g; s/\r*$//; s/\r/\n/g' <<<"$content") # Byte-order marks, line ends.
  ((${#audio_paths[@]} > before)) || fail "$1: the list is empty"
  ((${#missing_audio[@]} < ${#audio_paths[@]})) ||
    fail "${audio_places[0]}: ${missing_audio[0]}, and no other line names one either;" \
      "a relative path starts at the current folder"
}

# split_fields LINE sets `fields`. Spreadsheets put quotes around some, and word processors leave
# no-break spaces.
split_fields() {
  local field rest=$1$'\t' in_quotes='^"(([^"]|"")*)"$'
  fields=()
  while [[ -n $rest ]]; do
    field=${rest%%$'\t'*} rest=${rest#*$'\t'}
    ((${#fields[@]} == 0)) || field=${field//$'\xc2\xa0'/ }
    trim field
    [[ $field != \"* || ! $field =~ $in_quotes ]] || field=${BASH_REMATCH[1]//\"\"/\"}
    fields+=("$field")
  done
}

# refuse_line LINE PLACE EXPECTED. A list that fails at once is likely a table of another kind.
refuse_line() {
  local advice=
  ((${#audio_paths[@]} > 0)) || advice="; for a table with a header or commas, see jebena data-dir"
  fail "$2: expected $3, found \"$1\"$advice"
}

# check_first_file LINE PLACE tells a header from a file that is missing.
check_first_file() {
  ((${#audio_paths[@]} > 0)) || [[ -e ${fields[0]} || ${fields[0]} == *[./]* ]] ||
    refuse_line "$1" "$2" "an audio file first"
}

# Lines have a path and a label, with a tab between them or, failing that, the last space.
read_audio_list() {
  for_each_line "$1" add_labelled_audio
}

add_labelled_audio() {
  local fields line=$1
  [[ $line == *$'\t'* || $line != *' '* ]] || line=${line% *}$'\t'${line##* }
  split_fields "$line"
  [[ ${#audio_paths[@]} != 0 || ${#fields[@]} != 3 || ! -f ${fields[0]} ]] ||
    fail "$2: expected an audio file, a tab and a label, found three fields;" \
      "transcripts and speakers are for a recognizer, as in: jebena train recognizer"
  [[ ${#fields[@]} == 2 && -n ${fields[1]} ]] ||
    refuse_line "$1" "$2" "an audio file, a tab and a label"
  check_first_file "$1" "$2"
  add_audio "${fields[@]}" "$2"
}

# Lines have a path, a transcript and perhaps a speaker, with tabs between them. A file without a
# speaker is its own.
read_transcript_list() {
  audio_speakers=()
  for_each_line "$1" add_transcribed_audio
}

add_transcribed_audio() {
  local fields
  split_fields "$1"
  [[ ${#fields[@]} == [23] || (${#fields[@]} == 1 && -e ${fields[0]}) ]] ||
    refuse_line "$1" "$2" "an audio file, a transcript and a speaker, with tabs between"
  check_first_file "$1" "$2"
  add_audio "${fields[0]}" "${fields[1]-}" "$2"
  audio_speakers+=("${fields[2]:-${fields[0]}}")
}

# Removes the white space around the value of the named variable.
trim() {
  local -n text=$1
  text=${text#"${text%%[![:space:]]*}"}
  text=${text%"${text##*[![:space:]]}"}
}
