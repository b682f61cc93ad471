#!/usr/bin/env bash
# Trains and runs neural networks for speech.
#
# Usage: jebena [COMMAND [options] ARGUMENT...]
#
# Commands:
#   train [KIND] LIST MODEL               Learn a classifier, recognizer or speaker model from a list
#   fine-tune MODEL LIST NEW-MODEL        Adapt a model, ours or Vosk's, to a list of audio
#   run MODEL AUDIO...                    Label or transcribe files, or with - a live stream
#   evaluate MODEL LIST                   Measure a model on a list of audio
#   align MODEL LIST FOLDER               Find when each word and phone was said
#   check-transcripts MODEL LIST          Find the lines of a list that are wrong
#   embed MODEL AUDIO...                  Print a vector for each voice
#   verify MODEL AUDIO AUDIO              Tell whether two files have the same speaker
#   import FOLDER MODEL                   Read wav2vec 2.0 from a Hugging Face folder or name
#   export vosk|onnx MODEL OUT            Write a model for Vosk or for ONNX Runtime
#   demo                                  Learn to tell five spoken languages apart
#   help [COMMAND|all]                    Explain a command, or list all programs and recipes
#   path [kaldi]                          Print the folder of the programs, or of Kaldi's names
#
# Example:
#   jebena train list.txt my-model
#   jebena run my-model new.wav
set -euo pipefail

# The build folder and an installed tree are laid out alike.
root=$(realpath "$0")
root=${root%/bin/*}

# The messages and the help of the scripts. A command must not inherit the locale that this sets.
use_common() {
  # shellcheck source=../../scripts/lib/common.sh
  source "$root/scripts/lib/common.sh"
}

refuse() {
  use_common
  fail "$@"
}

# start NAME WORD... Commands within the words, as in "ark:copy-feats ... |", are ours too.
start() {
  local name file names=()
  JEBENA_FRONT=$(realpath --no-symlinks "$0")
  [[ ! $(type -P jebena) -ef $0 ]] || JEBENA_FRONT=jebena
  export JEBENA_FRONT JEBENA_BIN=$root/bin PATH=$root/bin:$PATH
  while IFS=$'\t' read -r -u 3 name file _; do
    [[ $name != "$1" || -z $file ]] || exec "$root/$file" "${@:2}" 3<&-
    names+=("$name")
  done 3<"$root/commands.tsv"
  use_common
  fail "unknown command \"$1\"; $(advice_on "$1" "jebena help all lists the commands" "${names[@]}")"
}

list_commands() {
  echo "Usage: jebena COMMAND [options] ARGUMENT...; each command has --help"
  local name subject summary last=
  while IFS=$'\t' read -r name subject summary; do
    [[ $subject == "$last" ]] || printf '\n%s\n' "$subject"
    printf '  %-29s %s\n' "$name" "$summary"
    last=$subject
  done < <(cut -f 1,3- "$root/commands.tsv")
}

train() {
  case ${1-} in
    classifier | recognizer | speaker) start "train-$1" "${@:2}" ;;
    --help) echo $'For transcripts or voices, see: jebena train recognizer --help, or speaker\n' ;;
  esac
  local word
  for word; do
    [[ ! $word =~ ^--(lexicon|arpa|text|model)(=|$) ]] || start train-recognizer "$@"
  done
  start train-classifier "$@"
}

# Whether a folder without "format" is meant as a Vosk model, as in vosk/folder.py.
is_vosk() {
  [[ -e $1/am || -e $1/conf/model.conf || -e $1/ivector || -e $1/word_boundary.int || -e $1/Gr.fst ]] ||
    [[ -e $1/mfcc.conf && ! -e $1/final.raw ]]
}

# by_model FOR-CLASSIFIER FOR-RECOGNIZER FOR-SPEAKER WORD... starts the script that fits the first
# argument.
by_model() {
  local words=("${@:4}") i=0 format=
  while [[ ${words[i]-} == --* ]]; do
    case ${words[i]} in
      --help) printf 'With a classifier or a speaker model, see: jebena help %s, or %s\n\n' "$1" "$3" && start "$2" --help ;;
      --) i=$((i + 1)) && break ;;
      *=*) i=$((i + 1)) ;;
      *) # A switch needs no value.
        i=$((i + 1))
        [[ -f ${words[i]-}/format || ${words[i]-} == --* ]] || is_vosk "${words[i]-}" || i=$((i + 1))
        ;;
    esac
  done
  local model=${words[i]-}
  [[ -n $model ]] || refuse "expected a model folder and audio; --help has the usage"
  [[ -d $model ]] || refuse "$model: no such folder; a model comes first, from jebena train"
  [[ ! -f $model/format ]] || format=$(<"$model/format")
  case $format in
    jebena-classifier*) start "$1" "${words[@]}" ;;
    jebena-recognizer* | jebena-encoder*) start "$2" "${words[@]}" ;;
    jebena-speaker*) start "$3" "${words[@]}" ;;
    "") ! is_vosk "$model" || start "$2" "${words[@]}" ;;
  esac
  refuse "$model: not a model folder of jebena train: no file \"format\" in it says so; nor is it Vosk's"
}

print_path() {
  case $* in
    "") echo "$root/bin" ;;
    kaldi) echo "$root/kaldi-bin" ;;
    --help) print_own_help ;;
    *) refuse "expected nothing or \"kaldi\" after \"path\", found \"$*\"" ;;
  esac
}

print_own_help() {
  use_common
  print_help
  printf '  %-33s %s\n' --version "Print the version, the back ends and the libraries"
}

help_on() {
  case $* in
    "" | --help) print_own_help ;;
    all) list_commands ;;
    *) exec "$0" "$@" --help ;;
  esac
}

case ${1-} in
  "" | --help | -h | help) help_on "${@:2}" ;;
  --version) cat "$root/version.txt" ;;
  -*)
    use_common
    fail "unknown option \"$1\"; $(advice_on "$1" "options follow the command" --help --version)"
    ;;
  train) train "${@:2}" ;;
  run) by_model classify transcribe embed "${@:2}" ;;
  evaluate) by_model evaluate-{classifier,recognizer,speaker} "${@:2}" ;;
  fine-tune | import | export) start "$1-model" "${@:2}" ;;
  demo) start recipe-langid "${@:2}" ;;
  path) print_path "${@:2}" ;;
  *) start "$@" ;;
esac
