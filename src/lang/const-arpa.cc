#include "lang/const-arpa.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>
#include <numbers>

#include "io/file-kind.h"

namespace jebena {
namespace {

enum Field : int { kLogProbability, kLogBackoff, kChildren, kFirstChild };

constexpr int8_t kInt64Mark = 8;

int64_t ReadInt64(Reader& reader) {
  Require(reader.Raw<int8_t>() == kInt64Mark, "expected an integer of 64 bits");
  return reader.Raw<int64_t>();
}

int32_t NaturalLogBits(float log10) {
  return std::bit_cast<int32_t>(static_cast<float>(log10 * std::numbers::ln10));
}

class CellWriter {
 public:
  CellWriter(const NgramModel& model, const std::vector<int>& labels)
      : model_(model), labels_(labels) {
    for (int number = 1; number < model.size(); ++number) {
      Require(model[number].probability.has_value(),
              "an n-gram is listed, but not its first {} word(s)", model[number].order);
      if (LabelOf(number) != kEpsilon) sorted_.push_back(number);
    }
    std::ranges::sort(sorted_, {}, [&](int n) { return std::pair(model[n].history, LabelOf(n)); });
    for (const int unigram : ChildrenOf(NgramModel::kEmpty)) {
      unigrams.resize(LabelOf(unigram) + 1);
      unigrams.back() = std::ssize(cells) + 1;
      AppendRecord(unigram);
    }
  }

  std::vector<int32_t> cells;
  std::vector<int64_t> unigrams;
  std::vector<int64_t> overflow;

 private:
  [[nodiscard]] int LabelOf(int number) const { return labels_[model_[number].word]; }

  [[nodiscard]] std::span<const int> ChildrenOf(int number) const {
    const auto bound = [&](int history) {
      return std::partition_point(sorted_.begin(), sorted_.end(),
                                  [&](int n) { return model_[n].history < history; });
    };
    return {bound(number), bound(number + 1)};
  }

  [[nodiscard]] int32_t ProbabilityBits(int number) const {
    return NaturalLogBits(model_[number].probability.value_or(0));
  }

  void AppendRecord(int number) {
    const std::span<const int> children = ChildrenOf(number);
    const int64_t record = std::ssize(cells);
    cells.insert(cells.end(),
                 {ProbabilityBits(number), NaturalLogBits(model_[number].backoff), Size(children)});
    cells.resize(cells.size() + 2 * children.size());
    int64_t place = record + kFirstChild;
    for (const int child : children) {
      cells[place++] = LabelOf(child);
      if (model_[child].backoff == 0 && ChildrenOf(child).empty()) {
        cells[place++] = ProbabilityBits(child) & ~1;
        continue;
      }
      cells[place++] = LinkToNext(record);
      AppendRecord(child);
    }
  }

  int32_t LinkToNext(int64_t record) {
    const int64_t distance = std::ssize(cells) - record;
    if (distance < int64_t{1} << 30) return static_cast<int32_t>(2 * distance + 1);
    overflow.push_back(std::ssize(cells) + 1);
    return 1 - 2 * Size(overflow);
  }

  const NgramModel& model_;
  const std::vector<int>& labels_;
  std::vector<int> sorted_;  // By history and label.
};

}  // namespace

void WriteConstArpa(std::string_view name, const NgramModel& model, const std::vector<int>& labels,
                    const SpecialWords& special) {
  const CellWriter built(model, labels);
  Output output(name);
  Writer writer(output, Encoding::kBinary);
  writer.BeginObject();
  writer.Token("<ConstArpaLm>");
  writer.Token("<LmInfo>");
  for (const int value : {special.start, special.end, special.unknown, model.order()})
    writer.Int(value);
  writer.Token("</LmInfo>");
  writer.Token("<LmStates>");
  writer.Raw(kInt64Mark);
  writer.Raw<int64_t>(std::ssize(built.cells));
  writer.RawArray(std::span(built.cells));
  writer.Token("</LmStates>");
  const auto write_table = [&](std::string_view title, const std::vector<int64_t>& table) {
    writer.Token(fmt::format("<{}>", title));
    writer.Int(Size(table));
    writer.RawArray(std::span(table));
    writer.Token(fmt::format("</{}>", title));
  };
  write_table("LmUnigram", built.unigrams);
  write_table("LmOverflow", built.overflow);
  writer.Token("</ConstArpaLm>");
  output.Commit();
}

ConstArpa::ConstArpa(std::string_view name) {
  Reader reader(name);
  name_ = reader.input().name();
  reader.Locating([&] {
    Read(reader);
    reader.input().Close();
  });
}

// Old files have no tokens, and a size byte before each number.
void ConstArpa::Read(Reader& reader) {
  constexpr int kMaxOrder = 100;
  reader.BeginObject();
  const bool is_old = reader.binary() && reader.input().PeekByte() == sizeof(int32_t);
  if (!is_old) ExpectOpening(reader, "<ConstArpaLm>", "a G.carpa");
  Require(reader.binary(), "a G.carpa is binary");
  const auto expect = [&](std::initializer_list<std::string_view> tokens) {
    if (!is_old) std::ranges::for_each(tokens, std::bind_front(&Reader::Expect, &reader));
  };
  const auto read_table = [&] {
    const int count = reader.Count();
    if (!is_old) return reader.RawArray<int64_t>(count);
    std::vector<int64_t> table;
    while (Size(table) < count) table.push_back(ReadInt64(reader));
    return table;
  };
  expect({"<LmInfo>"});
  special_ = {reader.Int(), reader.Int(), reader.Int()};
  order_ = reader.Int();
  Require(order_ >= 1 && order_ <= kMaxOrder, "the order goes from 1 to {}, found {}", kMaxOrder,
          order_);
  expect({"</LmInfo>", "<LmStates>"});
  const int64_t count = is_old ? reader.Count() : ReadInt64(reader);
  if (const std::optional<int64_t> left = reader.input().BytesLeft(); left && !is_old) {
    Require(count >= 0 && count <= *left / 4, "the file is cut short");
    mapped_ = std::make_unique<MappedFile>(reader.input());
    cells_ = mapped_->bytes().substr(reader.input().offset(), 4 * count);
    reader.Seek(reader.input().offset() + 4 * count);
  } else {
    if (!is_old) copied_ = reader.RawArray<int32_t>(count);
    while (std::ssize(copied_) < count) copied_.push_back(reader.Int());
    cells_ = {reinterpret_cast<const char*>(copied_.data()), 4 * copied_.size()};
  }
  expect({"</LmStates>", "<LmUnigram>"});
  unigrams_ = read_table();
  expect({"</LmUnigram>", "<LmOverflow>"});
  overflow_ = read_table();
  expect({"</LmOverflow>", "</ConstArpaLm>"});
}

template <class T>
T ConstArpa::Cell(int64_t place) const {
  Require(place >= 0 && place < std::ssize(cells_) / 4, "{}: a link leads out of the file", name_);
  T value;
  std::memcpy(&value, &cells_[4 * place], sizeof(value));
  return value;
}

std::optional<int64_t> ConstArpa::UnigramRecord(int word) const {
  if (word < 0 || word >= Size(unigrams_) || unigrams_[word] <= 0) return std::nullopt;
  return std::min(unigrams_[word] - 1, std::ssize(cells_));
}

ConstArpa::Ngram ConstArpa::ChildAt(int64_t record, int64_t number) const {
  const int32_t link = Cell(record + kFirstChild + 2 * number + 1);
  if (link % 2 == 0) return {std::bit_cast<float>(link)};
  Require(link > 0 || -(link / 2) < Size(overflow_), "{}: a link leads out of the file", name_);
  const int64_t child =
      link > 0 ? record + link / 2 : std::max<int64_t>(overflow_[-(link / 2)], 0) - 1;
  return {Cell<float>(child + kLogProbability), child};
}

std::optional<ConstArpa::Ngram> ConstArpa::FindChild(int64_t record, int word) const {
  for (int64_t low = 0, high = Cell(record + kChildren); low < high;) {
    const int64_t middle = (low + high) / 2;
    const int32_t found = Cell(record + kFirstChild + 2 * middle);
    if (found == word) return ChildAt(record, middle);
    if (found < word) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return std::nullopt;
}

std::optional<int64_t> ConstArpa::FindRecord(std::span<const int> words) const {
  std::optional<int64_t> record = UnigramRecord(words.front());
  for (const int word : words.subspan(1)) {
    const std::optional<Ngram> child = record ? FindChild(*record, word) : std::nullopt;
    record = child ? child->record : std::nullopt;
  }
  return record;
}

float ConstArpa::Cost(std::span<const int> history, int word) const {
  if (!UnigramRecord(word)) word = special_.unknown;
  float backoff = 0;
  for (; !history.empty(); history = history.subspan(1)) {
    const std::optional<int64_t> record = FindRecord(history);
    if (!record) continue;
    if (const std::optional<Ngram> child = FindChild(*record, word)) {
      return -(backoff + child->log_probability);
    }
    backoff += Cell<float>(*record + kLogBackoff);
  }
  const std::optional<int64_t> unigram = UnigramRecord(word);
  return unigram ? -(backoff + Cell<float>(*unigram + kLogProbability)) : kInfiniteCost;
}

WordScorer::Step ConstArpa::Restart() {
  histories_ = {};
  return {histories_.Number({special_.start}), 0};
}

std::optional<WordScorer::Step> ConstArpa::Advance(int state, int word) {
  std::vector<int> history = histories_.KeyOf(state);
  const float cost = Cost(history, word);
  if (!std::isfinite(cost)) return std::nullopt;
  for (history.push_back(word); !history.empty(); history.erase(history.begin())) {
    const std::optional<int64_t> record =
        Size(history) < order_ ? FindRecord(history) : std::nullopt;
    if (record && Cell(*record + kChildren) > 0) break;
  }
  return Step{histories_.Number(history), cost};
}

float ConstArpa::FinalCost(int state) {
  const float cost = Cost(histories_.KeyOf(state), special_.end);
  return std::isfinite(cost) ? cost : kInfiniteCost;
}

NgramModel ConstArpa::ToNgramModel(const SymbolTable& words) const {
  NgramModel model;
  std::vector<std::pair<int, int64_t>> open;  // N-grams, with their records.
  const auto add = [&](int history, int label, const Ngram& ngram) {
    const bool is_special = label == special_.start || label == special_.end;
    if (!is_special && !words.Has(label)) return;
    const int word = label == special_.start ? NgramModel::kStartWord
                     : label == special_.end ? NgramModel::kEndWord
                                             : model.words().Add(words.SymbolOf(label));
    const int number = model.Extend(history, word);
    Require(model.size() <= std::ssize(cells_) / 4, "{}: its links do not form a tree", name_);
    model[number].probability = ngram.log_probability / std::numbers::ln10_v<float>;
    if (!ngram.record || model[number].order == order_) return;
    model[number].backoff = Cell<float>(*ngram.record + kLogBackoff) / std::numbers::ln10_v<float>;
    open.emplace_back(number, *ngram.record);
  };
  for (int label = 0; label < Size(unigrams_); ++label) {
    const std::optional<int64_t> record = UnigramRecord(label);
    if (record) add(NgramModel::kEmpty, label, {Cell<float>(*record + kLogProbability), record});
  }
  while (!open.empty()) {
    const auto [history, record] = open.back();
    open.pop_back();
    for (int64_t child = 0; child < Cell(record + kChildren); ++child) {
      add(history, Cell(record + kFirstChild + 2 * child), ChildAt(record, child));
    }
  }
  return model;
}

}  // namespace jebena
