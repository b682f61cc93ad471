# Prints a list (see shards.sh) of the utterances in the scp file $FEATS, with their entries in the
# scp file $TARGETS.

function refuse(message) {
  print "scp: error: " message > "/dev/stderr"
  exit 1
}

# Sets `key` and `place` from the file's next line that is not blank; returns whether there is one.
function read_entry(file,    line) {
  while ((getline line < file) > 0) {
    if (++number == 1 && line ~ /^[\376\377]/) refuse(file ": save it as UTF-8, not UTF-16")
    gsub(/^(\357\273\277|[ \t])+|[ \t\r]+$/, "", line)
    if (line ~ /\r/) refuse(file ":" number ": lines must end with LF or CRLF, found a CR alone")
    if (line == "") continue
    if (!match(line, /[ \t]+/)) refuse(file ":" number ": expected a key and a file name")
    key = substr(line, 1, RSTART - 1)
    place = substr(line, RSTART + RLENGTH)
    gsub(/\t/, " ", place)
    return 1
  }
  close(file)
  number = 0
  return 0
}

BEGIN {
  while (read_entry(ENVIRON["TARGETS"])) {
    if (key in target) refuse(ENVIRON["TARGETS"] ":" number ": the key \"" key "\" occurs twice")
    target[key] = place
  }
  for (; read_entry(ENVIRON["FEATS"]); utterances++) {
    print "all\t0\t" key "\t" place "\t" (key in target ? target[key] : "")
  }
  if (!utterances) refuse(ENVIRON["FEATS"] ": it is empty")
}
