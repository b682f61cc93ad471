# Reads each file's speaker, in the order of the keys 0, 1 and so on, and prints the keys to hold
# out: those of about `percent` of the speakers, at least one and evenly spread. If there is only
# one speaker, files take the place of speakers.

{
  if (!($0 in number)) number[$0] = ++speakers
  speaker[NR] = number[$0]
}

END {
  groups = speakers > 1 ? speakers : NR
  if (percent == 0 || groups < 2) exit
  held = int(groups * percent / 100 + 0.5)
  if (held < 1) held = 1
  for (i = 1; i <= NR; i++) {
    if ((speakers > 1 ? speaker[i] : i) * held % groups < held) print i - 1
  }
}
