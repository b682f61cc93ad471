// The likely word sequences of an utterance, each with its alignment and costs. In memory a lattice
// always has Kaldi's compact form: an arc holds a word and any number of transition ids.
#pragma once

#include <optional>
#include <vector>

#include "fst/wfst.h"
#include "io/codec.h"

namespace jebena {

struct Lattice {
  struct Weight {
    [[nodiscard]] float cost() const { return graph + acoustic; }

    // The semiring's product with `next`.
    void Extend(const Weight& next);

    bool operator==(const Weight&) const = default;

    float graph = 0;
    float acoustic = 0;    // Unscaled, in files.
    std::vector<int> ids;  // One transition id per frame.
  };

  struct Arc {
    int word = kEpsilon;  // Or a phone, after lattice-align-phones.
    Weight weight;
    int to = 0;

    bool operator==(const Arc&) const = default;
  };

  struct State {
    [[nodiscard]] bool is_final() const { return final_weight.has_value(); }
    bool operator==(const State&) const = default;

    std::vector<Arc> arcs;
    std::optional<Weight> final_weight;
  };

  [[nodiscard]] bool empty() const { return start == Wfst::kNoState; }

  int AddState() {
    states.emplace_back();
    return Size(states) - 1;
  }

  bool operator==(const Lattice&) const = default;

  int start = Wfst::kNoState;
  std::vector<State> states;
};

// The states that the start leads to, each before the ends of its arcs. Throws if there is a cycle.
std::vector<int> TopologicalOrder(const Lattice& lattice);

// Those states, numbered in that order.
Lattice TopologicallySorted(Lattice lattice);

// The compact form of the same paths, connected and sorted. A chain of arcs that has no branch, and
// no word after its first arc, becomes one arc.
Lattice Compacted(const Lattice& lattice);

// Reads both of Kaldi's forms, in floats or doubles, and writes the compact one.
template <>
struct Codec<Lattice> {
  static constexpr bool kUnmarked = true;
  static Lattice Read(Reader& reader);
  static void Write(Writer& writer, const Lattice& lattice);
};

// For writing either form. The expanded (state-level) one has an arc per transition id.
struct LatticeInForm {
  enum class Form { kCompact, kExpanded };

  static constexpr Form CompactIf(bool compact) {
    return compact ? Form::kCompact : Form::kExpanded;
  }

  const Lattice& lattice;
  Form form;
};

template <>
struct Codec<LatticeInForm> {
  static constexpr bool kUnmarked = true;
  static void Write(Writer& writer, const LatticeInForm& value);
};

}  // namespace jebena
