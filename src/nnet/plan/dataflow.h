// A network reduced to what planning needs: vertices that each own one matrix, and reads between
// them. Offsets and dim-range nodes have become properties of reads, so they cost nothing; only a
// descriptor that does arithmetic is a vertex of its own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "nnet/graph/network.h"
#include "nnet/plan/slot-map.h"

namespace jebena {

// `cols` columns of `source`, from `source_col` on, go to the reader's from `reader_col` on.
struct Read {
  int source = 0;
  int source_col = 0;
  int reader_col = 0;
  int cols = 0;
  SlotMap map;
  float scale = 1;
  int time_offset = 0;          // The component's own share of `map`.
  bool is_conditional = false;  // Under IfDefined, Failover or Switch: not every row uses it.
};

// Says which reads a row uses, and when it can be computed.
struct Formula {
  enum class Kind {
    kRead,
    kAll,       // Append and Sum.
    kFirstOf,   // Failover, and Switch, whose arms each exist at their own times.
    kOptional,  // IfDefined.
  };
  Kind kind = Kind::kAll;
  int read = 0;
  std::vector<Formula> operands;
};

struct Vertex {
  enum class Kind {
    kInput,
    kConstant,   // One slot, (0, 0), that holds `value`.
    kSum,        // The sum of its reads. Output nodes are of this kind.
    kComponent,  // Its reads lie side by side. Only a LinearMap has more than one.
  };

  Kind kind = Kind::kSum;
  std::string name;
  int dim = 0;
  std::vector<Read> reads;
  Formula formula;
  float value = 0;
  int component_number = 0;
  const Component* component = nullptr;
};

// Each vertex comes after those that it reads. It points into the network that it was made from.
class Dataflow {
 public:
  explicit Dataflow(const Network& network);

  [[nodiscard]] int size() const { return static_cast<int>(vertices_.size()); }
  const Vertex& operator[](int vertex) const { return vertices_[vertex]; }

  // These throw if there is no such node.
  [[nodiscard]] int Input(std::string_view name) const;
  [[nodiscard]] int Output(std::string_view name) const;

  [[nodiscard]] bool IsOutput(int vertex) const;

  // Whether an output depends on the frames around it alone, and not on where its chunk begins or
  // on how much context is supplied.
  [[nodiscard]] bool IsTimeInvariant() const;

 private:
  [[nodiscard]] int Find(const std::vector<int>& among, std::string_view kind,
                         std::string_view name) const;

  std::vector<Vertex> vertices_;
  std::vector<int> inputs_;
  std::vector<int> outputs_;
};

}  // namespace jebena
