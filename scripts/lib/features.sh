# shellcheck shell=bash
# From the user's audio files to features, by the settings in $work/model.

source "$(dirname "${BASH_SOURCE[0]}")/model-folder.sh"

# write_feature_settings KIND SAMPLE-RATE SUBTRACT-MEAN OPTION..., where KIND is mfcc or fbank.
write_feature_settings() {
  # Without dither, digital silence gives features so extreme that they outvote the speech.
  printf -- '--%s\n' sample-frequency="$2" allow-{up,down}sample=true mix-channels=true dither=1 \
    snip-edges=false use-energy=false high-freq=-300 "${@:4}" >"$work/model/$1.conf"
  if $3; then printf -- '--%s\n' center=true cmn-window=300; fi >"$work/model/cmvn.conf"
}

# select_keys KEYS TABLE prints the table's lines with those keys.
select_keys() {
  awk 'part == "keys" { chosen[$1] } part == "table" && $1 in chosen' part=keys "$1" part=table "$2"
}

# extract_features KIND writes feats.scp, and the lengths in frames.txt: of the files in usable.keys
# if corpus.sh has made that, and else of all.
extract_features() {
  local key audio=list/wav.scp
  if [[ -f usable.keys ]]; then
    audio=usable.scp
    select_keys usable.keys list/wav.scp >"$audio"
  fi
  features_at_speed "$1" 1 "$audio" feats
  cat feats/*.frames >frames.txt
  pass_on_warnings "compute-$1-feats" "$log"/feats.*.log
  key=$(awk 'part == "frames" && $2 > 0 { good[$1] } part == "audio" && !($1 in good) { print $1; exit }' \
    part=frames frames.txt part=audio "$audio")
  [[ -z $key ]] || fail "$(explain_messages <<<"key \"$key\": the audio is too short or not finite")"
}

# features_at_speed KIND SPEED WAV-SCP NAME writes NAME.scp.
features_at_speed() {
  use_programs "compute-$1-feats" apply-cmvn-sliding copy-feats
  launch_parts "$4" "$3" features_of_part "$1" "$2"
  gather_archives "$4"
}

features_of_part() {
  local cmvn=(cat)
  [[ ! -s model/cmvn.conf ]] || cmvn=(apply-cmvn-sliding --config=model/cmvn.conf ark:- ark:-)
  "compute-$1-feats" --config="model/$1.conf" --mix-channels=true --speed="$2" "scp:$3" ark:- |
    "${cmvn[@]}" | copy-feats --write-num-frames="ark,t:$3.frames" ark:- "ark,scp:$3.ark,$3.scp"
}

# gather_archives NAME makes the folder NAME of the last jobs' parts, and NAME.scp of their indexes.
gather_archives() {
  rm -rf "$1"
  mv "$parts" "$1"
  sed "s| $parts/| $1/|" "$1"/*.scp >"$1.scp"
}
