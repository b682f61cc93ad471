#!/usr/bin/env bash
# Copies a model from train-recognizer.sh with another language model, and chooses its weight on the
# speakers that the training held out.
#
# Usage: change-language-model.sh [options] MODEL ARPA NEW-MODEL
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/recognizer.sh"

# Options
word_list=false # In place of ARPA there is a list of words, any of which may follow any other
overwrite=false # Replace NEW-MODEL if it is a model folder, once the new one is ready

parse_options 3 3 "$@"
old=${arguments[0]} language_model=${arguments[1]} new=${arguments[2]}
check_options switch word_list overwrite
check_recognizer "$old"
check_readable "$language_model"

print_settings() {
  # shellcheck disable=SC2119  # No option is a file.
  option_settings
  setting file ARPA "$language_model"
  find -L "$(realpath -- "$old")" -type f -printf '%P\0' | sort -z |
    while IFS= read -r -d '' name; do setting file "$name" "$old/$name"; done
}

begin_model "$new" "$recognizer_format"
(cd -- "$old" && cp --recursive --dereference --no-preserve=mode . "$work/model")
rm -f "$work"/model/lm.{arpa,words}
file=model/lm.arpa option=--arpa
if $word_list; then file=model/lm.words option=--word-list; fi
borrow "$language_model" "$file"
enter_work_folder
make_graph "$option=$file"
if [[ -f model/held-out.ark ]]; then choose_weight; fi
publish_model
