# Shuffles utterances anew for each of `epochs` and splits them into `shards` of about equal length,
# none empty. It reads a list (see shards.sh), and writes the first `wanted` shards as the lists
# $PREFIX.SHARE. An utterance's piece is chunks.EPOCH, or whole.EPOCH if it has fewer than
# `shortest_chunk` frames.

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

{
  frames[NR] = $2 + 0
  total += $2 * epochs
  entry[NR] = substr($0, length($1) + 1)
  order[NR] = NR
}

END {
  state = seed + 1
  shard = 1
  remaining = NR * epochs
  for (epoch = 1; epoch <= epochs; epoch++) {
    shuffle()
    for (i = 1; i <= NR; i++) {
      utterance = order[i]
      file = ENVIRON["PREFIX"] "." shard
      print (frames[utterance] < shortest_chunk ? "whole." : "chunks.") epoch entry[utterance] > file
      assigned += frames[utterance]
      remaining--
      is_full = assigned >= total * shard / shards
      if (shard == shards || (!is_full && remaining > shards - shard)) continue
      if (close(file) != 0) exit 1
      if (++shard > wanted) exit
    }
  }
  if (close(file) != 0) exit 1
}
