#include <algorithm>
#include <array>

#include "decode/lattice.h"
#include "fst/fst-format.h"

namespace jebena {
namespace {

using Form = LatticeInForm::Form;
using Weight = Lattice::Weight;

struct ArcType {
  std::string_view name;
  Form form;
  bool has_doubles;
};

// The first two are written.
constexpr auto kArcTypes = std::to_array<ArcType>({
    {"compactlattice44", Form::kCompact, false},
    {"lattice4", Form::kExpanded, false},
    {"compactlattice84", Form::kCompact, true},
    {"lattice8", Form::kExpanded, true},
});

const Weight& FinalWeightInFile(const Lattice::State& state) {
  static const Weight kNotFinal{kInfiniteCost, kInfiniteCost};
  return state.is_final() ? *state.final_weight : kNotFinal;
}

void SetFinal(Lattice::State& state, Weight weight) {
  if (weight.cost() != kInfiniteCost) state.final_weight = std::move(weight);
}

Lattice::Arc ExpandedArc(int id, int word, Weight weight) {
  if (CheckedLabel(id) != kEpsilon) weight.ids = {id};
  return {CheckedLabel(word), std::move(weight)};
}

int IdOfExpanded(const Lattice::Arc& arc) {
  return arc.weight.ids.empty() ? kEpsilon : arc.weight.ids[0];
}

std::vector<int> CheckedIds(std::vector<int> ids) {
  for (const int id : ids) CheckedLabel(id);
  return ids;
}

Weight ReadWeight(Reader& reader, const ArcType& type) {
  const auto read_cost = [&] {
    return CheckedCost(type.has_doubles ? static_cast<float>(reader.Raw<double>())
                                        : reader.Raw<float>());
  };
  Weight weight{read_cost(), read_cost()};
  if (type.form == Form::kCompact) {
    weight.ids = CheckedIds(reader.RawArray<int>(reader.Raw<int32_t>()));
  }
  return weight;
}

Lattice ReadBinary(Reader& reader) {
  const FstHeader header = FstHeader::Read(reader);
  const auto* type = std::ranges::find(kArcTypes, header.arc_type, &ArcType::name);
  Require(type != kArcTypes.end() && header.type == "vector",
          "expected a lattice, found an FST of type {} with arcs of type {}", Quote(header.type),
          Quote(header.arc_type));
  Lattice lattice{.start = header.start};
  while (header.HasMoreStates(reader, Size(lattice.states))) {
    Lattice::State& state = lattice.states.emplace_back();
    SetFinal(state, ReadWeight(reader, *type));
    for (auto left = reader.Raw<uint64_t>(); left > 0; --left) {
      const int input = reader.Raw<int>();
      const int word = reader.Raw<int>();
      const int id = type->form == Form::kCompact ? kEpsilon : input;
      state.arcs.push_back(ExpandedArc(id, word, ReadWeight(reader, *type)));
      state.arcs.back().to = reader.Raw<int>();
    }
  }
  if (!lattice.empty()) RequireKnownState(lattice.start, Size(lattice.states));
  ForEachArc(lattice,
             [&](const Lattice::Arc& arc) { RequireKnownState(arc.to, Size(lattice.states)); });
  return type->form == Form::kCompact ? lattice : Compacted(lattice);
}

Weight ParseWeight(std::string_view text) {
  if (text.empty()) return {};
  const std::vector<std::string_view> parts = Split(text, ',');
  if (parts.size() != 2 && parts.size() != 3) {
    throw Error("expected a weight, `graph,acoustic[,ids]`, found {}", Quote(text));
  }
  return {CheckedCost(Parse<float>(parts[0])), CheckedCost(Parse<float>(parts[1])),
          CheckedIds(ParseList<int>(parts.size() == 3 ? parts[2] : "", '_'))};
}

Lattice ReadText(Reader& reader) {
  Form form = Form::kCompact;
  auto lattice = ReadTextFst<Lattice>(
      reader,
      [](Lattice::State& state, std::string_view text) { SetFinal(state, ParseWeight(text)); },
      [&](std::span<const std::string_view> fields) {
        const bool has_weight = fields.size() > 1 && fields.back().find(',') != std::string::npos;
        const size_t labels = fields.size() - (has_weight ? 1 : 0);
        Require(labels <= 2, "expected an arc, `from to [id] word [graph,acoustic[,ids]]`");
        if (labels == 2) form = Form::kExpanded;
        return ExpandedArc(labels == 2 ? Parse<int>(fields[0]) : kEpsilon,
                           Parse<int>(fields[labels - 1]),
                           ParseWeight(has_weight ? fields.back() : ""));
      });
  return form == Form::kCompact ? lattice : Compacted(lattice);
}

// No arc has more than one id, and no final weight has any.
Lattice Expanded(const Lattice& lattice) {
  Lattice result{lattice.start, std::vector<Lattice::State>(lattice.states.size())};
  const auto add_chain = [&](int from, const Lattice::Arc& arc) {
    const std::vector<int>& ids = arc.weight.ids;
    Lattice::Arc link{arc.word, {arc.weight.graph, arc.weight.acoustic}};
    for (int i = 0; i < std::max(Size(ids), 1); ++i) {
      if (!ids.empty()) link.weight.ids = {ids[i]};
      link.to = i + 1 < Size(ids) ? result.AddState() : arc.to;
      from = result.states[from].arcs.emplace_back(std::exchange(link, {})).to;
    }
  };
  for (int from = 0; from < Size(lattice.states); ++from) {
    const Lattice::State& state = lattice.states[from];
    for (const Lattice::Arc& arc : state.arcs) add_chain(from, arc);
    if (state.is_final() && !state.final_weight->ids.empty()) {
      const int end = result.AddState();
      result.states[end].final_weight = Weight{};
      add_chain(from, {kEpsilon, *state.final_weight, end});
    } else {
      result.states[from].final_weight = state.final_weight;
    }
  }
  return result;
}

void WriteBinary(Writer& writer, const Lattice& lattice, Form form) {
  const bool is_compact = form == Form::kCompact;
  const auto write_weight = [&](const Weight& weight) {
    writer.Raw(weight.graph);
    writer.Raw(weight.acoustic);
    if (!is_compact) return;
    writer.Raw(Size(weight.ids));
    writer.RawArray(std::span(weight.ids));
  };
  FstHeader{.arc_type = std::string(kArcTypes[is_compact ? 0 : 1].name),
            .start = lattice.start,
            .num_states = Size(lattice.states)}
      .Write(writer);
  for (const Lattice::State& state : lattice.states) {
    write_weight(FinalWeightInFile(state));
    writer.Raw<int64_t>(Size(state.arcs));
    for (const Lattice::Arc& arc : state.arcs) {
      writer.Raw(is_compact ? arc.word : IdOfExpanded(arc));
      writer.Raw(arc.word);
      write_weight(arc.weight);
      writer.Raw(arc.to);
    }
  }
}

void WriteAsText(Writer& writer, const Lattice& lattice, Form form) {
  const bool is_compact = form == Form::kCompact;
  const auto weight_field = [&](const Weight& weight) {
    const bool shows_ids = is_compact && !weight.ids.empty();
    if (weight.graph == 0 && weight.acoustic == 0 && !shows_ids) return std::string();
    std::string field = '\t' + CostToText(weight.graph) + ',' + CostToText(weight.acoustic);
    if (is_compact) field += ',';
    for (int i = 0; shows_ids && i < Size(weight.ids); ++i) {
      if (i > 0) field += '_';
      field += std::to_string(weight.ids[i]);
    }
    return field;
  };
  WriteTextFst(
      writer, lattice,
      [&](const Lattice::State& state) { return weight_field(FinalWeightInFile(state)); },
      [&](const Lattice::Arc& arc) {
        return fmt::format("{}\t{}{}", is_compact ? "" : fmt::format("\t{}", IdOfExpanded(arc)),
                           arc.word, weight_field(arc.weight));
      });
}

}  // namespace

Lattice Codec<Lattice>::Read(Reader& reader) {
  return BeginFst(reader, "a lattice") == Encoding::kText ? ReadText(reader) : ReadBinary(reader);
}

void Codec<Lattice>::Write(Writer& writer, const Lattice& lattice) {
  (writer.binary() ? WriteBinary : WriteAsText)(writer, lattice, Form::kCompact);
}

void Codec<LatticeInForm>::Write(Writer& writer, const LatticeInForm& value) {
  if (value.form == Form::kCompact) return Codec<Lattice>::Write(writer, value.lattice);
  (writer.binary() ? WriteBinary : WriteAsText)(writer, Expanded(value.lattice), Form::kExpanded);
}

}  // namespace jebena
