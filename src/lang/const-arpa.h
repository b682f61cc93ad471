// Kaldi's G.carpa: a back-off language model as one array of 32-bit cells. An n-gram has a record
// if it is a unigram, is a history, or has a back-off weight:
//
//   ln P, ln back-off, the number of children, then for each by rising word: the word, and a link
//
// An even link is the child's ln P. One of 2d + 1 says that its record comes d cells later, and one
// of -(2k + 1) that entry k of an overflow table has its place.
#pragma once

#include <memory>
#include <span>
#include <string>
#include <vector>

#include "io/mapped-file.h"
#include "lang/ngram-model.h"
#include "lang/word-scorer.h"

namespace jebena {

struct SpecialWords {
  static constexpr int kNone = -1;

  int start = kNone;
  int end = kNone;
  int unknown = kNone;
};

// `labels` has one for each word of the model. N-grams with an epsilon are left out.
void WriteConstArpa(std::string_view name, const NgramModel& model, const std::vector<int>& labels,
                    const SpecialWords& special);

class ConstArpa final : public WordScorer {
 public:
  // Takes an extended file name. A regular file is mapped, and so takes memory only as it is used.
  explicit ConstArpa(std::string_view name);

  [[nodiscard]] const SpecialWords& special_words() const { return special_; }

  // With the names of `words`. N-grams with a label that it lacks are left out.
  [[nodiscard]] NgramModel ToNgramModel(const SymbolTable& words) const;

  Step Restart() override;
  std::optional<Step> Advance(int state, int word) override;
  float FinalCost(int state) override;

 private:
  struct Ngram {
    float log_probability;
    std::optional<int64_t> record;
  };

  void Read(Reader& reader);
  // Throws if the file points beyond its cells.
  template <class T = int32_t>
  [[nodiscard]] T Cell(int64_t place) const;
  [[nodiscard]] std::optional<int64_t> UnigramRecord(int word) const;
  [[nodiscard]] Ngram ChildAt(int64_t record, int64_t number) const;
  [[nodiscard]] std::optional<Ngram> FindChild(int64_t record, int word) const;
  [[nodiscard]] std::optional<int64_t> FindRecord(std::span<const int> words) const;
  [[nodiscard]] float Cost(std::span<const int> history, int word) const;

  std::string name_;
  SpecialWords special_;
  int order_ = 0;
  std::unique_ptr<MappedFile> mapped_;
  std::vector<int32_t> copied_;
  std::string_view cells_;  // In one of those two.
  std::vector<int64_t> unigrams_;
  std::vector<int64_t> overflow_;
  Numbering<std::vector<int>> histories_;
};

}  // namespace jebena
