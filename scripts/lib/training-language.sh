# shellcheck shell=bash disable=SC2034,SC2154
# From the user's texts to the language model of train-recognizer.sh, whose variables it shares.

source "$(dirname "${BASH_SOURCE[0]}")/language.sh"
use_programs words-to-ids text-to-phones

import_language_files() {
  [[ -z $lexicon ]] || import_file "$lexicon" model/lexicon.txt
  [[ -z $text ]] || import_file "$text" written.sentences
  [[ -z $arpa ]] || import_file "$arpa" model/lm.arpa
  imported+=([lm.words]=$text$arpa [closed/lm.arpa]=$text$arpa [open/lm.arpa]=$text$arpa)
}

# Writes the transcripts as `text`, the unusable ones as faults, and the words of --text or --arpa
# as lm.words.
normalize_texts() {
  touch written.sentences
  if $normalize; then
    if [[ -n $lexicon ]]; then echo --rule=lexicon; else plan letters-rule; fi >model/text.conf
    normalize --rejects=faults/text.tsv <list/text >text
    normalize-text --rule-file=model/text.conf --words=model/lang/words.txt \
      --rejects=sentences.rejects written.sentences lm.words
  else
    sed -n 's/ $/\tthe transcript is empty/p' list/text >faults/text.tsv
    sed '/ $/d' list/text >text
    normalize-text --rule=none written.sentences lm.words
  fi
  [[ -z $arpa ]] || arpa-to-words model/lm.arpa lm.words
}

language_job() {
  [[ -z $lexicon ]] || make-lang model/lexicon.txt model/lang
  normalize_texts
  [[ -s text ]] || return 0
  if has_letters; then
    make_letter_lang text lm.words
  elif [[ -z $lexicon ]]; then
    make-letter-lexicon --extra-text="${text:+lm.words}" ark:text model/lexicon.txt
    make-lang model/lexicon.txt model/lang
  fi
  words-to-ids model/lang/words.txt ark:text ark,t:text.int
  text-to-phones --{edge,between}-silence-probability=0 model/lang ark:text.int ark,t:units.int
}

# Makes model/lang, text.int and units.int, and names the first word that the lexicon lacks.
make_language() {
  run_job lang.log language_job
  pass_on_warnings '[a-z-]*' lang.log
  [[ ! -s sentences.rejects ]] ||
    warn "$text: lines left out: $(wc -l <sentences.rejects); the first is line" \
      "$(sed '1s/\t/: /;q' sentences.rejects)"
}

# print_sentences KEYS WITHHELD prints the lines of --text that are not in the table WITHHELD, and
# the transcripts of KEYS.
print_sentences() {
  grep -avxFf <(sed 's/^[^ ]* //; s/ *$//' "$2") lm.words || (($? == 1))
  select_keys "$1" text | cut -d ' ' -f 2-
}

# They know nothing of the held-out transcripts, not even their words, so that those fare as new
# speech will.
make_candidates() {
  select_keys valid.keys text >held-out.text
  if [[ -n $arpa ]]; then
    offer_language_model lm.arpa
  else
    print_sentences train.keys held-out.text >train.sentences
    estimate_language_model closed "$order" train.sentences closed
    ! can_spell || estimate_language_model open "$order" train.sentences open
  fi
}

# Estimates the chosen kind of language model anew, from all the text.
learn_all_text() {
  print_sentences usable.keys /dev/null >all.sentences
  run_job arpa.log estimate_language_model "$(<chosen)" "$order" all.sentences model
  make_graph model model/{tree,final.mdl,HCLG.fst}
}
