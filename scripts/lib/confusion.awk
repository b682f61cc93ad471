# From lines of a true label, a tab and the chosen label, sorted, prints the accuracy and a table
# with a row for each true label and a column for each chosen one.

# In characters of UTF-8, whose continuation bytes take no room.
function width(text) {
  gsub(/[\200-\277]/, "", text)
  return length(text)
}

function padding(text, room) {
  return sprintf("%" (room + 2 - width(text)) "s", "")
}

function add_label(text) {
  if (text in known) return
  known[text]
  label[++labels] = text
  if (width(text) > widest) widest = width(text)
}

# The row of `truth`, or the heading if that is empty.
function print_row(truth,    line, i, cell, room) {
  line = truth padding(truth, widest)
  for (i = 1; i <= labels; i++) {
    cell = truth == "" ? label[i] : (truth, label[i]) in count ? count[truth, label[i]] : "."
    room = width(label[i]) > length(NR "") ? width(label[i]) : length(NR "")
    line = line padding(cell, room) cell
  }
  print line
}

BEGIN { FS = "\t" }

{
  add_label($1 "")
  chosen[NR] = $2 ""
  count[$1, $2]++
  right += $1 "" == $2 ""
}

END {
  true_labels = labels
  for (i = 1; i <= NR; i++) add_label(chosen[i])
  printf "Accuracy: %.1f%% (%d of %d)\n\n", 100 * right / NR, right, NR
  print "Rows are the true labels, columns the chosen ones."
  print_row("")
  for (i = 1; i <= true_labels; i++) print_row(label[i])
}
