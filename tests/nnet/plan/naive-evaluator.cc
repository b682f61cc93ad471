#include "nnet/plan/naive-evaluator.h"

#include <algorithm>
#include <cmath>

namespace jebena {
namespace {

int RoundDown(int t, int modulus) {
  return modulus * static_cast<int>(std::floor(static_cast<double>(t) / modulus));
}

// The index that the operands are asked for.
Index Moved(const Expression& e, Index index) {
  if (e.function == "Offset") index = {index.n, index.t + e.a, index.x + e.b};
  if (e.function == "Round") index.t = RoundDown(index.t, e.a);
  if (e.function == "ReplaceIndex") (e.b ? index.x : index.t) = e.a;
  return index;
}

const Expression& ArmOf(const Expression& e, int t) {
  return e.operands[t - RoundDown(t, static_cast<int>(e.operands.size()))];
}

// The frames side by side.
Expression Spliced(const GraphNode& node) {
  Expression spliced{"Append"};
  for (const int offset : node.time_offsets) {
    const Expression frame{"Offset", {node.input}, 0, offset};
    spliced.operands.push_back(offset == node.optional_offset ? Expression{"IfDefined", {frame}}
                                                              : frame);
  }
  return spliced;
}

// Of frames with three columns each.
std::vector<double> Pool(const std::string& mode, const std::vector<double>& frames) {
  if (mode == "first") return {frames.begin(), frames.begin() + 3};
  if (mode == "last") return {frames.end() - 3, frames.end()};
  std::vector<double> y(3);
  for (size_t i = 0; i < frames.size(); ++i)
    y[i % 3] += mode == "avg" ? frames[i] : frames[i] * frames[i];
  for (double& value : y)
    value = mode == "avg" ? 3 * value / static_cast<double>(frames.size()) : std::sqrt(value);
  return y;
}

// Four frames, each a key, three values, a query and four terms.
std::vector<double> Attended(const std::vector<double>& frames, size_t own) {
  std::vector<double> result(3);
  double total = 0;
  for (size_t j = 0; j < 4; ++j) {
    const double weight = std::exp(frames[9 * own + 4] * frames[9 * j] + frames[9 * own + 5 + j]);
    for (size_t i = 0; i < 3; ++i) result[i] += weight * frames[9 * j + 1 + i];
    total += weight;
  }
  for (double& value : result) value /= total;
  return result;
}

}  // namespace

NaiveEvaluator::NaiveEvaluator(const RandomNetwork& graph, std::map<Place, Row> inputs)
    : nodes_(graph.nodes), inputs_(std::move(inputs)) {
  for (const auto& [place, row] : inputs_) {
    times_[place.second.n].insert(place.second.t);
    flags_[place] = row.empty() ? Flag::kOff : Flag::kOn;
  }
}

NaiveEvaluator::Flag NaiveEvaluator::FlagOf(const Place& place) {
  if (!flags_.contains(place)) flags_[place] = NewFlagOf(nodes_[place.first], place.second);
  return flags_[place];
}

NaiveEvaluator::Flag NaiveEvaluator::NewFlagOf(const GraphNode& node, Index index) {
  if (node.type == "input") return Flag::kAbsent;
  if (node.type == "GlobalPooling")
    return index.t != 0 ? Flag::kAbsent : Pooled(node, index).empty() ? Flag::kOff : Flag::kOn;
  if (node.type.starts_with("Statistics")) {
    if (node.type == "StatisticsPooling" && index.t % node.period != 0) return Flag::kAbsent;
    Flag most = Flag::kAbsent;
    for (const int offset : node.time_offsets) {
      most = std::max(
          most, FlagOf(node.input, {index.n, RoundDown(index.t, node.period) + offset, index.x}));
    }
    return most;
  }
  if (node.type == "Distribute") index.x = RoundDown(index.x, 2) / 2;
  const Flag flag = FlagOf(Spliced(node), index);
  if (node.mode == "passthrough" && flag == Flag::kOff) return Flag::kPass;
  return node.mode == "active" && flag == Flag::kPass ? Flag::kOff : flag;
}

NaiveEvaluator::Flag NaiveEvaluator::FlagOf(const Expression& e, Index index) {
  if (e.function.empty()) return FlagOf({e.node, index});
  if (e.function == "IfDefined") return Flag::kOn;
  if (e.function == "Switch") return FlagOf(ArmOf(e, index.t), index);
  if (e.function == "Failover") {
    const Flag first = FlagOf(e.operands[0], index);
    return first >= Flag::kPass ? first : std::max(first, FlagOf(e.operands[1], index));
  }
  Flag least = Flag::kOn;
  for (const Expression& operand : e.operands) {
    if (least != Flag::kAbsent) least = std::min(least, FlagOf(operand, Moved(e, index)));
  }
  return least;
}

std::vector<Index> NaiveEvaluator::Pooled(const GraphNode& node, Index index) {
  std::vector<Index> frames;
  for (index.t = *times_[index.n].begin(); index.t <= *times_[index.n].rbegin(); ++index.t) {
    if (FlagOf(node.input, index) == Flag::kOn) frames.push_back(index);
  }
  return frames;
}

int NaiveEvaluator::Dim(const Expression& e) const {
  if (e.function.empty()) return nodes_[e.node].dim;
  if (e.function == "Const") return e.a;
  return Dim(e.operands[0]) * (e.function == "Append" ? static_cast<int>(e.operands.size()) : 1);
}

NaiveEvaluator::Pieces NaiveEvaluator::Expand(const Expression& e, Index index) {
  const std::string& f = e.function;
  if (f.empty()) {
    if (!IsValid({e.node, index})) return std::nullopt;
    return std::vector<Piece>{{Place(e.node, index), 1, 0, Dim(e)}};
  }
  if (f == "Const") return std::vector<Piece>{{std::nullopt, e.value, 0, e.a}};
  if (f == "IfDefined") return Expand(e.operands[0], index).value_or(std::vector<Piece>());
  if (f == "Failover") {
    const Pieces first = Expand(e.operands[0], index);
    return first ? first : Expand(e.operands[1], index);
  }
  if (f == "Switch") return Expand(ArmOf(e, index.t), index);
  index = Moved(e, index);

  std::vector<Piece> all;
  int col = 0;
  for (const Expression& operand : e.operands) {
    const Pieces pieces = Expand(operand, index);
    if (!pieces) return std::nullopt;
    for (const Piece& piece : *pieces) {
      all.push_back(
          {piece.source, piece.scale * (f == "Scale" ? e.value : 1), piece.col + col, piece.dim});
    }
    if (f == "Append") col += Dim(operand);
  }
  return all;
}

// Whichever frames of the window exist. Extraction counts them in a column of its own.
NaiveEvaluator::Pieces NaiveEvaluator::Summed(const GraphNode& node, Index index) {
  const bool extracts = node.type == "StatisticsExtraction";
  if (!extracts && index.t % node.period != 0) return std::nullopt;
  index.t = RoundDown(index.t, node.period);
  std::vector<Piece> all;
  for (const int offset : node.time_offsets) {
    const Pieces frame = Expand({"Offset", {node.input}, 0, offset}, index);
    if (!frame) continue;
    if (extracts) all.push_back({std::nullopt, 1, 0, 1});
    for (Piece piece : *frame) {
      piece.col += extracts ? 1 : 0;
      all.push_back(piece);
    }
  }
  return all.empty() ? Pieces() : all;
}

const NaiveEvaluator::Pieces& NaiveEvaluator::InputOf(const Place& place) {
  if (!pieces_.contains(place)) {
    const GraphNode& node = nodes_[place.first];
    Index index = place.second;
    if (node.type == "Distribute") index.x = RoundDown(index.x, 2) / 2;
    Expression input = node.type == "Mask" ? Expression{"IfDefined", {node.input}} : Spliced(node);
    if (node.type == "GlobalPooling") {
      input.operands.clear();
      for (const Index& frame : Pooled(node, index))
        input.operands.push_back({"Offset", {node.input}, 0, frame.t});
    }
    pieces_[place] =
        node.type.starts_with("Statistics") ? Summed(node, index) : Expand(input, index);
  }
  return pieces_[place];
}

void NaiveEvaluator::MarkUsed(const Place& place) {
  if (!used_[place.first].insert(place.second).second || nodes_[place.first].type == "input")
    return;
  for (const Piece& piece : InputOf(place).value()) {
    if (piece.source) MarkUsed(*piece.source);
  }
}

NaiveEvaluator::Row NaiveEvaluator::InputRow(const Place& place) {
  const GraphNode& node = nodes_[place.first];
  Row x(node.type.starts_with("Statistics") ? 4 : Dim(node.input) * node.time_offsets.size());
  if (node.type == "GlobalPooling") x.resize(3 * Pooled(node, place.second).size());
  for (const Piece& piece : InputOf(place).value()) {
    for (int i = 0; i < piece.dim; ++i) {
      x[piece.col + i] += piece.scale * (piece.source ? Value(*piece.source)[i] : 1);
    }
  }
  return x;
}

const NaiveEvaluator::Row& NaiveEvaluator::Value(const Place& place) {
  if (nodes_[place.first].type == "input") return inputs_.at(place);
  if (!values_.contains(place)) values_[place] = Apply(place, InputRow(place));
  return values_[place];
}

NaiveEvaluator::Row NaiveEvaluator::Apply(const Place& place, Row x) {
  const GraphNode& node = nodes_[place.first];
  const std::string& type = node.type;
  if (type == "range") return {x.begin() + node.dim_offset, x.begin() + node.dim_offset + node.dim};
  if (type == "Distribute")
    return place.second.x % 2 == 0 ? Row{x[0], x[1], x[2]} : Row{x[3], x[4], x[5]};
  if (type == "GlobalPooling") return Pool(node.mode, x);
  if (type == "StatisticsPooling") return {x[1] / x[0], x[2] / x[0], x[3] / x[0]};
  if (type == "RestrictedAttention") return Attended(x, node.time_offsets.front() == 0 ? 0 : 3);
  if (parameters_->contains(node.component)) {
    const DoubleMatrix& weights = parameters_->at(node.component);
    x.push_back(1);
    Row y(node.dim);
    for (int i = 0; i < node.dim; ++i) {
      for (int j = 0; j < weights.cols(); ++j) y[i] += weights(i, j) * x[j];
    }
    return y;
  }
  if (type == "BatchNorm" && !moments_.contains(place.first)) {
    const std::set<Index>& rows = used_[place.first];
    Row mean(node.dim);
    Row square(node.dim);
    for (const Index& index : rows) {
      const Row other = InputRow({place.first, index});
      for (int i = 0; i < node.dim; ++i) {
        mean[i] += other[i] / static_cast<double>(rows.size());
        square[i] += other[i] * other[i] / static_cast<double>(rows.size());
      }
    }
    moments_[place.first] = {mean, square};
  }
  double sum_of_exp = 0;
  for (const double value : x) sum_of_exp += std::exp(value);
  for (int i = 0; i < node.dim; ++i) {
    if (type == "Tanh") x[i] = std::tanh(x[i]);
    if (type == "Sigmoid") x[i] = 1 / (1 + std::exp(-x[i]));
    if (type == "RectifiedLinear") x[i] = std::max(x[i], 0.0);
    if (type == "LogSoftmax") x[i] -= std::log(sum_of_exp);
    if (type != "BatchNorm") continue;
    const auto& [mean, square] = moments_[place.first];
    x[i] = (x[i] - mean[i]) / std::sqrt(square[i] - mean[i] * mean[i] + 0.25);
  }
  return x;
}

DoubleMatrix NaiveEvaluator::Evaluate(const std::vector<Index>& outputs,
                                      const Parameters& parameters) {
  parameters_ = &parameters;
  used_.clear();
  values_.clear();
  moments_.clear();
  const int output = static_cast<int>(nodes_.size()) - 1;
  for (const Index& index : outputs) {
    if (IsValid({output, index})) MarkUsed({output, index});
  }
  std::vector<double> rows;
  for (const Index& index : outputs) {
    const Row row = IsValid({output, index}) ? Value({output, index}) : Row(nodes_.back().dim);
    rows.insert(rows.end(), row.begin(), row.end());
  }
  return {static_cast<int>(outputs.size()), nodes_.back().dim, rows};
}

}  // namespace jebena
