# Shuffles utterances anew for each of `epochs` and deals them into `shares` of about equal length,
# none empty. An input line is a number of frames and then a line of an scp file. The scp lines go
# to $PREFIX.SHARE.EPOCH.chunks, or to .whole if they have fewer than `shortest_chunk` frames.

# Park and Miller's generator, because rand() differs from one awk to the next.
function random_below(limit) {
  state = state * 48271 % 2147483647
  return int(state / 2147483647 * limit)
}

function shuffle(    i, j, held) {
  for (i = NR; i > 1; i--) {
    j = 1 + random_below(i)
    held = order[i]
    order[i] = order[j]
    order[j] = held
  }
}

function begin_piece(share, epoch) {
  close(piece ".chunks")
  close(piece ".whole")
  piece = ENVIRON["PREFIX"] "." share "." epoch
}

{
  frames[NR] = $1 + 0
  total += $1 * epochs
  entry[NR] = substr($0, length($1) + 2)
  order[NR] = NR
}

END {
  state = seed + 1
  share = 1
  remaining = NR * epochs
  for (epoch = 1; epoch <= epochs; epoch++) {
    shuffle()
    begin_piece(share, epoch)
    for (i = 1; i <= NR; i++) {
      utterance = order[i]
      file = piece (frames[utterance] < shortest_chunk ? ".whole" : ".chunks")
      print entry[utterance] > file
      dealt += frames[utterance]
      remaining--
      is_full = dealt >= total * share / shares
      if (is_full || remaining <= shares - share) begin_piece(++share, epoch)
    }
  }
}
