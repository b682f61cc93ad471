// A table of examples, of whichever kind, as the minibatches that they make for a network.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <utility>

#include "base/read-ahead.h"
#include "base/text.h"
#include "io/table-reader.h"
#include "train/minibatch.h"

namespace jebena {

// A fault that shows only while a later minibatch is at work. It names its own origin.
class EarlierMinibatchError : public Error {
  using Error::Error;
};

class MinibatchTable {
 public:
  using Work = std::function<void(Minibatch&)>;

  // Of plain examples.
  explicit MinibatchTable(std::string specifier);

  template <class T>
  MinibatchTable(std::string specifier,
                 std::function<Minibatch(const Network&, TableEntry<T>)> make)
      : specifier_(std::move(specifier)),
        for_each_([make = std::move(make)](const ReadSpecifier& source, const Network& network,
                                           const Work& work) {
          TableReader<T> examples(source);
          const auto read = [&]() -> std::optional<Minibatch> {
            std::optional<TableEntry<T>> entry = examples.Next();
            if (!entry) return std::nullopt;
            std::string origin = fmt::format("{}: example {}", examples.name(), Quote(entry->key));
            Minibatch minibatch =
                WithContext(origin, [&] { return make(network, std::move(*entry)); });
            minibatch.origin = std::move(origin);
            return minibatch;
          };
          ReadAhead<Minibatch> minibatches(read, [&] { examples.Interrupt(); });
          while (std::optional<Minibatch> minibatch = minibatches.Next()) work(*minibatch);
        }) {}

  [[nodiscard]] const std::string& specifier() const { return specifier_; }

  // Calls `work` for each example, and puts its origin in front of any other error. The next one is
  // read and decoded meanwhile.
  void ForEach(const Network& network, const Work& work) const;

 private:
  std::string specifier_;
  std::function<void(const ReadSpecifier&, const Network&, const Work&)> for_each_;
};

}  // namespace jebena
