#include "nnet/components/device-tensors.h"

#include "base/integers.h"
#include "nnet/components/tensors.h"

namespace jebena {

CuSubMatrix DeviceTensors::Allocate(const void* member, int rows, int cols) {
  const CuSubMatrix view = by_member_.emplace(member, backend_).first->second.Resize(rows, cols);
  backend_.Run(op::Fill{view});
  return view;
}

void DeviceTensors::AppendZeros(Component& component) {
  OfComponent& list = lists_.emplace_back();
  for (const HostTensor& tensor : TensorsOf(component, Field::Role::kParameter)) {
    list.parameters.push_back(Allocate(tensor.member, tensor.rows, tensor.cols));
  }
}

void DeviceTensors::AppendValues(Component& component) {
  AppendZeros(component);
  for (const HostTensor& tensor : TensorsOf(component, Field::Role::kParameter)) {
    backend_.Upload(by_member_.at(tensor.member).view(), tensor.values);
  }
  for (const HostTensor& tensor : TensorsOf(component, Field::Role::kConstant)) {
    backend_.Upload(Allocate(tensor.member, tensor.rows, tensor.cols), tensor.values);
  }
  for (const Statistic& statistic : StatisticsOf(component)) {
    const CuSubMatrix sums = Allocate(statistic.member, 1, Size(statistic.sums));
    backend_.Upload(sums, Vector(statistic.sums.begin(), statistic.sums.end()));
    lists_.back().statistics.push_back(sums);
  }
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
