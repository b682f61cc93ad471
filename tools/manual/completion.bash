# Completes jebena's commands and their options, and leaves file names to bash.
# shellcheck shell=bash

declare -gA _jebena_words=() # What may follow a command: options, and the names of subcommands.
# The words, from each command's --help.

# _jebena_offer COMMAND
_jebena_offer() {
  local typed=${COMP_WORDS[COMP_CWORD]} word
  COMPREPLY=()
  for word in ${_jebena_words[$1]-}; do
    [[ $word == "$typed"* && ($word != -* || $typed == -*) ]] && COMPREPLY+=("$word")
  done
  [[ ${COMPREPLY[0]-} != *= ]] || compopt -o nospace 2>/dev/null
  return 0
}

_jebena() {
  local command=jebena i
  for ((i = 1; i < COMP_CWORD; i++)); do
    [[ -n ${_jebena_words["$command ${COMP_WORDS[i]}"]+known} ]] || break
    command+=" ${COMP_WORDS[i]}"
  done
  # Past the place of a subcommand, only options are left.
  COMPREPLY=()
  if ((i == COMP_CWORD)) || [[ ${COMP_WORDS[COMP_CWORD]} == -* ]]; then _jebena_offer "$command"; fi
  # A list of audio may stand where the kind of model does.
  if [[ $command == "jebena train" && ${COMPREPLY[0]-} == [a-z]* ]]; then
    compopt -o filenames 2>/dev/null
    mapfile -t -O "${#COMPREPLY[@]}" COMPREPLY < <(compgen -f -- "${COMP_WORDS[COMP_CWORD]}")
  fi
}

_jebena_program() {
  _jebena_offer "jebena ${1##*/}"
}

# Programs are also completed under their own names where PATH leads to ours, and not to Kaldi's.
_jebena_register() {
  local name
  complete -o default -F _jebena jebena
  for name in ${_jebena_words[jebena]}; do
    hash -- "$name" 2>/dev/null && [[ -f ${BASH_CMDS[$name]%/*}/../commands.tsv ]] &&
      complete -o default -F _jebena_program "$name"
  done
  return 0
}
_jebena_register
