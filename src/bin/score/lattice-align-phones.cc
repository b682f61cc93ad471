#include "base/log.h"
#include "base/text.h"
#include "cli/program.h"
#include "decode/phone-lattice.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Split the arcs of lattices at phone boundaries.",
                  "lattice-align-phones --replace-output-symbols=true 1.mdl ark:lat.ark ark,t:-");
  PhoneLatticeOptions options;
  program.options().Bind("replace-output-symbols", options.labels_are_phones,
                         "Label each arc with its phone, and drop the words");
  program.options().Bind("remove-epsilon", options.remove_epsilons,
                         "Join a phone that has no label to the next arc");
  const auto& reorder =
      program.Option("reorder", true, "Self-loops follow the forward transition of their state");
  const auto& keep_broken = program.Option(
      "output-error-lats", true, "Write a lattice even if a phone ends before its last state");
  const auto& model_name = program.Argument("model");
  const auto& input = program.Argument("lattices-rspecifier");
  const auto& output = program.Argument("lattices-wspecifier");

  return program.Run(argc, argv, [&] {
    options.order = reorder ? LoopOrder::kAfterForward : LoopOrder::kBeforeForward;
    const auto model = ReadObject<TransitionModel>(model_name);
    TransformTable<Lattice>(input, output, [&](const std::string& key, const Lattice& lattice) {
      PhoneLattice aligned = AlignPhones(lattice, model, options);
      if (aligned.lattice.empty()) throw ItemError("the lattice has no path");
      if (aligned.has_broken_phone) {
        if (!keep_broken) throw ItemError("a phone ends before its last state");
        Warn("In the lattice of {}, a phone ends before its last state", Quote(key));
      }
      return std::move(aligned.lattice);
    });
  });
}
