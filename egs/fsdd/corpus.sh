# shellcheck shell=bash
# Finds or downloads the Free Spoken Digit Dataset, for the recipes beside this file.

url=https://github.com/Jakobovski/free-spoken-digit-dataset/archive/26eb9aaf.tar.gz

# list_recordings CORPUS DIR writes DIR/recordings.txt: each file's path, digit, speaker and take,
# with tabs between them. If CORPUS is empty, the corpus is downloaded into DIR.
list_recordings() {
  local path corpus=${1:-$2/fsdd}
  [[ -n $1 || -d $corpus ]] || download "$url" "$corpus"
  [[ ! -d $corpus/fsdd ]] || corpus=$corpus/fsdd
  [[ -d $corpus/recordings ]] || fail "$corpus: it has no folder \"recordings\""
  mkdir -p -- "$2"
  for path in "$(realpath -- "$corpus")"/recordings/*.wav; do
    [[ $path =~ /([0-9])_([a-z]+)_([0-9]+)\.wav$ ]] || fail "$path: expected DIGIT_SPEAKER_TAKE.wav"
    printf '%s\t%s\t%s\t%s\n' "$path" "${BASH_REMATCH[@]:1}"
  done >"$2/recordings.txt"
}

# recordings_where DIR CONDITION prints the path and digit of the recordings that meet a condition of
# awk on `speaker` and `take`. In it, `chosen` is the variable $speaker.
recordings_where() {
  SPEAKER=${speaker-} awk -F '\t' '{ speaker = $3; take = $4 + 0; chosen = ENVIRON["SPEAKER"] }
    '"$2"' { print $1 FS $2 }' <"$1/recordings.txt"
}
