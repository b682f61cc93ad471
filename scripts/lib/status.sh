# shellcheck shell=bash disable=SC2154
# The terminal's last line, which shows that a long step is alive. A log gets none of it.

# Kept apart from standard error, for a script whose messages pass through the one that calls it.
if [[ -t 2 && ${TERM-} != dumb ]]; then
  exec {JEBENA_TERMINAL}>&2
  export JEBENA_TERMINAL
fi

# show_status JOB NAME COUNT returns when the job has ended, or at once if there is no terminal.
# Programs that read one of the COUNT parts in $scratch/NAME note their percentage beside it.
show_status() {
  [[ -n ${JEBENA_TERMINAL-} && -t $JEBENA_TERMINAL ]] || return 0
  local began=$SECONDS shown=1 percent
  while kill -0 "$1" 2>/dev/null; do
    sleep 0.05
    ((SECONDS - began > shown)) || continue
    shown=$((SECONDS - began))
    percent=$(tail --quiet --lines=1 -- "$scratch/$2"/*.progress 2>/dev/null |
      awk -v parts="$3" '{ sum += $1 } END { if (NR) printf " %d%%", sum / parts }') || true
    # The cursor goes back, so that a message overwrites this.
    printf '\e[K%s%s %d:%02d\r' "$2" "$percent" $((shown / 60)) $((shown % 60))
  done >&"$JEBENA_TERMINAL"
  ((shown == 1)) || printf '\e[K' >&"$JEBENA_TERMINAL"
}
