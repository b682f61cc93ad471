#include "chain/examples/supervision.h"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/limits.h"
#include "fst/wfst-codec.h"

namespace jebena {
namespace {

void RequireAcceptor(const Wfst& graph, int labels) {
  Require(std::ranges::any_of(graph.states, &Wfst::State::is_final) && !graph.empty(),
          "the supervision's graph has no path");
  ForEachArc(graph, [&](const Wfst::Arc& arc) {
    Require(arc.input == arc.output, "the supervision's graph is not an acceptor");
    Require(arc.input >= 1 && arc.input <= labels,
            "the supervision has the label {}; expected 1 to {}", arc.input, labels);
  });
}

void RequireLength(const Wfst& graph, int length) {
  const std::vector<int> times = StateTimes(graph);
  for (int state = 0; state < Size(times); ++state) {
    Require(graph.states[state].is_final() ? times[state] == length : times[state] <= length,
            "the supervision has a path of {} frames; expected {}", times[state], length);
  }
}

void Validate(const Supervision& supervision) {
  for (const Wfst& graph : supervision.graphs) RequireAcceptor(graph, supervision.labels);
  const int length = supervision.sequences * supervision.frames;
  if (!supervision.end_to_end) RequireLength(supervision.graphs.front(), length);
  const std::vector<int>& pdfs = supervision.alignment_pdfs;
  Require(pdfs.empty() || Size(pdfs) == length, "the alignment has {} frames; expected {}",
          pdfs.size(), length);
  for (const int pdf : pdfs) {
    Require(pdf >= 0 && pdf < supervision.labels, "the alignment has the pdf {}; there are {}", pdf,
            supervision.labels);
  }
}

// Until they are normalised, Kaldi's chunks start with epsilon arcs to the states of their first
// frame. The arcs of those states move to the start.
void RemoveLeadingEpsilons(Wfst& graph) {
  const auto is_epsilon = [](const Wfst::Arc& arc) { return arc.input == kEpsilon; };
  if (graph.start != 0) return;
  std::vector<Wfst::Arc>& first_arcs = graph.states[0].arcs;
  if (!std::all_of(first_arcs.begin(), first_arcs.end(), is_epsilon)) return;
  const std::vector<int> times = StateTimes(graph);
  const auto skipped = static_cast<int>(std::count(times.begin(), times.end(), 1));
  for (const Wfst::Arc& epsilon : std::exchange(first_arcs, {})) {
    for (const Wfst::Arc& arc : graph.states[epsilon.to].arcs) {
      first_arcs.emplace_back(arc).cost += epsilon.cost;
    }
  }
  graph.states.erase(graph.states.begin() + 1, graph.states.begin() + 1 + skipped);
  ForEachArc(graph, [&](Wfst::Arc& arc) { arc.to -= skipped; });
}

int ReadPositive(Reader& reader, std::string_view token, int limit) {
  reader.Expect(token);
  const int value = reader.Int();
  Require(value >= 1 && value <= limit, "{} is {}; expected 1 to {}", token, value, limit);
  return value;
}

}  // namespace

std::vector<int> StateTimes(const Wfst& graph) {
  constexpr int kUnknown = -1;
  Require(graph.start == 0, "the supervision's graph does not start in state 0");
  std::vector<int> times(graph.states.size(), kUnknown);
  times[0] = 0;
  for (int state = 0; state < Size(times); ++state) {
    Require(state == 0 || times[state] >= times[state - 1],
            "state {} of the supervision is out of the order of time", state);
    for (const Wfst::Arc& arc : graph.states[state].arcs) {
      Require(times[arc.to] == kUnknown || times[arc.to] == times[state] + 1,
              "paths of different lengths lead to state {} of the supervision", arc.to);
      times[arc.to] = times[state] + 1;
    }
  }
  return times;
}

void MakeStartFirst(Wfst& graph) {
  if (graph.start <= 0) return;
  const int old_start = std::exchange(graph.start, 0);
  std::swap(graph.states[0], graph.states[old_start]);
  ForEachArc(graph, [&](Wfst::Arc& arc) {
    if (arc.to == 0 || arc.to == old_start) arc.to = old_start - arc.to;
  });
}

Supervision Codec<Supervision>::Read(Reader& reader) {
  Supervision supervision;
  reader.Expect("<Supervision>");
  reader.Expect("<Weight>");
  supervision.weight = reader.Float();
  Require(std::isfinite(supervision.weight) && supervision.weight > 0,
          "<Weight> is {}; expected a positive number", supervision.weight);
  supervision.sequences = ReadPositive(reader, "<NumSequences>", kMaxTime);
  supervision.frames = ReadPositive(reader, "<FramesPerSeq>", kMaxTime / supervision.sequences);
  supervision.labels = ReadPositive(reader, "<LabelDim>", kMaxDim);
  reader.Expect("<End2End>");
  supervision.end_to_end = reader.Bool();
  if (supervision.end_to_end) {
    reader.Expect("<Fsts>");
    while (Size(supervision.graphs) < supervision.sequences) {
      MakeStartFirst(supervision.graphs.emplace_back(Codec<Wfst>::Read(reader)));
    }
    reader.Expect("</Fsts>");
  } else {
    RemoveLeadingEpsilons(supervision.graphs.emplace_back(Codec<Wfst>::Read(reader)));
  }
  if (reader.Accept("<AlignmentPdfs>")) supervision.alignment_pdfs = reader.IntVector();
  Validate(supervision);
  reader.Expect("</Supervision>");
  return supervision;
}

void Codec<Supervision>::Write(Writer& writer, const Supervision& supervision) {
  writer.Token("<Supervision>");
  writer.Token("<Weight>");
  writer.Float(supervision.weight);
  writer.Token("<NumSequences>");
  writer.Int(supervision.sequences);
  writer.Token("<FramesPerSeq>");
  writer.Int(supervision.frames);
  writer.Token("<LabelDim>");
  writer.Int(supervision.labels);
  writer.Token("<End2End>");
  writer.Bool(supervision.end_to_end);
  if (supervision.end_to_end) writer.Token("<Fsts>");
  for (const Wfst& graph : supervision.graphs) WriteAcceptor(writer, graph);
  if (supervision.end_to_end) writer.Token("</Fsts>");
  if (!supervision.alignment_pdfs.empty()) {
    writer.Token("<AlignmentPdfs>");
    writer.IntVector(supervision.alignment_pdfs);
  }
  writer.Token("</Supervision>");
}

}  // namespace jebena
