#!/usr/bin/env bash
# Copies a model from train-recognizer.sh with another language model, and chooses its weight on the
# files that the training held out, which MODEL.held-out.txt lists.
#
# Usage: change-language-model.sh [options] MODEL ARPA NEW-MODEL
set -euo pipefail
source "$(dirname "$(realpath "$0")")/lib/recognizer.sh"
source "$scripts/lib/language.sh"

# Options
word_list=false # In place of ARPA there is a list of words, any of which may follow any other
valid=          # A list of transcribed audio to choose the weight on, in place of those files
overwrite=false # Replace NEW-MODEL if it is a model folder, once the new one is ready

parse_options 3 3 "$@"
old=${arguments[0]} language_model=${arguments[1]} new=${arguments[2]}
check_options switch word_list overwrite
check_recognizer "$old"
check_readable "$language_model"

print_settings() {
  option_settings valid
  [[ -z $list ]] || audio_settings "$list"
  setting file ARPA "$language_model"
  find -L "$(realpath -- "$old")" -type f -printf '%P\0' | sort -z |
    while IFS= read -r -d '' name; do setting file "$name" "$old/$name"; done
}

# Where the units are letters, any word of them can be added. The phones stay the same.
learn_words() {
  local spelling=false
  ! can_spell || spelling=true
  if $word_list; then cp model/lm.words lm.words; else arpa-to-words model/lm.arpa lm.words; fi
  cut -d ' ' -f 1 model/lexicon.txt | nl -b a -n ln >known.text
  make_letter_lang known.text lm.words "$spelling"
}

# Sets `list`, if there is one whose audio is still there.
read_held_out_list() {
  local cause
  list=${valid:-$(held_out_list "$old")}
  if [[ -n $valid ]]; then
    read_list transcripts "$list"
  elif [[ ! -f $list ]]; then
    list=
  elif ! cause=$(read_list transcripts "$list" 2>&1); then
    warn "${cause#*: error: }"
    list=
  fi
}

# Writes held-out.scp and held-out.text. A folder of version 0.1.0 has them within.
prepare_held_out() {
  rm -f held-out.*
  if [[ -n $list ]]; then
    extract_features fbank
    cp feats.scp held-out.scp
    run_job text.log write_references held-out.text
    cut -d ' ' -f 1 list/wav.scp >valid.keys
    run_python corpus list-held-out >held-out.list
  elif [[ -f model/held-out.ark ]]; then
    run_job index.log copy-feats ark:model/held-out.ark ark,scp:held-out.ark,held-out.scp
    cp model/held-out.txt held-out.text
  else
    warn "$old has no held-out files, so the language model's weight stays; see --valid"
  fi
  rm -f model/held-out.{ark,txt}
}

claim_model "$new" "$recognizer_format"
read_held_out_list
begin_model
(cd -- "$old" && cp --recursive --dereference --no-preserve=mode . "$work/model")
rm -f "$work"/model/{lm.arpa,lm.words,letters.arpa}
[[ ! -f $work/model/options.txt ]] || hide_paths lexicon text arpa network
file=lm.arpa
! $word_list || file=lm.words
import_file "$language_model" "model/$file"
for name in lm.words {open,closed}/"$file"; do imported[$name]=$language_model; done
enter_work_folder
rm -rf open closed
if has_letters; then
  run_job lang.log learn_words
  pass_on_warnings '[a-z-]*' lang.log
fi
run_job arpa.log offer_language_model "$file"
list_candidates
prepare_held_out
choose_language_model
has_letters || pass_on_warnings make-graph "$log/graph.log"
adopt_language_model
publish_recognizer
