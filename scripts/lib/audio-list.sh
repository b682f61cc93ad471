# shellcheck shell=bash disable=SC2154
# The user's audio files. jebena/lists reads them into $work/list, and gives each a number as its key.

# read_list [OPTION...] labels|transcripts LIST
read_list() {
  run_python lists --work="$work" read "${@:1:$#-1}" -- "${!#}"
}

# Copies a table, with the user's name of each file and a tab in place of its key.
name_files() {
  run_python lists name-files
}

# Copies programs' messages, with the user's names for our keys, their files and their model.
explain_messages() {
  local name pairs=()
  for name in "${!imported[@]}"; do pairs+=("$name=${imported[$name]}"); done
  run_python lists --work="$work" explain --model="${model_name-model}" -- "${pairs[@]}"
}
