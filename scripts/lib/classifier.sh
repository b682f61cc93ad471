# shellcheck shell=bash
# The way from audio to a label, which training and classifying share so that they cannot disagree.
# It runs inside $work, with the model's settings in $work/model: our programs give a meaning to
# commas, colons and bars in file names, and so they see none of the user's.

source "$(dirname "${BASH_SOURCE[0]}")/jobs.sh"
source "$(dirname "${BASH_SOURCE[0]}")/audio-list.sh"

classifier_format="jebena-classifier 1"

# Makes the work folder, with the trained model in it, or says what is wrong with the model.
open_classifier() {
  local file format
  [[ -e $1 ]] || fail "$1: no such folder"
  [[ -f $1/format ]] || fail "$1: not a model folder of train-classifier.sh: it has no \"format\""
  format=$(tr -d '\r' <"$1/format")
  [[ $format == "$classifier_format" ]] ||
    fail "$1/format: found \"$format\", and this version reads \"$classifier_format\""
  for file in final.raw labels.txt {mfcc,cmvn,compute}.conf; do check_readable "$1/$file"; done
  make_work_folder "${TMPDIR:-/tmp}/jebena"
  ln -s "$(realpath -- "$1")" "$work/model"
  model_name=$1
  export JEBENA_ALLOW_COMMANDS=0 # A model may come from a stranger.
}

# Moves into the work folder and writes the audio's features: feats.scp, and their lengths in
# frames.txt. The key of a file is its index in `audio_paths`.
extract_features() {
  local key path part parts message
  use_programs compute-mfcc-feats apply-cmvn-sliding copy-feats
  for key in "${!audio_paths[@]}"; do
    path=${audio_paths[key]}
    [[ $path == /* ]] || path=$PWD/$path
    if [[ $path =~ [|[:cntrl:]]|(:[0-9]+|[]\ ])$ ]]; then # An scp file cannot hold this name.
      ln -s "$path" "$work/$key.audio"
      path=$key.audio
    fi
    printf '%s %s\n' "$key" "$path"
  done >"$work/wav.scp"
  cd "$work" || exit

  split --number="l/$(nproc)" --elide-empty-files wav.scp part.
  parts=(part.*)
  for part in "${parts[@]}"; do start_job "$part.log" features_of_part "$part"; done
  wait_for_jobs explain_failure
  cat "${parts[@]/%/.scp}" >feats.scp
  cat "${parts[@]/%/.frames}" >frames.txt
  while read -r message; do
    warn "$(explain "$message")"
  done < <(warnings_of compute-mfcc-feats "${parts[@]/%/.log}")

  key=$(awk -v count="${#audio_paths[@]}" '$2 > 0 { good[$1] }
    END { for (key = 0; key < count; key++) if (!(key in good)) { print key; exit } }' frames.txt)
  [[ -z $key ]] || fail "${audio_places[key]}: the audio is too short or not finite"
}

features_of_part() {
  local normalize=(cat)
  [[ ! -s model/cmvn.conf ]] || normalize=(apply-cmvn-sliding --config=model/cmvn.conf ark:- ark:-)
  compute-mfcc-feats --config=model/mfcc.conf "scp:$1" ark:- | "${normalize[@]}" |
    copy-feats --write-num-frames="ark,t:$1.frames" ark:- "ark,scp:$1.ark,$1.scp"
}

# Puts a program's message in the user's terms: their file for our key, their folder for model/.
explain() {
  local pattern='[Kk]ey "([0-9]+)": (.*)'
  if [[ $1 =~ $pattern ]]; then
    printf '%s: %s' "${audio_places[BASH_REMATCH[1]]}" "${BASH_REMATCH[2]}"
  elif [[ $1 == *" model/"* ]]; then
    printf '%s/%s' "${model_name-model}" "${1#*" model/"}"
  else
    printf %s "$1"
  fi
}

explain_failure() {
  fail "$(explain "$(cause_of_failure "$@")")"
}

# classify_features SCP writes decisions.txt: key, label and score, with tabs between them.
classify_features() {
  use_programs nnet-compute copy-feats matrix-sum-rows
  start_job classify.log sum_log_posteriors "$1"
  wait_for_jobs explain_failure
  awk -f "$scripts/lib/decide.awk" part=labels model/labels.txt part=rows rows.txt \
    part=sums sums.txt >decisions.txt ||
    fail "${model_name-model}/labels.txt: it needs one line for each output of final.raw"
}

sum_log_posteriors() {
  nnet-compute --config=model/compute.conf model/final.raw "scp:$1" ark:- |
    copy-feats --write-num-frames=ark,t:rows.txt ark:- ark:- | matrix-sum-rows ark:- ark,t:sums.txt
}
