# shellcheck shell=bash
# What every script needs: messages, options and our programs.

# Text is bytes and numbers have a point, wherever the user lives.
export LC_ALL=C
unset CDPATH
scripts=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
script_file=$(realpath "$0")
script_name=$(basename "$script_file" .sh)
option_files=("$script_file")
used_programs=()
built_programs=$scripts/../build/bin
if [[ -f $scripts/../bin/jebena ]]; then # This is an installed tree.
  built_programs=$scripts/../bin
  JEBENA_FRONT=${JEBENA_FRONT:-$(realpath "$built_programs/jebena")}
fi

warn() {
  printf '%s: warning: %s\n' "$script_name" "$*" >&2
}

fail() {
  printf '%s: error: %s\n' "$script_name" "$*" >&2
  exit 1
}

# A script describes itself: its opening comment is its help, and each line `name=default  # Help`
# under `# Options` declares --name. A library with options adds itself to `option_files`.
print_help() {
  sed -n '2,/^[^#]/s/^# \?//p' "$script_file"
  echo $'\nOptions:'
  local name text
  while read -r name text; do
    printf '  %-33s %s\n' "--${name//_/-}=${!name}" "$text"
  done < <(declared_options)
  printf '  %-33s %s\n' --help "Print this text"
}

declared_options() {
  sed -n '/^# Options$/,/^$/s/^\([a-z0-9_]*\)=.* # /\1 /p' "${option_files[@]}"
}

# advice_on WORD OTHERWISE NAME... suggests the name that is nearest to a mistyped word, if any is near.
advice_on() {
  local nearest='import difflib, sys; print(*difflib.get_close_matches(sys.argv[1], sys.argv[2:], 1, 0.7))'
  nearest=$(python3 -IS -c "$nearest" "$1" "${@:3}" 2>/dev/null) || true
  if [[ -n $nearest ]]; then echo "did you mean $nearest?"; else echo "$2"; fi
}

refuse_option() {
  local flags
  mapfile -t flags < <(declared_options | sed 's/ .*//; s/_/-/g; s/^/--/')
  fail "unknown option \"$1\"; $(advice_on "$1" "--help lists the options" "${flags[@]}" --help)"
}

# parse_options MIN MAX WORD... sets the options' variables from --name=value or --name value, and
# leaves the other words, of which there must be MIN to MAX, in `arguments`. A switch alone is true.
parse_options() {
  local min=$1 max=$2 flag name known
  shift 2
  known=$'\n'$(declared_options)
  arguments=()
  while (($# > 0)); do
    case $1 in
      --help) print_help && exit ;;
      --) arguments+=("${@:2}") && break ;;
      --*)
        flag=${1%%=*} name=${flag#--} name=${name//-/_}
        [[ $name =~ ^[a-z0-9_]+$ && $known == *$'\n'"$name "* ]] ||
          refuse_option "$flag"
        if [[ $1 == *=* ]]; then
          printf -v "$name" %s "${1#*=}"
        elif [[ ${!name} == @(true|false) && ${2-} != @(true|false) ]]; then
          printf -v "$name" true
        else
          (($# > 1)) || fail "$flag needs a value"
          printf -v "$name" %s "$2"
          shift
        fi
        ;;
      *) arguments+=("$1") ;;
    esac
    shift
  done
  ((${#arguments[@]} >= min && ${#arguments[@]} <= max)) ||
    fail "wrong number of arguments (${#arguments[@]}); usage:" \
      "$(sed -n 's/^# Usage: *//p' "$script_file")"
}

# check_options KIND NAME... stops unless each of these options has a value of that kind.
check_options() {
  local count='[1-9][0-9]{0,8}' pattern expected name
  local rate="($count(\.[0-9]*)?|0?\.0*[1-9][0-9]*)(e-?[0-9]+)?"
  local speed='(0?\.[5-9][0-9]*|1(\.[0-9]*)?|2(\.0*)?)'
  case $1 in
    count) pattern=$count expected="a whole number above 0" ;;
    whole) pattern="0|$count" expected="a whole number" ;;
    counts) pattern="$count(,$count)*" expected="whole numbers above 0, with commas between" ;;
    wholes) pattern="(0|$count)(,(0|$count))*" expected="whole numbers, with commas between" ;;
    rate) pattern=$rate expected="a number above 0" ;;
    speeds) pattern="$speed(,$speed)*" expected="numbers from 0.5 to 2, with commas between" ;;
    phone-order) pattern='[2-9]|1[0-9]|20' expected="a whole number from 2 to 20" ;;
    dropout) pattern='0|0?\.([0-4][0-9]*|50*)' expected="a number from 0 to 0.5" ;;
    percent) pattern='[1-4]?[0-9]|50' expected="a whole number of at most 50" ;;
    hertz) pattern='[4-9][0-9]{3}|[1-9][0-9]{4,5}' expected="at least 4000 (Hz)" ;;
    bit) pattern='0|1' expected="0 or 1" ;;
    size) pattern="${count}[KMGT]?" expected="a size such as 500M or 4G" ;;
    switch) pattern='true|false' expected="true or false" ;;
  esac
  for name in "${@:2}"; do
    [[ ${!name} =~ ^($pattern)$ ]] || fail "--${name//_/-}: expected $expected, found \"${!name}\""
  done
}

# check_given KIND NAME... is the same for options that may be left empty.
check_given() {
  local name
  for name in "${@:2}"; do [[ -z ${!name} ]] || check_options "$1" "$name"; done
}

# shellcheck disable=SC2154
check_initial_jobs() {
  check_given count initial_jobs
  ((${initial_jobs:-0} <= jobs)) || fail "--initial-jobs: expected at most --jobs, found $initial_jobs"
}

check_readable() {
  [[ -e $1 ]] || fail "$1: no such file"
  [[ ! -d $1 ]] || fail "$1: expected a file, found a folder"
  [[ -r $1 ]] || fail "$1: permission denied"
}

# write_file FILE COMMAND... saves what COMMAND prints, or stops with the system's reason why not.
write_file() {
  local cause
  cause=$("${@:2}" 2>&1 >"$1") || fail "$1: ${cause##*: }"
}

# Prints the value of an expression, which may have fractions.
calculate() {
  awk "BEGIN { print $1 }"
}

# Binds these names to our programs whatever is on PATH, where Kaldi has older ones named nnet-*.
use_programs() {
  local program
  JEBENA_BIN=$(realpath -m -- "${JEBENA_BIN:-$built_programs}")
  export JEBENA_BIN
  for program; do
    [[ -x $JEBENA_BIN/$program ]] ||
      fail "$JEBENA_BIN/$program is missing; run make, or set JEBENA_BIN to the programs' folder"
    hash -p "$JEBENA_BIN/$program" "$program"
    used_programs+=("$program")
  done
}
