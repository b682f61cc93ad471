# Prints a line for each of `iterations`: its jobs, which go from `initial_jobs` to `final_jobs`; the
# learning rate, which falls geometrically from `initial_rate` to `final_rate`; and the dropout
# proportion, if DROPOUT in the environment has a schedule. Both follow the fraction of the data
# that is done. For a bad schedule it prints the cause and exits with 1.

function refuse(cause) {
  print cause
  exit 1
}

function fraction(text) {
  if (text !~ /^([0-9]+\.?[0-9]*|\.[0-9]+)$/ || text + 0 > 1) {
    refuse("expected a number from 0 to 1, found \"" text "\"")
  }
  return text + 0
}

# Items are value@position. The first and last sit at 0 and 1, and a bare one between them at 0.5.
function read_points(schedule,    count, items, parts, i, is_end) {
  count = split(schedule, items, ",")
  for (i = 1; i <= count; i++) {
    is_end = i == 1 || i == count
    if (split(items[i], parts, "@") > (is_end ? 1 : 2)) {
      refuse("\"" items[i] "\": only the items between the first and the last take one @position")
    }
    value[i] = fraction(parts[1])
    position[i] = is_end ? i > 1 : 2 in parts ? fraction(parts[2]) : 0.5
    if (i > 1 && position[i] < position[i - 1]) refuse("the positions must rise")
  }
  return count
}

function dropout(progress,    i, weight) {
  for (i = 2; i <= points; i++) {
    if (progress >= position[i]) continue
    weight = (progress - position[i - 1]) / (position[i] - position[i - 1])
    return value[i - 1] + weight * (value[i] - value[i - 1])
  }
  return value[points]
}

function jobs(iteration,    weight) {
  weight = iteration <= 2 ? 0 : (iteration - 2) / (iterations - 2)
  return int(initial_jobs + weight * (final_jobs - initial_jobs) + 0.5)
}

BEGIN {
  points = read_points(ENVIRON["DROPOUT"])
  for (iteration = 1; iteration < iterations; iteration++) total += jobs(iteration)
  for (iteration = 1; iteration <= iterations; iteration++) {
    progress = total ? done / total : 0
    done += jobs(iteration)
    rate = initial_rate * (final_rate / initial_rate) ^ progress
    # The first has one job: copies that part at a random start do not average well.
    print (iteration == 1 ? 1 : jobs(iteration)), rate, dropout(progress)
  }
}
