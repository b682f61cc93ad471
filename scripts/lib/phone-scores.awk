# Joins one utterance's phone times with their names, words and scores. Silence is left out.

part == "names" { name[$2] = $1 }

part == "words" {
  words++
  word_start[words] = $3
  word_end[words] = $3 + $4
  word[words] = $5
}

# A key, then "[ phone score ]" for each phone.
part == "scores" { for (i = 4; i <= NF; i += 4) score[i / 4] = $i }

part == "phones" {
  middle = $3 + $4 / 2
  while (current < words && word_start[current + 1] < middle) current++
  if (current && middle < word_end[current]) {
    printf "%s\t%s\t%s\t%s\t%.2f\n", $3, $4, word[current], name[$5], score[FNR]
  }
}
