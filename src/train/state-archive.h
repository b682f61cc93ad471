// A checkpoint's file, being written or read. An object lists its state once, for both directions:
//
//   void Sync(StateArchive& archive) { archive.Sync(steps_); archive.Sync(velocity_.view()); }
#pragma once

#include <cstdint>
#include <map>
#include <string>

#include "cudamatrix/backend.h"
#include "io/reader.h"
#include "io/writer.h"
#include "matrix/matrix.h"
#include "nnet/network/network.h"

namespace jebena {

// Whether all workers of a training hold the same value of something.
enum class StateScope { kShared, kPerWorker };

class StateArchive {
 public:
  StateArchive(Backend& backend, Writer& writer) : backend_(backend), writer_(&writer) {}
  StateArchive(Backend& backend, Reader& reader) : backend_(backend), reader_(&reader) {}

  void Sync(int64_t& value);
  void Sync(double& value);
  void Sync(std::string& word);
  void Sync(Matrix& values);
  void Sync(DoubleVector& values);
  void Sync(Network& network);
  // Reading throws unless the shape is the same.
  void Sync(const CuSubMatrix& values);

  // The values have a member Sync(StateArchive&).
  template <class Key, class Value>
  void Sync(std::map<Key, Value>& items) {
    int64_t count = std::ssize(items);
    Sync(count);
    if (reader_ != nullptr) items.clear();
    auto next = items.begin();
    for (int64_t i = 0; i < count; ++i) {
      Key key = reader_ != nullptr ? Key() : (next++)->first;
      Sync(key);
      items[key].Sync(*this);
    }
  }

 private:
  Backend& backend_;
  Writer* writer_ = nullptr;
  Reader* reader_ = nullptr;
};

}  // namespace jebena
