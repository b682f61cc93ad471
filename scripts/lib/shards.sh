# shellcheck shell=bash disable=SC2154
# How train.sh shards the data among jobs. It shares that script's variables.
#
# A list has a line for each utterance, with tabs between: its piece (see shard.awk), frames, key,
# and the places of its features and its targets. A job reads one list, and nothing that is not in it.

job_variables+=(plan targets indexed_targets family left_context right_context classes)
indexed_targets=false
if [[ $targets == scp:* && -f ${targets#scp:} ]]; then indexed_targets=true; fi

# An archive can only be read from its start, so it is copied once, with an index.
index_targets() {
  "$copy_targets" "$targets" ark:- |
    (cd "$plan" && "$copy_targets" ark:- ark,scp:targets.ark,targets.scp)
}

# write_tables LIST FOLDER writes the scp files PIECE.feats and PIECE.targets.
write_tables() {
  local home=
  $indexed_targets || home=$plan/
  FOLDER=$2 HOME_OF_TARGETS=$home awk -F '\t' '
    $1 != piece {
      close(feats); close(targets)
      piece = $1; feats = ENVIRON["FOLDER"] "/" piece ".feats"; targets = feats
      sub(/feats$/, "targets", targets)
      printf "" >> targets
    }
    { print $3, $4 >> feats }
    $5 != "" && !seen[piece, $3]++ { print $3, ENVIRON["HOME_OF_TARGETS"] $5 >> targets }' <"$1"
}

# validate_part LIST writes LIST.usable: the utterances that make examples, with their frames.
validate_part() {
  local tables
  tables=$(mktemp -d "$1.XXXXXX")
  write_tables "$1" "$tables"
  # Status 1 only says that this part has none.
  keys_with_examples "$tables/all" >"$tables/keys" || (($? == 1))
  feat-to-len "scp:$tables/all.feats" ark,t:- >"$tables/frames"
  awk 'part == "keys" { usable[$1] }
    part == "frames" { frames[$1] = $2 }
    part == "list" && $3 in usable { $2 = frames[$3]; print }' \
    part=keys "$tables/keys" part=frames "$tables/frames" part=list FS='\t' OFS='\t' "$1" \
    >"$tables/usable"
  mv "$tables/usable" "$1.usable"
}

# validate_data NAME SCP lists the usable utterances in $scratch/NAME and reports the others. Bad
# data thus shows before the training, and not in the middle of it.
validate_data() {
  local index=${targets#scp:} warnings
  $indexed_targets || index=$plan/targets.scp
  run_job "$scratch/join.log" env TARGETS="$index" FEATS="$2" awk -f "$scripts/lib/join.awk" \
    >"$scratch/$1"
  launch_parts "validate.$1" "$scratch/$1" validate_part
  cat "$parts"/*.usable >"$scratch/$1"
  [[ -s $scratch/$1 ]] || fail "$(cause_of_failure "$log/validate.$1.1.log" 1)"
  mapfile -t warnings < <(warnings_of 'nnet-[a-z2-]*get-egs' "$log/validate.$1".*.log)
  ((${#warnings[@]} == 0)) || warn "${warnings[0]}"
  ((${#warnings[@]} <= 1)) || warn "and $((${#warnings[@]} - 1)) more; see $log/validate.$1.*.log"
}

# size_of LIST... prints their utterances and frames.
size_of() {
  awk '{ sum += $2 } END { printf "%d %.0f\n", NR, sum }' "$@"
}

# make_shards LIST NAME EPOCHS SHARDS [WANTED] splits a validated list into NAME.1, NAME.2 and so on.
make_shards() {
  local shortest factor=$frame_subsampling_factor
  shortest=$(tr , '\n' <<<"$num_frames" | sort -n | sed -n 1p)
  run_job "$scratch/shard.log" env PREFIX="$plan/$2" awk -f "$scripts/lib/shard.awk" \
    -v epochs="$3" -v shards="$4" -v wanted="${5:-$4}" -v seed="$srand" \
    -v shortest_chunk=$(((shortest + factor - 1) / factor * factor)) "$scratch/$1"
}

# sample LIST NAME FRAMES makes the list NAME.1, of up to about that many frames.
sample() {
  local size samples
  size=$(size_of "$scratch/$1")
  samples=$((1 + ${size#* } / $3))
  make_shards "$1" "$2" 1 $((samples < ${size% *} ? samples : ${size% *})) 1
}

# minibatches SHARD SEED writes all of a shard's examples, shuffled and merged.
minibatches() {
  local tables piece seed=$2
  tables=$(mktemp -d "$scratch/tables.XXXXXX")
  write_tables "$plan/$1" "$tables"
  for piece in "$tables"/*.feats; do
    examples_of "${piece%.feats}" $((seed++))
  done | "$family-shuffle-egs" --buffer-size=5000 --srand="$2" ark:- ark:- |
    "$family-merge-egs" --mixed-lengths=true --minibatch-size="1:$minibatch_size" ark:- ark:-
  rm -r "$tables"
}

# on_sample NAME PROGRAM... runs a program that reads the sample's minibatches.
on_sample() {
  minibatches "$1.1" "$srand" | "${@:2}"
}
