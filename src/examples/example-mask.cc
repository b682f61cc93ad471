#include "examples/example-mask.h"

#include <algorithm>
#include <cmath>

#include "base/integers.h"
#include "base/text.h"

namespace jebena {
namespace {

constexpr std::string_view kSuffix = ":mask";

const ExampleIo* Find(std::span<const ExampleIo> ios, std::string_view name) {
  const auto found = std::ranges::find(ios, name, &ExampleIo::name);
  return found == ios.end() ? nullptr : &*found;
}

Vector ValuesOf(const ExampleIo& mask) {
  Vector values(mask.indexes.size());
  mask.values.CopyTo(values);
  return values;
}

}  // namespace

std::string MaskName(std::string_view name) { return fmt::format("{}{}", name, kSuffix); }
bool IsMask(const ExampleIo& io) { return io.name.ends_with(kSuffix); }

Vector MaskOf(std::span<const ExampleIo> ios, std::string_view name) {
  const ExampleIo* mask = Find(ios, MaskName(name));
  return mask == nullptr ? Vector() : ValuesOf(*mask);
}

ExampleIo MakeMask(const ExampleIo& masked, std::span<const float> values) {
  SparseMatrix column(1);
  for (const float value : values) {
    const SparseElement element{0, value};
    column.AppendRow({&element, value != 0 ? size_t{1} : 0});
  }
  return {MaskName(masked.name), masked.indexes, GeneralMatrix(std::move(column))};
}

void ValidateMasks(std::span<const ExampleIo> ios, std::span<const ExampleIo> others) {
  for (const ExampleIo& mask : ios) {
    if (!IsMask(mask)) continue;
    const std::string name = mask.name.substr(0, mask.name.size() - kSuffix.size());
    const ExampleIo* masked = Find(ios, name);
    if (masked == nullptr) masked = Find(others, name);
    WithContext(Quote(mask.name), [&] {
      Require(masked != nullptr && !IsMask(*masked), "the example has no input or output {}",
              Quote(name));
      Require(mask.indexes == masked->indexes, "its {} indexes are not the {} of {}",
              mask.indexes.size(), masked->indexes.size(), Quote(name));
      Require(mask.indexes.empty() || mask.values.cols() == 1, "it has {} columns; a mask has one",
              mask.values.cols());
      const Vector values = ValuesOf(mask);
      for (int row = 0; row < Size(values); ++row) {
        Require(std::isfinite(values[row]) && values[row] >= 0, "row {} is {}; expected 0 or more",
                row, values[row]);
      }
    });
  }
}

void ClearMaskedRows(GeneralMatrix& values, std::span<const float> mask) {
  if (std::find(mask.begin(), mask.end(), 0) == mask.end()) return;
  if (const SparseMatrix* sparse = values.sparse()) {
    SparseMatrix kept(sparse->cols());
    for (int row = 0; row < Size(mask); ++row)
      kept.AppendRow(sparse->Row(row).first(mask[row] == 0 ? 0 : sparse->Row(row).size()));
    values = GeneralMatrix(std::move(kept));
  } else if (std::holds_alternative<Matrix>(values.form())) {
    Matrix dense = values.ToDense();
    for (int row = 0; row < Size(mask); ++row) {
      if (mask[row] == 0) std::fill_n(dense.Row(row).begin(), dense.cols(), 0.0F);
    }
    values = GeneralMatrix(std::move(dense));
  }
}

GeneralMatrix EdgePaddedRows(const GeneralMatrix& matrix, const FrameMask& mask, int first,
                             int count) {
  std::vector<int> rows(count);
  for (int i = 0; i < count; ++i) rows[i] = std::clamp(first + i, mask.first(), mask.last());
  return matrix.SelectRows(rows);
}

void AppendFrames(std::vector<ExampleIo>& ios, const GeneralMatrix& features, const FrameMask& mask,
                  int first, int count, int first_time) {
  ios.push_back(MakeIo("input", EdgePaddedRows(features, mask, first, count), first_time));
  const std::vector<bool> on = mask.Slice(first, count);
  if (on.empty()) return;
  const Vector values(on.begin(), on.end());
  ClearMaskedRows(ios.back().values, values);
  ios.push_back(MakeMask(ios.back(), values));
}

void RequireUsable(const GeneralMatrix& features, const FrameMask& mask) {
  if (features.rows() == 0) throw ItemError("the utterance has no frames");
  mask.RequireAny();
  const std::vector<bool> on = mask.Slice(0, features.rows(), 0, features.rows() - 1);
  if (on.empty()) return RequireFinite(features);
  GeneralMatrix cleared = features;
  ClearMaskedRows(cleared, Vector(on.begin(), on.end()));
  RequireFinite(cleared);
}

}  // namespace jebena
