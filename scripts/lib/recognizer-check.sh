# shellcheck shell=bash disable=SC2154
# How train-recognizer.sh follows its error rates, and finds out that it is not learning.

# may_stop STAGE ITERATION ITERATIONS. A short training is judged only at its end, and a longer one
# also after the flat start, and from a third of the main training on.
may_stop() {
  if [[ $1 == flat ]]; then
    $may_stop_early && (($2 == $3))
  else
    (($2 == $3)) || { $may_stop_early && ((3 * $2 >= $3)); }
  fi
}

# check_iteration STAGE NETWORK ITERATION ITERATIONS is train.sh's monitor. It decodes a few times
# in a stage, and at its end.
check_iteration() {
  local checks=8 may_stop=false files=$scratch/check.$1.$3 references
  [[ $1 != flat ]] || checks=2
  ((checks * $3 / $4 > checks * ($3 - 1) / $4)) || return 0
  ! may_stop "$1" "$3" "$4" || may_stop=true
  nnet-am-init "$1/0.mdl" "$2" "$files.mdl"
  nnet-latgen-faster --use-gpu=no --config=monitor.conf "$files.mdl" "$1/HCLG.fst" \
    scp:monitored.scp ark:/dev/null "ark:$files.words"
  for references in monitored control; do
    score "$references.text" --characters=true --json=true <"$files.words" >"$files.$references"
  done
  plan judge "$may_stop" "$files".{monitored,control} "$scratch"
  rm "$files".*
}

prepare_checks() {
  plan list-monitored
  select_keys monitored.text feats.scp >monitored.scp
  { print_decoder_settings 1 && printf -- '--%s\n' beam=10 max-active=1000 lattice-beam=0.1; } \
    >monitor.conf
}

# Too little speech was measured to stop for it.
warn_of_doubt() {
  [[ ! -s doubt.txt ]] || warn "$(<doubt.txt)"
}
