#include "nnet/components/device-tensors.h"

#include "base/integers.h"
#include "nnet/components/tensors.h"

namespace jebena {

CuSubMatrix DeviceTensors::Allocate(const void* member, int rows, int cols) {
  return by_member_.emplace(member, backend_).first->second.Resize(rows, cols);
}

void DeviceTensors::AppendZeros(Component& component) {
  OfComponent& list = lists_.emplace_back();
  if (!component.update()) return;
  for (const HostTensor& tensor : TensorsOf(component, Field::Role::kParameter)) {
    list.parameters.push_back(Allocate(tensor.member, tensor.rows, tensor.cols));
    backend_.Run(op::Fill{list.parameters.back()});
  }
  for (const Statistic& statistic : StatisticsOf(component)) {
    list.statistics.push_back(Allocate(statistic.member, 1, Size(statistic.sums)));
    backend_.Run(op::Fill{list.statistics.back()});
  }
}

void DeviceTensors::AppendValues(Component& component) {
  OfComponent& list = lists_.emplace_back();
  for (const HostTensor& tensor : TensorsOf(component, Field::Role::kParameter)) {
    list.parameters.push_back(Allocate(tensor.member, tensor.rows, tensor.cols));
    backend_.Upload(list.parameters.back(), tensor.values);
    values_.push_back(list.parameters.back());
  }
  for (const HostTensor& tensor : TensorsOf(component, Field::Role::kConstant)) {
    values_.push_back(Allocate(tensor.member, tensor.rows, tensor.cols));
    backend_.Upload(values_.back(), tensor.values);
  }
  for (const Statistic& statistic : StatisticsOf(component)) {
    list.statistics.push_back(Allocate(statistic.member, 1, Size(statistic.sums)));
    backend_.Upload(list.statistics.back(), Vector(statistic.sums.begin(), statistic.sums.end()));
  }
}

void DeviceTensors::FreezeAllButStatistics() const {
  for (const CuSubMatrix& tensor : values_) backend_.Freeze(*tensor.buffer());
}

void DeviceTensors::DownloadParameters(int index, Component& component) const {
  auto view = lists_[index].parameters.begin();
  for (const HostTensor& tensor : TensorsOf(component, Field::Role::kParameter)) {
    backend_.Download(*view++, tensor.values);
  }
}

void DeviceTensors::DownloadStatistics(int index, Component& component) const {
  std::vector<Statistic> statistics;
  for (const CuSubMatrix& view : lists_[index].statistics) {
    const Matrix sums = Download(backend_, view);
    statistics.push_back({.sums = {sums.values().begin(), sums.values().end()}});
  }
  SetStatistics(component, statistics);
}

}  // namespace jebena
