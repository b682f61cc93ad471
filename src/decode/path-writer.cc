#include "decode/path-writer.h"

#include "base/log.h"

namespace jebena {

void LikelihoodReport::Add(double cost, int frames) {
  cost_ += cost;
  frames_ += frames;
}

void LikelihoodReport::Log() const {
  if (frames_ == 0) return;
  jebena::Log("Overall log-likelihood per frame is {:g} over {} frames.",
              -cost_ / static_cast<double>(frames_), frames_);
}

PathWriter::PathWriter(const std::optional<std::string>& words,
                       const std::optional<std::string>& alignments,
                       const std::string& symbol_table)
    : words_(words), alignments_(alignments) {
  if (!symbol_table.empty()) symbols_ = SymbolTable::Read(symbol_table);
}

void PathWriter::Write(const std::string& key, const Path& path) {
  words_.Write(key, path.words);
  alignments_.Write(key, path.weight.ids);
  report_.Add(path.weight.cost(), Size(path.weight.ids));
  if (!symbols_) return;
  std::string line = key;
  for (const int word : path.words) line += ' ' + symbols_->SymbolOf(word);
  PrintLine(line);
}

void PathWriter::Commit() {
  report_.Log();
  CommitTogether(words_, alignments_);
}

}  // namespace jebena
