// The weights of a Hugging Face folder: model.safetensors, or the shards that an index lists. A
// file is the length of a JSON header in 8 bytes, that header, and the tensors that it describes.
#pragma once

#include <deque>
#include <filesystem>
#include <map>

#include "exchange/hugging-face/json-file.h"
#include "io/input.h"
#include "matrix/matrix.h"

namespace jebena::hugging_face {

class Safetensors {
 public:
  explicit Safetensors(const std::filesystem::path& folder);

  [[nodiscard]] bool Has(const std::string& name) const { return shard_of_.contains(name); }
  // Throws unless it has that shape and finite values. All that is read together is no more than
  // the files hold.
  Vector Read(const std::string& name, const std::vector<int64_t>& shape);

 private:
  struct Shard {
    explicit Shard(const std::filesystem::path& file);

    Input input;
    JsonObject header;
    int64_t start;  // Of the tensors.
    int64_t size;
    int64_t bytes_read = 0;
  };

  std::filesystem::path folder_;
  std::deque<Shard> shards_;
  std::map<std::string, Shard*> shard_of_;
};

}  // namespace jebena::hugging_face
