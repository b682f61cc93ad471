#include "nnet/components/device-tensors.h"

#include <deque>

#include "base/integers.h"
#include "nnet/components/tensors.h"

namespace jebena {
namespace {

// The statistics as rows of floats, which `storage` keeps.
std::vector<HostTensor> SumsOf(const Component& component, std::deque<Vector>& storage) {
  std::vector<HostTensor> rows;
  for (const Statistic& statistic : StatisticsOf(component)) {
    Vector& sums = storage.emplace_back(statistic.sums.begin(), statistic.sums.end());
    rows.push_back({statistic.member, sums, 1, Size(sums)});
  }
  return rows;
}

}  // namespace

DeviceTensors::DeviceTensors(Backend& backend, std::span<Component* const> components,
                             Contents contents)
    : backend_(backend),
      parameters_(LayOut(components, contents, Field::Role::kParameter)),
      statistics_(LayOut(components, contents, Field::Role::kSum)),
      constants_(LayOut(components.first(contents == Contents::kValues ? components.size() : 0),
                        contents, Field::Role::kConstant)) {}

FlatBuffer DeviceTensors::LayOut(std::span<Component* const> components, Contents contents,
                                 Field::Role role) {
  std::deque<Vector> sums;
  std::vector<std::vector<HostTensor>> tensors;
  std::vector<std::vector<FlatBuffer::Shape>> shapes;
  for (Component* component : components) {
    tensors.push_back(role == Field::Role::kSum ? SumsOf(*component, sums)
                                                : TensorsOf(*component, role));
    shapes.emplace_back();
    for (const HostTensor& tensor : tensors.back())
      shapes.back().push_back({tensor.rows, tensor.cols});
  }
  FlatBuffer buffer(backend_, shapes);
  for (int c = 0; c < Size(components); ++c) {
    auto view = buffer.Segment(c).begin();
    for (const HostTensor& tensor : tensors[c]) {
      if (contents == Contents::kValues) backend_.Upload(*view, tensor.values);
      by_member_.emplace(tensor.member, *view++);
    }
  }
  return buffer;
}

void DeviceTensors::FreezeAllButStatistics() const {
  for (const FlatBuffer* values : {&parameters_, &constants_})
    backend_.Freeze(*values->chunks().buffer());
}

void DeviceTensors::CopyBack(int index, Component& component) const {
  auto view = parameters_.Segment(index).begin();
  for (const HostTensor& tensor : TensorsOf(component, Field::Role::kParameter)) {
    backend_.Download(*view++, tensor.values);
  }
  // A trip through float sums would cost a frozen variance some digits.
  if (component.GetTraits().statistics_frozen) return;
  std::vector<Statistic> statistics;
  for (const CuSubMatrix& row : statistics_.Segment(index)) {
    const Matrix sums = Download(backend_, row);
    statistics.push_back({.sums = {sums.values().begin(), sums.values().end()}});
  }
  SetStatistics(component, statistics);
}

}  // namespace jebena
