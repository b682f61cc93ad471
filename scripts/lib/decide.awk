# Prints the key, best label and score of each utterance, from the sum of its rows of
# log-posteriors. The score is the label's share of the rows' geometric mean; the sums themselves
# would claim certainty, since neighbouring frames are far from independent.

part == "labels" {
  sub(/\r$/, "")
  label[++labels] = $0
}

part == "rows" { rows[$1] = $2 }

# key [ sum sum ... ]
part == "sums" {
  if (NF - 3 != labels) exit 1
  best = 3
  for (i = 4; i < NF; i++) if ($i + 0 > $best + 0) best = i
  total = 0
  for (i = 3; i < NF; i++) total += exp(($i - $best) / rows[$1])
  printf "%s\t%s\t%.3f\n", $1, label[best - 2], 1 / total
}
