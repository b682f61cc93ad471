#include "lang/arpa.h"

#include "base/limits.h"
#include "base/text.h"
#include "cli/program.h"
#include "lang/const-arpa.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Store a language model as a G.carpa, for rescoring.\n"
      "The words of the ARPA file must be their numbers in words.txt.",
      "arpa-to-const-arpa --bos-symbol=4 --eos-symbol=5 numbers.arpa G.carpa");
  SpecialWords special;
  program.options().Bind("bos-symbol", special.start, "The number of <s>; required");
  program.options().Bind("eos-symbol", special.end, "That of </s>; required");
  program.options().Bind("unk-symbol", special.unknown, "That of the word that stands for others");
  program.options().Ignore("max-arpa-warnings");
  const auto& input_name = program.Argument("arpa-in");
  const auto& output = program.Argument("const-arpa-out");

  return program.Run(argc, argv, [&] {
    Require(special.start > 0 && special.end > 0 && special.start != special.end,
            "--bos-symbol and --eos-symbol must be two positive numbers");
    Input input(input_name);
    const NgramModel model = ReadArpa(input);
    std::vector<int> labels;
    for (const auto& [id, word] : model.words().symbols()) {
      const bool is_listed = id > NgramModel::kEndWord || model.Find(NgramModel::kEmpty, id);
      labels.push_back(TryParse<int>(word).value_or(kEpsilon));
      Require(!is_listed || (labels.back() > 0 && labels.back() < kMaxDim &&
                             std::to_string(labels.back()) == word),
              "{}: expected numbers from 1 to {} as words, found {}", input.name(), kMaxDim - 1,
              Quote(word));
    }
    WithContext(input.name(), [&] { WriteConstArpa(output, model, labels, special); });
  });
}
