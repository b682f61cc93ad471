# shellcheck shell=bash
# Finds or downloads CMU's AN4 corpus.

# list_an4 CORPUS DIR writes DIR/train.txt and DIR/test.txt, with each utterance's file, words and
# speaker, and sets `an4` to the corpus's folder. If CORPUS is empty, it is downloaded into DIR.
list_an4() {
  local part file words speaker
  an4=${1:-$2/an4}
  [[ -n $1 || -d $an4 ]] || download https://github.com/cmusphinx/an4/archive/b567d132.tar.gz "$an4"
  [[ ! -d $an4/an4 ]] || an4=$an4/an4
  [[ -d $an4/etc && -d $an4/wav ]] || fail "$an4: it has no folders \"etc\" and \"wav\""
  an4=$(realpath -- "$an4")
  for part in train test; do
    sed -E 's/<\/?s>|\(.*\)//g' "$an4/etc/an4_$part.transcription" |
      paste "$an4/etc/an4_$part.fileids" - |
      while IFS=$'\t' read -r file words; do
        speaker=${file%/*}
        printf '%s\t%s\t%s\n' "$an4/wav/$file.wav" "$words" "${speaker##*/}"
      done >"$2/$part.txt"
  done
}
