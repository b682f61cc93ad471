# Reads lines of a weight, in rising order, and its "%WER 7.50 [ 58 / 773, ..." or the same of the
# CER. Prints the best weight. Few words make the rates noisy, so each is judged together with its
# neighbours. Of equals, the weight nearest to 1 wins.

{
  weight[NR] = $1
  errors[NR] = $5
}

END {
  errors[0] = errors[1]
  errors[NR + 1] = errors[NR]
  for (i = 1; i <= NR; i++) {
    cost = errors[i - 1] + 2 * errors[i] + errors[i + 1] + log(weight[i]) ^ 2 / 100
    if (i > 1 && cost >= least) continue
    best = i
    least = cost
  }
  print weight[best]
}
