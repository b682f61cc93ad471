#!/usr/bin/env bash
# Prints what was said in audio files, with a model from train-recognizer.sh.
#
# Usage: transcribe.sh [options] MODEL AUDIO...
#
# AUDIO is a file, or a folder to search for audio files. With --list there need be none.
# Prints a line for each file: its name, a tab and its words.
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/recognizer.sh"
source "$scripts/lib/audio-arguments.sh"

# Options
times=false # A line for each word instead: the file, its start and duration in seconds, the word

parse_audio_options "$@"
check_options switch times
use_programs ali-to-ctm join-unspaced
open_recognizer "${arguments[0]}"
read_audio_arguments

print_words() {
  local join=(cat)
  ! has_letters || join=(join-unspaced ark:- "ark,t:-")
  ids_to_words <words.ark | "${join[@]}" | name_files
}

print_times() {
  print_word_times | cut -d ' ' -f 1,3-5 --output-delimiter=$'\t' | name_files
}

enter_work_folder
extract_features fbank
decode feats.scp
if $times; then run_job print.log print_times; else run_job print.log print_words; fi
