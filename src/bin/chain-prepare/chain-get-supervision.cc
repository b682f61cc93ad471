#include "chain/prepare/make-supervision.h"
#include "chain/prepare/pdf-graph.h"
#include "cli/program.h"
#include "hmm/phone-lengths.h"
#include "io/tally.h"

using namespace jebena;

namespace {

// `make` turns an entry of the input into its supervision.
template <class Phones, class Function>
void WriteSupervisions(std::string_view input, std::string_view output, Function make) {
  TableReader<Phones> reader(input);
  TableWriter<Supervision> writer(output);
  int64_t tried = 0;
  int64_t done = 0;
  ForEachEntry(reader, [&](const std::string& key, const Phones& phones) {
    ++tried;
    writer.Write(key, make(phones));
    ++done;
  });
  if (2 * done <= tried) {
    throw NothingDoneError("{}: only {} of {} utterances could be used", reader.name(), done,
                           tried);
  }
  writer.Commit();
}

}  // namespace

constexpr std::string_view kNotes = R"(
It fails unless most utterances can be used. As in Kaldi, --weight has no effect; use
nnet-chain-copy-egs --weights.
)";

int main(int argc, char** argv) {
  Program program(
      "Make the supervision of each utterance from its phones and their times.\n"
      "The input comes from ali-to-phones --write-lengths=true, or is a lattice of phones.",
      "chain-get-supervision --frame-subsampling-factor=3 tree trans.mdl ark:phone-lengths.ark "
      "ark:supervision.ark",
      kNotes);
  SupervisionOptions options;
  options.Bind(program.options());
  const auto& lattices = program.Option(
      "lattice-input", false, "Read lattices from lattice-align-phones --replace-output-symbols");
  program.options().Ignore("weight");  // As Kaldi's program does.
  const auto& tree_in = program.Argument("tree");
  const auto& model_in = program.Argument("model");
  const auto& input = program.Argument("phones-rspecifier");
  const auto& output = program.Argument("supervision-wspecifier");

  return program.Run(argc, argv, [&] {
    options.Validate();
    const auto tree = ReadObject<Tree>(tree_in);
    const TransitionModel model = ReadModelOf(tree, model_in);
    const auto make = [&](const ProtoSupervision& phones) {
      return MakeSupervision(phones, tree, model, options);
    };
    if (lattices) {
      WriteSupervisions<Lattice>(input, output, [&](const Lattice& lattice) {
        return make(ProtoSupervision::FromLattice(lattice, options.lm_scale));
      });
    } else {
      WriteSupervisions<PhoneLengths>(input, output, [&](const PhoneLengths& lengths) {
        return make(ProtoSupervision::FromAlignment(lengths));
      });
    }
  });
}
