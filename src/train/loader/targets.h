// The supervision of one kind of objective: how the index stores it, and how a minibatch gets it.
// Any Inputs serve, so a new objective is only a Targets with its TargetIndexer.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "nnet/plan/context.h"
#include "train/loader/inputs.h"
#include "train/minibatch.h"

namespace jebena {

// Turns the entries of the user's table into what Targets reads.
class TargetIndexer {
 public:
  virtual ~TargetIndexer() = default;

  // Writes the targets of an utterance of so many frames, and returns the fewest frames that they
  // fit into. If it throws an ItemError, it has written nothing.
  virtual int Store(const std::string& key, int frames, const std::function<Writer&()>& begin) = 0;

  // Throws if a command behind the table failed.
  virtual void Close() = 0;
};

// An example that lacks only its targets.
struct LoadedDraw {
  // Appends the io `input`, and `ivector` if there is one. With a shift, the outputs fall that many
  // frames earlier.
  void AppendInput(std::vector<ExampleIo>& ios, const Context& context, int shift = 0) const;

  const Draw& draw;
  IndexEntry entry;
  LoadedInput input;
};

class Targets {
 public:
  virtual ~Targets() = default;

  // Several threads may call it.
  [[nodiscard]] virtual Minibatch MakeMinibatch(std::span<const LoadedDraw> loaded) = 0;
};

// The table has posteriors: one for a whole clip or, of features, one for each output frame.
std::unique_ptr<TargetIndexer> MakeLabelIndexer(const Network& network, const InputOptions& options,
                                                const std::string& table);
// The network must outlive the result.
std::unique_ptr<Targets> MakeLabelTargets(const Network& network, const InputOptions& options);

// Each scrambled input joins the minibatch as one more sequence, whose output is to stay the
// teacher's. The network must outlive the result.
std::unique_ptr<Targets> WithDistillation(std::unique_ptr<Targets> targets, const Network& network,
                                          const InputOptions& options);

}  // namespace jebena
