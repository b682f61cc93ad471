#include "matrix/posterior.h"

#include <algorithm>

#include "base/text.h"

namespace jebena {
namespace {

// Unlike a sparse row, it must end on its line.
void ReadTextFrame(Reader& reader, std::vector<SparseElement>& pairs) {
  if (!reader.AcceptSymbol('[')) {
    throw Error("expected [ to open a frame, found {} (ali-to-post converts plain labels)",
                Quote(reader.Word()));
  }
  const auto at_frame_end = [&] {
    Require(!reader.AcceptLineEnd(), "the line ends before the ] of a frame");
    return reader.AcceptSymbol(']');
  };
  while (!at_frame_end()) {
    const int id = reader.Int();
    Require(!at_frame_end(), "the id {} has no weight", id);
    pairs.push_back({id, reader.Float()});
  }
}

}  // namespace

Posterior Posterior::FromAlignment(std::span<const int> ids) {
  Posterior posterior;
  for (const int id : ids) {
    posterior.pairs_.push_back({id, 1});
    posterior.starts_.push_back(posterior.pairs_.size());
  }
  return posterior;
}

void Posterior::AppendFrame(std::span<const SparseElement> pairs) {
  pairs_.insert(pairs_.end(), pairs.begin(), pairs.end());
  starts_.push_back(pairs_.size());
}

void Posterior::Scale(float factor) {
  if (factor == 0) {
    pairs_.clear();
    std::fill(starts_.begin(), starts_.end(), 0);
  }
  for (SparseElement& pair : pairs_) pair.value *= factor;
}

SparseMatrix Posterior::ToSparse(int cols) const {
  SparseMatrix matrix(cols);
  std::vector<SparseElement> sorted;
  std::vector<SparseElement> row;
  for (int frame = 0; frame < frames(); ++frame) {
    sorted.assign(Frame(frame).begin(), Frame(frame).end());
    if (sorted.size() > 1) {  // Most frames have one label, and stable_sort allocates.
      std::stable_sort(sorted.begin(), sorted.end(),
                       [](SparseElement a, SparseElement b) { return a.index < b.index; });
    }
    row.clear();
    for (const SparseElement& pair : sorted) {
      Require(pair.index >= 0 && pair.index < cols,
              "frame {}: label {} is out of range; there are {} classes", frame, pair.index, cols);
      if (row.empty() || row.back().index != pair.index) row.push_back({pair.index, 0});
      row.back().value += pair.value;
    }
    std::erase_if(row, [](SparseElement element) { return element.value == 0; });
    matrix.AppendRow(row);
  }
  return matrix;
}

Posterior Codec<Posterior>::Read(Reader& reader) {
  Posterior posterior;
  std::vector<SparseElement> pairs;
  const int frames = reader.binary() ? reader.Count() : 0;
  while (reader.binary() ? posterior.frames() < frames : !reader.AcceptLineEnd()) {
    pairs.clear();
    reader.binary() ? ReadSparseElements(reader, pairs) : ReadTextFrame(reader, pairs);
    posterior.AppendFrame(pairs);
  }
  return posterior;
}

void Codec<Posterior>::Write(Writer& writer, const Posterior& posterior) {
  if (writer.binary()) writer.Int(posterior.frames());
  for (int frame = 0; frame < posterior.frames(); ++frame) {
    WriteSparseElements(writer, posterior.Frame(frame));
  }
  writer.EndLine();
}

}  // namespace jebena
