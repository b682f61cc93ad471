# shellcheck shell=bash disable=SC2034,SC2154
# The audio that `jebena run` is given: files, folders and lists. Source it after features.sh.

option_files+=("$scripts/lib/audio-arguments.sh")

# Options
list= # A file with a path on each line, or - for standard input; may be repeated

# parse_audio_options WORD... is parse_options for a model and its audio. It keeps every --list.
parse_audio_options() {
  local word previous=
  lists=()
  for word; do
    [[ $word != -- ]] || break
    [[ $word != --list=* ]] || lists+=("${word#*=}")
    [[ $previous != --list ]] || lists+=("$word")
    previous=$word
  done
  parse_options $((${#lists[@]} > 0 ? 1 : 2)) $# "$@"
}

# Adds the arguments after the model, and then the lists. The model must be open.
add_audio_arguments() {
  local name
  for name in "${arguments[@]:1}"; do
    if [[ -d $name ]]; then add_audio_folder "$name"; else add_audio "$name"; fi
  done
  for name in "${lists[@]}"; do
    [[ -n $name ]] || fail "--list: the name of the file is empty"
    if [[ $name == - ]]; then
      for_each_input_line "standard input" add_listed_audio
    else
      for_each_line "$name" add_listed_audio
    fi
  done
}

add_audio_folder() {
  local path
  run_python find-audio -- "$1" >"$work/found"
  while IFS= read -r -d '' path; do add_audio "$path"; done <"$work/found"
}

# What follows the path is ignored, so that a list for training will do.
add_listed_audio() {
  local fields
  split_fields "$1"
  [[ $1 == *$'\t'* || -e ${fields[0]} || ! -f ${1% *} ]] || fields=("${1% *}")
  check_first_file "$1" "$2"
  add_audio "${fields[0]}" "" "$2"
}
