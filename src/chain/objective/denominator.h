// The denominator of LF-MMI: the sum over the paths of the graph that all sequences share.
#pragma once

#include <span>

#include "chain/objective/device-graph.h"
#include "chain/objective/numerator.h"
#include "fst/wfst.h"

namespace jebena {

class Denominator {
 public:
  // Throws unless `graph` is an acceptor of pdf + 1 without epsilons.
  Denominator(Backend& backend, const Wfst& graph, int pdfs);

  [[nodiscard]] int pdfs() const { return host_.emitting.size(); }

  // Whether it has, from any of its states, the pdfs of some path through a part. Supervision that
  // was normalised with this graph always does. It uses no device, so any thread may call it.
  [[nodiscard]] bool SharesAPath(const NumeratorGraph& numerator, int part) const;

  // See op::LeakyForwardBackward and PutSequences(). The first only uploads.
  op::LeakyForwardBackward Prepare(Scratch& scratch, std::span<const int> frame_starts,
                                   Buffer* rows, const CuSubMatrix& y, float leak,
                                   const CuSubMatrix& totals, const CuSubMatrix& posteriors) const;
  void Run(std::span<const int> frame_starts, Buffer* rows, const CuSubMatrix& y, float leak,
           const CuSubMatrix& totals, const CuSubMatrix& posteriors);

 private:
  Backend& backend_;
  GroupedGraph host_;
  DeviceGraph memory_;
  CuGraph graph_;
  CuMatrix initial_;
};

}  // namespace jebena
