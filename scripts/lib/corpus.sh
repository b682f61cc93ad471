# shellcheck shell=bash disable=SC2154
# The files of a training list: which are usable, and which are held out. All runs in the work
# folder, after enter_with_audio, and leaves its results in files.
#
# A table faults/NAME.tsv has lines of a key, a tab and a cause. Causes are counted by their text up
# to the first ": ", without quotations and numbers. Those of faults/text.tsv have a higher limit.
#
# Source it after recognizer.sh or classifier.sh.

# shellcheck disable=SC2034
tolerate_missing_audio=true
use_programs wav-probe

# Writes audio.tsv, with the key, seconds and sample rate of each good file, and faults/audio.tsv.
survey_audio() {
  local key
  mkdir -p faults
  for key in "${!missing_audio[@]}"; do
    printf '%s\t%s\n' "$key" "${missing_audio[key]}"
  done >faults/audio.tsv
  awk 'part == "faults" { missing[$1] } part == "audio" && !($1 in missing)' \
    part=faults faults/audio.tsv part=audio wav.scp >present.scp
  launch_parts probe present.scp probe_part
  cat "$parts"/*.audio >audio.tsv
  cat "$parts"/*.faults >>faults/audio.tsv
}

probe_part() {
  wav-probe --min-duration=0.005 "$1" "$1.audio" "$1.faults" # Half a frame shift makes a frame.
}

# Prints the sample rate to train at.
common_sample_rate() {
  prepare_corpus sample-rate
}

# leave_out_faults [--min-labels=N] writes usable.keys, and MODEL.left-out.txt with a warning. It
# stops the script if there are too many faults.
leave_out_faults() {
  local summary
  summary=$(prepare_corpus leave-out "$@" "$destination.left-out.txt") || exit
  [[ -z $summary ]] || warn "$summary"
}

# hold_out_speakers PERCENT divides usable.keys into train.keys and valid.keys.
hold_out_speakers() {
  prepare_corpus hold-out speakers "$1"
}

# hold_out_labels PERCENT does the same within each label.
hold_out_labels() {
  prepare_corpus hold-out labels "$1"
}

prepare_corpus() {
  local key
  for key in "${!audio_paths[@]}"; do
    printf '%s\0' "${audio_places[key]}" "${audio_paths[key]}" "${audio_labels[key]}" \
      "${audio_speakers[key]-}"
  done | run_python prepare-corpus "$@" || exit
}
