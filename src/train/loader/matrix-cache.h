// The matrices that were read lately, so that an utterance's many chunks cost one reading.
#pragma once

#include <list>
#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

#include "matrix/general-matrix.h"

namespace jebena {

class MatrixCache {
 public:
  using Pointer = std::shared_ptr<const GeneralMatrix>;

  // Takes an extended file name. Several threads may call it.
  Pointer Read(const std::string& location);

 private:
  struct Entry {
    std::string location;
    Pointer matrix;
    size_t bytes;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  // The latest first.
  std::unordered_map<std::string, std::list<Entry>::iterator> by_location_;
  size_t bytes_ = 0;
};

}  // namespace jebena
