#include "matrix/sum.h"

#include <list>

#include "base/integers.h"
#include "base/log.h"
#include "io/table-lookup.h"
#include "io/tally.h"
#include "matrix/matrix-codec.h"

namespace jebena {
namespace {

std::span<float> Values(Matrix& matrix) { return matrix.values(); }
std::span<const float> Values(const Matrix& matrix) { return matrix.values(); }
std::span<float> Values(Vector& vector) { return vector; }
std::span<const float> Values(const Vector& vector) { return vector; }
std::string Shape(const Matrix& matrix) {
  return fmt::format("{} x {}", matrix.rows(), matrix.cols());
}
std::string Shape(const Vector& vector) { return std::to_string(vector.size()); }

template <class T>
class Sum {
 public:
  explicit Sum(const SumOptions& options) : options_(options) {}

  // `input` is the position of the term's source among the arguments.
  void Add(const T& term, int input) {
    if (terms_++ == 0) {
      result_ = term;
      sums_.resize(Values(term).size());
    }
    Require(Shape(term) == Shape(result_), "the size is {}, and that of the first term is {}",
            Shape(term), Shape(result_));
    const double scale = input == 0 ? options_.first_scale : input == 1 ? options_.second_scale : 1;
    for (size_t i = 0; i < sums_.size(); ++i) sums_[i] += scale * Values(term)[i];
  }

  // An absent term counts as zero in an average.
  void AddAbsent() { ++terms_; }

  const T& Result() {
    const double divisor = options_.average ? static_cast<double>(terms_) : 1;
    for (size_t i = 0; i < sums_.size(); ++i) {
      Values(result_)[i] = static_cast<float>(sums_[i] / divisor);
    }
    return result_;
  }

 private:
  SumOptions options_;
  T result_;
  std::vector<double> sums_;
  int64_t terms_ = 0;
};

template <class T>
void SumByKey(const std::vector<std::string>& inputs, const std::string& output,
              const SumOptions& options) {
  TableReader<T> first(inputs.front());
  std::list<TableLookup<T>> others(inputs.begin() + 1, inputs.end());
  TableWriter<T> writer(output);
  ForEachEntry(first, [&](const std::string& key, const T& first_term) {
    Sum<T> sum(options);
    int input = 0;
    sum.Add(first_term, input);
    for (TableLookup<T>& table : others) {
      ++input;
      if (const T* term = table.Find(key)) {
        WithContext(table.name(), [&] { sum.Add(*term, input); });
      } else {
        Warn("{} has no entry for {}, which counts as zero", table.name(), Quote(key));
        sum.AddAbsent();
      }
    }
    writer.Write(key, sum.Result());
  });
  for (TableLookup<T>& table : others) table.Close();
  writer.Commit();
}

}  // namespace

void SumOptions::Bind(Options& options) {
  options.Bind("average", average, "Divide by the number of terms");
  options.Bind("binary", binary, "Write a single file in binary form");
}

template <class T>
void SumObjects(const std::vector<std::string>& inputs, const std::string& output,
                const SumOptions& options) {
  if (IsTableSpecifier(output)) return SumByKey<T>(inputs, output, options);
  Sum<T> sum(options);
  if (inputs.size() == 1 && IsTableSpecifier(inputs.front())) {
    TableReader<T> table(inputs.front());
    ForEachEntry(table, [&](const std::string&, const T& term) {
      if (Values(term).empty()) throw ItemError("it is empty");
      sum.Add(term, 0);
    });
  } else {
    for (int input = 0; input < Size(inputs); ++input) {
      const T term = ReadObject<T>(inputs[input]);
      WithContext(inputs[input], [&] { sum.Add(term, input); });
    }
  }
  WriteObject(output, sum.Result(), BinaryIf(options.binary));
}

template void SumObjects<Matrix>(const std::vector<std::string>&, const std::string&,
                                 const SumOptions&);
template void SumObjects<Vector>(const std::vector<std::string>&, const std::string&,
                                 const SumOptions&);

}  // namespace jebena
