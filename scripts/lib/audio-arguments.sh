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
    [[ $word != --list=* ]] || lists+=("$word")
    [[ $previous != --list ]] || lists+=("--list=$word")
    previous=$word
  done
  parse_options $((${#lists[@]} > 0 ? 1 : 2)) $# "$@"
}

# Takes the arguments after the model, and then the lists. The model must be open.
read_audio_arguments() {
  run_python lists --work="$work" gather "${lists[@]}" -- "${arguments[@]:1}"
}
