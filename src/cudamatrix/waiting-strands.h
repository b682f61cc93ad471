// The strands that a back end has set aside, and their memory.
#pragma once

#include <map>
#include <utility>
#include <vector>

#include "cudamatrix/backend.h"

namespace jebena {

class WaitingStrands {
 public:
  explicit WaitingStrands(Backend& backend) : backend_(backend) {}

  // Returns the number of a new strand. The first after a join reuses the memory, if none is open.
  int Open();
  void Close() { --open_; }

  CuSubMatrix Matrix(int rows, int cols);
  void Add(int strand, const op::Task& task);

  void Join();
  void Drop();

 private:
  struct Block {
    GrowingBuffer memory;
    size_t capacity;  // In floats.
    size_t used = 0;
  };

  void AddBlock(size_t capacity);
  void ReuseMemory();

  Backend& backend_;
  std::vector<std::vector<op::Task>> strands_;
  std::map<std::pair<const Buffer*, size_t>, int> writers_;  // By the start of a result.
  int open_ = 0;
  bool is_joined_ = true;
  std::vector<Block> blocks_;
};

}  // namespace jebena
