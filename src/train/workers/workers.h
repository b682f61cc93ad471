// The processes of a synchronous training, as one of them sees them. One alone loads no plug-in.
#pragma once

#include <memory>
#include <span>

#include "train/workers/collective.h"

namespace jebena {

// Throws if the build or the machine lacks it.
const MpiPlugIn& LoadMpi();

class Workers {
 public:
  // Without `hosts`, this one is alone.
  explicit Workers(Backend& backend, Collective* hosts = nullptr);

  [[nodiscard]] int rank() const { return hosts_ != nullptr ? hosts_->rank() : 0; }
  [[nodiscard]] int size() const { return hosts_ != nullptr ? hosts_->size() : 1; }
  // It writes the files that all share.
  [[nodiscard]] bool is_leader() const { return rank() == 0; }

  // These work in place, and all workers must call them. The views are those of a flat buffer.
  void Sum(std::span<double> values);
  void Sum(const CuSubMatrix& values);
  void Average(const CuSubMatrix& values);
  void Barrier();

 private:
  Backend& backend_;
  Collective* hosts_;
  std::unique_ptr<DeviceCollective> devices_;
  std::vector<float> staging_;
};

}  // namespace jebena
