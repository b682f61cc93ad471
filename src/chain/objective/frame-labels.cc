#include "chain/objective/frame-labels.h"

#include <utility>

#include "matrix/posterior.h"

namespace jebena {

Example FrameLabeller::operator()(ChainExample example) {
  Require(example.outputs.size() == 1, "it has {} supervisions; LDA needs one",
          example.outputs.size());
  ChainOutput& output = example.outputs.front();
  const Supervision& supervision = output.supervision;
  const bool is_aligned = supervision.sequences == 1 && !supervision.alignment_pdfs.empty();
  SparseMatrix labels =
      is_aligned ? Posterior::FromAlignment(supervision.alignment_pdfs).ToSparse(supervision.labels)
                 : Posteriors(output);
  std::erase_if(example.inputs, IsHidden);
  Example labelled{std::move(example.inputs)};
  labelled.ios.push_back(
      {output.name, std::move(output.indexes), GeneralMatrix(std::move(labels))});
  return labelled;
}

SparseMatrix FrameLabeller::Posteriors(const ChainOutput& output) {
  const ChainTargets targets({&output, 1});
  const int frames = Size(targets.indexes);
  const int pdfs = output.supervision.labels;
  Scratch scratch(backend_);
  const CuSubMatrix zeros = scratch.Matrix(frames, pdfs);
  const CuSubMatrix posteriors = scratch.Matrix(frames, pdfs);
  const CuSubMatrix totals = scratch.Matrix(targets.numerator.parts(), 1);
  backend_.Run(op::Fill(zeros));
  numerator_.Run(targets.numerator, scratch.Put(targets.index_of_frame), zeros, totals, posteriors);
  const Matrix dense = Download(backend_, posteriors);
  SparseMatrix labels(pdfs);
  for (int row = 0; row < frames; ++row) {
    std::vector<SparseElement> elements;
    for (int pdf = 0; pdf < pdfs; ++pdf) {
      if (dense(row, pdf) != 0) elements.push_back({pdf, dense(row, pdf)});
    }
    labels.AppendRow(elements);
  }
  return labels;
}

}  // namespace jebena
