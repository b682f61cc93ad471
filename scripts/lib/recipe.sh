# shellcheck shell=bash disable=SC2154
# What the recipes in egs/ share. They source it after resume.sh, or a library that includes that.

# begin_recipe FOLDER. The scripts that a recipe calls keep their jobs' files there too.
begin_recipe() {
  choose_launcher
  lock_folder "$1"
  export JEBENA_SCRATCH=${lock_file%/*}
}

# download URL FOLDER unpacks a corpus's archive.
download() {
  rm -rf -- "$2.partial"
  mkdir -p -- "$2.partial"
  echo "Downloading $1" >&2
  curl --fail --location --silent --show-error "$1" |
    (cd -- "$2.partial" && tar --extract --gzip --strip-components=1) ||
    fail "cannot download the corpus with curl; unpack $1 yourself and pass --corpus DIR"
  mv -- "$2.partial" "$2"
}

# Prints a recipe's folder of results: beside it in a checkout, and otherwise in the current folder.
exp_dir() {
  local recipe=${script_file%/*}
  if [[ -n ${JEBENA_FRONT-} ]]; then echo "exp/${recipe##*/}"; else echo "$recipe/exp"; fi
}

# suggest VERB MODEL prints the command that tries a recipe's model on the user's own audio.
suggest() {
  local command=("$(realpath --relative-base=. "$scripts/$1.sh")")
  [[ -z ${JEBENA_FRONT-} ]] || command=("$JEBENA_FRONT" run)
  printf '\nTo %s your own recording:\n ' "$1"
  printf ' %q' "${command[@]}" "$(realpath --relative-base=. -- "$2")" my.wav
  echo
}
