// Parses a descriptor straight into normal form: each rule returns the terms of the top Append.
#include <algorithm>
#include <cmath>
#include <cstdlib>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "nnet/config-line.h"
#include "nnet/network/descriptor-scanner.h"
#include "nnet/network/descriptor.h"

namespace jebena {
namespace {

using Kind = Descriptor::Kind;
using Terms = std::vector<Descriptor>;

bool IsSumLayer(Kind kind) {
  return kind == Kind::kSum || kind == Kind::kFailover || kind == Kind::kIfDefined;
}

Descriptor Wrap(Descriptor outer, Descriptor inner) {
  outer.operands.push_back(std::move(inner));
  return outer;
}

int Depth(const Descriptor& descriptor) {
  int depth = 0;
  for (const Descriptor& operand : descriptor.operands) depth = std::max(depth, Depth(operand) + 1);
  return depth;
}

int CheckedIndex(int value) {
  Require(value >= -kMaxTime && value <= kMaxTime, "{} is beyond the limit of {}", value, kMaxTime);
  return value;
}

class DescriptorParser {
 public:
  explicit DescriptorParser(std::string_view text) : scanner_(text, "(),") {}

  Descriptor ParseAll() {
    Terms terms = ParseTerms(0);
    scanner_.ExpectEnd();
    Descriptor result =
        terms.size() == 1 ? std::move(terms.front()) : Descriptor{Kind::kAppend, std::move(terms)};
    RequireDescriptorDepth(Depth(result));
    return result;
  }

 private:
  Terms ParseTerms(int depth) {
    RequireDescriptorDepth(depth);
    const std::string_view word = scanner_.Word();
    if (!scanner_.Accept('(')) {
      Require(IsName(word), "expected the name of a node, found {}", Quote(word));
      return {{.node = std::string(word)}};
    }
    Terms terms = ParseArguments(word, depth + 1);
    scanner_.Expect(')');
    return terms;
  }

  Terms ParseArguments(std::string_view word, int depth) {
    if (word == "Const") {
      const float value = Number();
      const int dim = NextIndex();
      Require(dim > 0 && dim <= kMaxDim, "the dim of Const must be from 1 to {}", kMaxDim);
      return {{.kind = Kind::kConst, .value = value, .number = dim}};
    }
    if (word == "Scale") {
      const float factor = Number();
      scanner_.Expect(',');
      Terms terms = ParseTerms(depth);
      for (Descriptor& term : terms) Scale(term, factor);
      return terms;
    }
    if (word == "Offset" || word == "Round" || word == "ReplaceIndex") {
      Terms terms = ParseTerms(depth);
      const Descriptor change = ParseIndexChange(word);
      for (Descriptor& term : terms) ChangeIndex(term, change);
      return terms;
    }
    for (const Kind kind :
         {Kind::kAppend, Kind::kSum, Kind::kFailover, Kind::kIfDefined, Kind::kSwitch}) {
      if (word != KindName(kind)) continue;
      std::vector<Terms> operands;
      do {
        operands.push_back(ParseTerms(depth));
      } while (scanner_.Accept(','));
      return kind == Kind::kAppend ? Concatenate(operands) : TermByTerm(kind, operands);
    }
    throw Error("there is no descriptor {}", Quote(word));
  }

  Descriptor ParseIndexChange(std::string_view word) {
    if (word == "Offset") {
      const int dt = NextIndex();
      return {.kind = Kind::kOffset, .number = dt, .dx = scanner_.Accept(',') ? Index() : 0};
    }
    if (word == "Round") {
      const int modulus = NextIndex();
      Require(modulus > 0, "the modulus of Round must be positive, found {}", modulus);
      return {.kind = Kind::kRound, .number = modulus};
    }
    scanner_.Expect(',');
    const std::string_view axis = scanner_.Word();
    Require(axis == "t" || axis == "x", "ReplaceIndex takes t or x, found {}", Quote(axis));
    return {.kind = axis == "t" ? Kind::kReplaceT : Kind::kReplaceX, .number = NextIndex()};
  }

  static Terms Concatenate(std::vector<Terms>& operands) {
    Terms terms;
    for (Terms& operand : operands) std::move(operand.begin(), operand.end(), back_inserter(terms));
    return terms;
  }

  // Sum(Append(a, b), Append(c, d)) is Append(Sum(a, c), Sum(b, d)), and likewise for the others.
  Terms TermByTerm(Kind kind, std::vector<Terms>& operands) {
    Require(kind != Kind::kIfDefined || operands.size() == 1, "IfDefined takes one descriptor");
    Require(kind != Kind::kFailover || operands.size() == 2, "Failover takes two descriptors");
    Terms terms(operands.front().size(), {.kind = kind});
    for (Terms& operand : operands) {
      Require(operand.size() == terms.size(), "the operands of {} append {} and {} terms",
              KindName(kind), terms.size(), operand.size());
      for (size_t i = 0; i < terms.size(); ++i) {
        Require(kind != Kind::kSwitch ||
                    !(IsSumLayer(operand[i].kind) || operand[i].kind == Kind::kConst),
                "Switch cannot hold {}", KindName(operand[i].kind));
        terms[i].operands.push_back(std::move(operand[i]));
        CountOperator();
      }
    }
    for (Descriptor& term : terms) {
      if (kind == Kind::kSum) term = NestedSum(std::move(term.operands));
      RequireDescriptorDepth(Depth(term));
    }
    return terms;
  }

  // Sum(a, b, c) is Sum(a, Sum(b, c)).
  static Descriptor NestedSum(Terms addends) {
    RequireDescriptorDepth(static_cast<int>(addends.size()) - 1);
    Descriptor sum = std::move(addends.back());
    for (addends.pop_back(); !addends.empty(); addends.pop_back()) {
      sum = Wrap(Wrap({.kind = Kind::kSum}, std::move(addends.back())), std::move(sum));
    }
    return sum;
  }

  void Scale(Descriptor& term, float factor) {
    CountOperator();
    if (term.kind == Kind::kNode) term = Wrap({.kind = Kind::kScale, .value = 1}, std::move(term));
    if (term.kind != Kind::kScale && term.kind != Kind::kConst) {
      for (Descriptor& operand : term.operands) Scale(operand, factor);
      return;
    }
    term.value *= factor;
    Require(std::isfinite(term.value), "a scale is too large");
    if (term.kind == Kind::kScale && term.value == 1) term = Descriptor(term.operands.front());
  }

  void ChangeIndex(Descriptor& term, const Descriptor& change) {
    CountOperator();
    if (IsSumLayer(term.kind) || term.kind == Kind::kConst) {
      for (Descriptor& operand : term.operands) ChangeIndex(operand, change);
    } else if (change.kind == Kind::kOffset && term.kind == Kind::kOffset) {
      term.number = CheckedIndex(term.number + change.number);
      term.dx = CheckedIndex(term.dx + change.dx);
    } else {
      term = Wrap(change, std::move(term));
    }
    if (term.kind == Kind::kOffset && term.number == 0 && term.dx == 0) {
      term = Descriptor(term.operands.front());
    }
  }

  // Moving operators inward multiplies them, so a short line could fill the memory.
  void CountOperator() {
    constexpr int kMaxOperators = 1 << 21;
    Require(++operators_ <= kMaxOperators,
            "the descriptor expands beyond the limit of {} operators", kMaxOperators);
  }

  float Number() {
    const auto value = Parse<float>(scanner_.Word());
    Require(std::isfinite(value), "expected a finite number, found {}", value);
    return value;
  }

  int Index() { return CheckedIndex(Parse<int>(scanner_.Word())); }

  int NextIndex() {
    scanner_.Expect(',');
    return Index();
  }

  DescriptorScanner scanner_;
  int operators_ = 0;
};

}  // namespace

Descriptor ParseDescriptor(std::string_view text) { return DescriptorParser(text).ParseAll(); }

}  // namespace jebena
