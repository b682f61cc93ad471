# shellcheck shell=bash
# What the recipes and the command jebena need: messages and options.

# Text is bytes and numbers have a point, wherever the user lives.
export LC_ALL=C
unset CDPATH
scripts=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
script_file=$(realpath "$0")
script_name=$(basename "$script_file" .sh)
option_files=("$script_file")
built_programs=$scripts/../build/bin
if [[ -f $scripts/../bin/jebena ]]; then # This is an installed tree.
  built_programs=$scripts/../bin
  JEBENA_FRONT=${JEBENA_FRONT:-$(realpath "$built_programs/jebena")}
fi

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

# parse_options WORD... sets the options' variables from --name=value or --name value.
parse_options() {
  local flag name known=$'\n'
  known+=$(declared_options)
  while (($# > 0)); do
    [[ $1 != --help ]] || { print_help && exit; }
    [[ $1 == --* ]] || fail "expected only options, found \"$1\"; --help lists them"
    flag=${1%%=*} name=${flag#--} name=${name//-/_}
    [[ $name =~ ^[a-z0-9_]+$ && $known == *$'\n'"$name "* ]] || refuse_option "$flag"
    if [[ $1 == *=* ]]; then
      printf -v "$name" %s "${1#*=}"
    else
      (($# > 1)) || fail "$flag needs a value"
      printf -v "$name" %s "$2"
      shift
    fi
    shift
  done
}

# check_options count|whole NAME... stops unless each of these options has a value of that kind.
check_options() {
  local pattern='[1-9][0-9]{0,8}' expected="a whole number above 0" name
  [[ $1 == count ]] || pattern="0|$pattern" expected="a whole number"
  for name in "${@:2}"; do
    [[ ${!name} =~ ^($pattern)$ ]] || fail "--${name//_/-}: expected $expected, found \"${!name}\""
  done
}
