#include "graphs/arpa.h"

#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <memory>

#include "base/error.h"
#include "base/limits.h"
#include "base/text.h"
#include "io/output.h"
#include "io/text-line.h"

namespace jebena {
namespace {

// The lines that are not blank, trimmed. zlib passes a plain file through.
class Lines {
 public:
  explicit Lines(const std::string& path)
      : path_(path), file_(gzopen(path.c_str(), "rbe"), gzclose) {
    if (!file_) throw SystemError(path);
  }

  // Empty at the end of the file.
  std::string_view Next() {
    while (ReadLine()) {
      if (const std::string_view line = TidyLine(line_); !line.empty()) return line;
    }
    int code = Z_OK;
    const std::string_view cause = gzerror(file_.get(), &code);  // It may begin with the path.
    Require(code == Z_OK, "cannot read: {}",
            cause.starts_with(path_) ? cause.substr(path_.size() + 2) : cause);
    return {};
  }

  [[nodiscard]] std::string Place() const {
    return number_ == 0 ? path_ : fmt::format("{}:{}", path_, number_);
  }

 private:
  // False at the end of the file.
  bool ReadLine() {
    int byte = gzgetc(file_.get());
    if (byte < 0) return false;
    ++number_;
    for (line_.clear(); byte >= 0 && byte != '\n'; byte = gzgetc(file_.get())) {
      Require(line_.size() < kMaxLineBytes, "the line is longer than the limit of {} bytes",
              kMaxLineBytes);
      line_ += static_cast<char>(byte);
    }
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

int AddNgram(std::string_view line, int order, NgramModel& model) {
  const std::vector<std::string_view> fields = Words(line);
  if (Size(fields) != order + 1 && Size(fields) != order + 2) {
    throw Error("expected a log-probability, {} word(s) and perhaps a back-off weight, found {}",
                order, Quote(line));
  }
  int number = NgramModel::kEmpty;
  for (int place = 1; place <= order; ++place) {
    number = model.Extend(number, model.words().Add(fields[place]));
  }
  NgramModel::Ngram& ngram = model[number];
  if (ngram.probability) throw Error("the n-gram of {} is listed twice", Quote(line));
  ngram.probability = ParseWeight(fields[0]);
  Require(ngram.probability < 1e-3F, "a log-probability cannot be above 0, found {}", fields[0]);
  if (Size(fields) == order + 2) ngram.backoff = ParseWeight(fields.back());
  return number;
}

NgramModel ParseArpa(Lines& lines) {
  std::string_view line = lines.Next();
  while (!line.empty() && line != "\\data\\") line = lines.Next();
  Require(!line.empty(), "expected an ARPA language model, found no line \\data\\");

  std::vector<int64_t> counts;
  for (line = lines.Next(); line.starts_with("ngram") || counts.empty(); line = lines.Next()) {
    counts.push_back(ParseCount(line, Size(counts) + 1));
  }
  NgramModel model;
  for (int order = 1; order <= Size(counts); ++order) {
    const std::string title = fmt::format("\\{}-grams:", order);
    if (counts[order - 1] == 0 && line != title) continue;
    ExpectLine(line, title);
    int64_t count = 0;
    for (line = lines.Next(); !line.empty() && !line.starts_with('\\'); line = lines.Next()) {
      // No history is as long as the longest n-grams, so their back-off weights mean nothing.
      const int number = AddNgram(line, order, model);
      if (order == Size(counts)) model[number].backoff = 0;
      ++count;
    }
    Require(!line.empty(), "the file is cut short: it ends before \\end\\");
    Require(count == counts[order - 1], "the header promises {} {}-grams, but there are {}",
            counts[order - 1], order, count);
  }
  ExpectLine(line, "\\end\\");
  while (!lines.Next().empty()) continue;  // The checksum of a gzipped file comes last.
  return model;
}

}  // namespace

NgramModel ReadArpa(const std::string& path) {
  Lines lines(path);
  try {
    return ParseArpa(lines);
  } catch (Error& error) {
    error.AddContext(lines.Place());
    throw;
  }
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
