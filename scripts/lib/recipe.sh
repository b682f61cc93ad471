# shellcheck shell=bash
# What the recipes in egs/ share.

source "$(dirname "${BASH_SOURCE[0]}")/common.sh"
option_files+=("$scripts/lib/recipe.sh")

# Options
cmd=          # The launcher and its options, such as "run-slurm.py -p long"; by default run-local.py
data_jobs=    # Jobs that make features, check data or decode; by default one for each core here
gpu=          # 1 to ask for a GPU for each job that runs the network, 0 to use none
num_threads=1 # Threads of each such job
mem=          # Memory to ask for, such as 4G; Slurm's launchers count it for each thread

# begin_recipe FOLDER locks it. The scripts that a recipe calls keep their jobs' files there too.
begin_recipe() {
  local lock
  mkdir -p -- "$1"
  exec {lock}>>"$1/lock"
  flock --wait 3 "$lock" || fail "$1: another run is using it"
  JEBENA_SCRATCH=$(realpath -- "$1") JEBENA_BIN=$(realpath -m -- "${JEBENA_BIN:-$built_programs}")
  export JEBENA_SCRATCH JEBENA_BIN JEBENA_CALLED_FROM=$PWD PATH=$JEBENA_BIN:$PATH
  launch_options=(--cmd="$cmd" --data-jobs="$data_jobs" --gpu="$gpu" --num-threads="$num_threads"
    --mem="$mem")
}

# run_script NAME WORD... runs one of scripts/, with the options above. It ends when the recipe does.
run_script() {
  setpriv --pdeathsig TERM "$scripts/$1.sh" "${launch_options[@]}" "${@:2}"
}

# launch [--on-device] FUNCTION VARIABLE... runs a stage of the recipe as a job, with those variables.
# If it runs the network, its arguments are the options for that. Its log is FUNCTION.log.
launch() {
  local options=()
  [[ $1 != --on-device ]] || { options=("$1") && shift; }
  setpriv --pdeathsig TERM "${JEBENA_PYTHON:-python3}" -S -X utf8 "$scripts/lib/main.py" \
    script.launch "$script_file" "${launch_options[@]}" "${options[@]}" -- "$JEBENA_SCRATCH" "$1" \
    "$BASH" -euo pipefail -c "$(declare -p LC_ALL "${@:2}" && declare -f); $1 \"\$@\"" bash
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
