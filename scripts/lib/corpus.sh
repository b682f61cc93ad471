# shellcheck shell=bash disable=SC2154
# The files of a training list: which are usable, and which are held out. All runs in the work
# folder, and leaves its results in files.
#
# A table faults/NAME.tsv has lines of a key, a tab and a cause. Causes are counted by their text up
# to the first ": ", without quotations and numbers. Those of faults/text.tsv have a higher limit.
#
# Source it after recognizer.sh or classifier.sh.

use_programs wav-probe

# Writes audio.tsv, with the key, seconds, sample rate and peak of each good file, and
# faults/audio.tsv.
validate_audio() {
  mkdir -p faults
  launch_parts probe list/wav.scp probe_part
  cat "$parts"/*.audio >audio.tsv
  cat "$parts"/*.faults >faults/audio.tsv
}

probe_part() {
  wav-probe --min-duration=0.005 "$1" "$1.audio" "$1.faults" # Half a frame shift makes a frame.
}

# leave_out_faults labels|transcripts writes usable.keys, and MODEL.left-out.txt with a warning. It
# stops the script if there are too many faults.
leave_out_faults() {
  run_python corpus leave-out "$1" "$destination.left-out.txt"
}

# hold_out speakers|labels PERCENT divides usable.keys into train.keys and valid.keys: by whole
# speakers, or within each label.
hold_out() {
  run_python corpus hold-out "$@"
}
