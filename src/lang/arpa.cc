#include "lang/arpa.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <memory>
#include <set>
#include <unordered_map>

#include "base/error.h"
#include "base/limits.h"
#include "base/log.h"
#include "base/text.h"
#include "io/output.h"
#include "io/text-line.h"
#include "text/unicode.h"

namespace jebena {
namespace {

// The lines that are not blank, trimmed. zlib passes a plain file through.
class Lines {
 public:
  Lines(const std::string& path, gzFile file) : path_(path), file_(file, gzclose) {
    if (!file_) throw SystemError(path);
  }

  // Empty at the end of the file.
  std::string_view Next() {
    while (ReadLine()) {
      const std::string_view line = TidyLine(line_);
      // The words of an n-gram may have other spaces than ASCII's in them.
      if (TryParse<float>(SplitFirstWord(line).word)) return line;
      line_ = TidyWords(line);
      if (!line_.empty()) return line_;
    }
    int code = Z_OK;
    const std::string_view cause = gzerror(file_.get(), &code);  // It may begin with a name.
    Require(code == Z_OK, "cannot read: {}", Trim(cause.substr(cause.rfind(':') + 1)));
    return {};
  }

  [[nodiscard]] const std::string& path() const { return path_; }
  [[nodiscard]] std::string Place() const {
    return number_ == 0 ? path_ : fmt::format("{}:{}", path_, number_);
  }

 private:
  // False at the end of the file.
  bool ReadLine() {
    int byte = gzgetc(file_.get());
    if (byte < 0) return false;
    ++number_;
    for (line_.clear(); byte >= 0 && byte != '\n' && byte != '\r'; byte = gzgetc(file_.get())) {
      Require(line_.size() < kMaxLineBytes, "the line is longer than the limit of {} bytes",
              kMaxLineBytes);
      line_ += static_cast<char>(byte);
    }
    if (byte == '\r') byte = gzgetc(file_.get());
    if (byte >= 0 && byte != '\n') gzungetc(byte, file_.get());
    return true;
  }

  std::string path_;
  std::unique_ptr<gzFile_s, decltype(&gzclose)> file_;
  std::string line_;
  int64_t number_ = 0;
};

void ExpectLine(std::string_view line, std::string_view expected) {
  Require(line == expected, "expected {}, found {}", expected,
          line.empty() ? "the end of the file" : Quote(line));
}

int64_t ParseCount(std::string_view line, int order) {
  const std::vector<std::string_view> sides = Split(SplitFirstWord(line).rest, '=');
  Require(sides.size() == 2 && TryParse<int>(Trim(sides[0])) == order,
          "expected `ngram {}=count`, found {}", order, Quote(line));
  return Parse<int64_t>(Trim(sides[1]));
}

float ParseWeight(std::string_view text) {
  constexpr float kLimit = 1e4;
  const auto weight = Parse<float>(text);
  if (!(weight < kLimit)) throw Error("expected the log of a weight, found {}", Quote(text));
  return weight < -kLimit ? -HUGE_VALF : weight;
}

class ArpaParser {
 public:
  ArpaParser(Lines& lines, const Vocabulary& vocabulary) : lines_(lines), vocabulary_(vocabulary) {}

  NgramModel Parse() && {
    ReadHeader();
    for (int order = 1; order <= Size(declared_); ++order) ReadSection(order);
    ExpectLine(line_, "\\end\\");
    // The checksum of a gzipped file comes last.
    while (Advance()) Require(line_ != "\\data\\", "a second language model begins here");
    CheckCounts();
    return std::move(model_);
  }

 private:
  bool Advance() { return !(line_ = lines_.Next()).empty(); }

  void ReadHeader() {
    while (Advance() && line_ != "\\data\\") continue;
    Require(!line_.empty(), "expected an ARPA language model, found no line \\data\\");
    for (Advance(); line_.starts_with("ngram") || declared_.empty(); Advance()) {
      declared_.push_back(ParseCount(line_, Size(declared_) + 1));
    }
  }

  void ReadSection(int order) {
    const std::string title = fmt::format("\\{}-grams:", order);
    int64_t& count = found_.emplace_back(0);
    if (declared_[order - 1] == 0 && line_ != title) return;
    ExpectLine(line_, title);
    for (; Advance() && !line_.starts_with('\\'); ++count) AddNgram(order);
    Require(!line_.empty(), "the file is cut short: it ends before \\end\\");
    Require(count <= declared_[order - 1], "{}", Miscount(order));
  }

  [[nodiscard]] std::string Miscount(int order) const {
    return fmt::format("the header promises {} {}-grams, but there are {}", declared_[order - 1],
                       order, found_[order - 1]);
  }

  // Recipes remove n-grams with grep, and the model backs off in their place. A unigram has nothing
  // to back off to, so fewer of those pass only if longer n-grams show that no word lost its own.
  void CheckCounts() const {
    const auto has_unigram = [&](const auto& word) {
      const std::optional<int> unigram = model_.Find(NgramModel::kEmpty, word.second);
      return word.second == NgramModel::kStartWord || (unigram && model_[*unigram].probability);
    };
    Require(found_[0] == declared_[0] ||
                (model_.order() > 1 && std::ranges::all_of(word_ids_, has_unigram)),
            "{}, so words are missing", Miscount(1));
    for (int order = 1; order <= Size(found_); ++order) {
      if (found_[order - 1] < declared_[order - 1]) Warn("{}: {}", lines_.path(), Miscount(order));
    }
  }

  // Toolkits split at ASCII's spaces alone. So another space separates only outside a unigram's
  // word.
  [[nodiscard]] std::vector<std::string_view> Fields(int order) const {
    std::vector<std::string_view> fields;
    for (const std::string_view field : Words(line_)) {
      if (order == 1 ? fields.size() == 1 : word_ids_.contains(std::string(field))) {
        fields.push_back(field);
      } else {
        std::ranges::copy(SplitAtUnicodeSpaces(field), std::back_inserter(fields));
      }
    }
    return fields;
  }

  int WordId(std::string_view written) {
    const auto [entry, is_new] = word_ids_.try_emplace(std::string(written));
    if (!is_new) return entry->second;
    vocabulary_.CheckEncoding(written);
    const int known = Size(model_.words().symbols());
    entry->second = model_.words().Add(vocabulary_.Spelling(written));
    if (entry->second < known && entry->second > NgramModel::kEndWord)
      merged_.insert(entry->second);
    return entry->second;
  }

  void AddNgram(int order) {
    const std::vector<std::string_view> fields = Fields(order);
    if (Size(fields) != order + 1 && Size(fields) != order + 2) {
      throw Error("expected a log-probability, {} word(s) and perhaps a back-off weight, found {}",
                  order, Quote(line_));
    }
    const float probability = ParseWeight(fields[0]);
    Require(probability < 1e-3F, "a log-probability cannot be above 0, found {}", fields[0]);
    float backoff = Size(fields) == order + 2 ? ParseWeight(fields.back()) : 0;
    // No history is as long as the longest n-grams, so their back-off weights mean nothing.
    if (order == Size(declared_)) backoff = 0;

    int number = NgramModel::kEmpty;
    bool history_is_merged = false;
    for (int place = 1; place <= order; ++place) {
      history_is_merged |= merged_.contains(model_[number].word);
      number = model_.Extend(number, WordId(fields[place]));
    }
    NgramModel::Ngram& ngram = model_[number];
    const std::optional<float> other = ngram.probability;
    if (other && !history_is_merged && !merged_.contains(ngram.word)) {
      throw Error("the n-gram of {} is listed twice", Quote(line_));
    }
    if (!other || probability > *other) {
      ngram.probability = probability;
      ngram.backoff = backoff;
    }
    // After one history, the forms of a word add up. Of two histories, the likelier n-gram stays.
    if (other && !history_is_merged) {
      ngram.probability = std::log10(std::pow(10.0F, *other) + std::pow(10.0F, probability));
    }
  }

  Lines& lines_;
  const Vocabulary& vocabulary_;
  std::string_view line_;
  std::vector<int64_t> declared_;  // The numbers of n-grams, by order.
  std::vector<int64_t> found_;
  std::unordered_map<std::string, int> word_ids_;  // As the file writes them.
  std::set<int> merged_;                           // The words that it writes in several forms.
  NgramModel model_;
};

NgramModel ParseLines(Lines lines, const Vocabulary& vocabulary) {
  try {
    return ArpaParser(lines, vocabulary).Parse();
  } catch (Error& error) {
    error.AddContext(lines.Place());
    throw;
  }
}

}  // namespace

NgramModel ReadArpa(const std::string& path, const Vocabulary& vocabulary) {
  return ParseLines({path, gzopen(path.c_str(), "rbe")}, vocabulary);
}

NgramModel ReadArpa(Input& input) {
  NgramModel model = ParseLines({input.name(), gzdopen(dup(input.descriptor()), "rb")}, {});
  input.PeekByte();  // At its end, a command that has failed throws.
  return model;
}

void WriteArpa(std::string_view name, const NgramModel& model) {
  const std::vector<bool> is_history = model.AreHistories();
  Output output(name);
  output.Write("\\data\\\n");
  for (int order = 1; order <= model.order(); ++order) {
    output.Write(fmt::format("ngram {}={}\n", order, model.by_order()[order].size()));
  }
  for (int order = 1; order <= model.order(); ++order) {
    std::vector<std::pair<std::string, int>> sorted;  // Some toolkits insist on that.
    for (const int number : model.by_order()[order]) {
      std::string words = model.words().SymbolOf(model[number].word);
      for (int at = model[number].history; at != NgramModel::kEmpty; at = model[at].history) {
        words.insert(0, model.words().SymbolOf(model[at].word) + ' ');
      }
      sorted.emplace_back(std::move(words), number);
    }
    std::sort(sorted.begin(), sorted.end());
    output.Write(fmt::format("\n\\{}-grams:\n", order));
    for (const auto& [words, number] : sorted) {
      output.Write(fmt::format("{:.6f}\t{}", model[number].probability.value(), words));
      output.Write(is_history[number] ? fmt::format("\t{:.6f}\n", model[number].backoff) : "\n");
    }
  }
  output.Write("\n\\end\\\n");
  output.Commit();
}

}  // namespace jebena
