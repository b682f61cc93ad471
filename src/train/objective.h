// What training maximises at output nodes. Derivatives are sums over the minibatch, never means.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <string_view>

#include "nnet/computer/computer.h"
#include "train/state-archive.h"

namespace jebena {

struct Score {
  Score& operator+=(const Score& other) {
    total += other.total;
    weight += other.weight;
    penalty += other.penalty;
    return *this;
  }
  [[nodiscard]] double Mean() const { return total / weight; }
  [[nodiscard]] double MeanWithPenalty() const { return (total + penalty) / weight; }

  void Sync(StateArchive& archive) {
    for (double* sum : {&total, &weight, &penalty}) archive.Sync(*sum);
  }

  // For logs: the mean, or `A + B = C` if there is a penalty.
  [[nodiscard]] std::string Describe() const {
    if (penalty == 0) return fmt::format("{:g}", Mean());
    return fmt::format("{:g} + {:g} = {:g}", Mean(), penalty / weight, MeanWithPenalty());
  }

  double total = 0;
  double weight = 0;
  double penalty = 0;  // On the size of the outputs; not positive.
};

using ScoresByOutput = std::map<std::string, Score>;

struct Evaluation {
  std::map<int, Score> scores;  // By the number of the output in the request.
  std::string warning;
};

// It holds the supervision of one minibatch, for one or more of a computer's outputs.
class Objective {
 public:
  virtual ~Objective() = default;

  // What logs call its score.
  [[nodiscard]] virtual std::string_view Name() const = 0;

  // Masked rows have none.
  [[nodiscard]] virtual bool HasWeight(const Computer& computer) const = 0;

  // Also writes the outputs' derivatives, if they have any.
  virtual Future<Evaluation> Evaluate(const Computer& computer, uint64_t seed) const = 0;
};

}  // namespace jebena
