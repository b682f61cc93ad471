#include "train/minibatch-table.h"

namespace jebena {

MinibatchTable::MinibatchTable(std::string specifier)
    : MinibatchTable(std::move(specifier),
                     std::function([](const Network& network, TableEntry<Example> entry) {
                       return MakeMinibatch(network, std::move(entry.value));
                     })) {}

void MinibatchTable::ForEach(const Network& network, const Work& work) const {
  ReadSpecifier source = ReadSpecifier::Parse(specifier_);
  source.background = false;  // Our own thread does that, and more.
  for_each_(source, network, [&](Minibatch& minibatch) {
    const std::string origin = minibatch.origin;  // `work` may take the minibatch.
    try {
      work(minibatch);
    } catch (const EarlierMinibatchError&) {
      throw;
    } catch (Error& error) {
      error.AddContext(origin);
      throw;
    }
  });
}

}  // namespace jebena
