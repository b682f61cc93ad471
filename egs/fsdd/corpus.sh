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

# recordings_where DIR CONDITION prints the path and digit of the recordings that meet an arithmetic
# condition on `take`, and on `chosen`, which is 1 for those of $speaker.
# shellcheck disable=SC2034
recordings_where() {
  local path digit name take chosen
  while IFS=$'\t' read -r path digit name take; do
    take=$((10#$take)) chosen=0
    [[ $name != "${speaker-}" ]] || chosen=1
    if (($2)); then printf '%s\t%s\n' "$path" "$digit"; fi
  done <"$1/recordings.txt"
}

# Writes the digits of such lines as words.
digit_words=(zero one two three four five six seven eight nine)
in_words() {
  local path digit
  while IFS=$'\t' read -r path digit; do printf '%s\t%s\n' "$path" "${digit_words[digit]}"; done
}

# Turns such lines into an scp file, with keys like 12-7 for line 12 and the digit 7.
as_script() {
  nl -b a -n rz | sed -E 's/^([0-9]+)\t(.*)\t([0-9])$/\1-\3 \2/'
}
