# shellcheck shell=bash
# From the user's audio files to features, by the settings in $work/model.

source "$(dirname "${BASH_SOURCE[0]}")/model-folder.sh"

# write_feature_settings KIND SAMPLE-RATE SUBTRACT-MEAN OPTION..., where KIND is mfcc or fbank.
write_feature_settings() {
  # Without dither, digital silence gives features so extreme that they outvote the speech.
  printf -- '--%s\n' sample-frequency="$2" allow-{up,down}sample=true channel=0 dither=1 \
    snip-edges=false use-energy=false high-freq=-300 "${@:4}" >"$work/model/$1.conf"
  if $3; then printf -- '--%s\n' center=true cmn-window=300; fi >"$work/model/cmvn.conf"
}

# extract_features KIND moves into the work folder and writes the audio's features: feats.scp, and
# their lengths in frames.txt. The key of a file is its index in `audio_paths`.
extract_features() {
  local key path message
  feature_kind=$1
  use_programs "compute-$1-feats" apply-cmvn-sliding copy-feats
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

  features_at_speed 1 wav.scp feats
  cat feats.part.*.frames >frames.txt
  while read -r message; do
    warn "$(explain "$message")"
  done < <(warnings_of "compute-$1-feats" feats.part.*.log)

  key=$(awk -v count="${#audio_paths[@]}" '$2 > 0 { good[$1] }
    END { for (key = 0; key < count; key++) if (!(key in good)) { print key; exit } }' frames.txt)
  [[ -z $key ]] || fail "${audio_places[key]}: the audio is too short or not finite"
}

# features_at_speed SPEED WAV-SCP NAME writes NAME.scp, on all cores.
features_at_speed() {
  local part parts
  split --number="l/$(nproc)" --elide-empty-files "$2" "$3.part."
  parts=("$3".part.*)
  for part in "${parts[@]}"; do start_job "$part.log" features_of_part "$part" "$1"; done
  wait_for_jobs explain_failure
  cat "${parts[@]/%/.scp}" >"$3.scp"
}

features_of_part() {
  local normalize=(cat)
  [[ ! -s model/cmvn.conf ]] || normalize=(apply-cmvn-sliding --config=model/cmvn.conf ark:- ark:-)
  "compute-$feature_kind-feats" --config="model/$feature_kind.conf" --speed="$2" "scp:$1" ark:- |
    "${normalize[@]}" |
    copy-feats --write-num-frames="ark,t:$1.frames" ark:- "ark,scp:$1.ark,$1.scp"
}
