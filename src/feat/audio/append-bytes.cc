#include "feat/audio/append-bytes.h"

#include <algorithm>
#include <span>

namespace jebena {

int64_t AppendBytes(Input& input, int64_t limit, std::string& bytes) {
  constexpr int64_t kPipeStep = 1 << 16;
  int64_t done = 0;
  while (done < limit && input.PeekByte() != Input::kEnd) {
    const int64_t step =
        std::clamp<int64_t>(input.BytesLeft().value_or(kPipeStep), 1, limit - done);
    const size_t start = bytes.size();
    bytes.resize(start + step);
    const size_t count = input.ReadUpTo(std::span(bytes).subspan(start));
    bytes.resize(start + count);
    done += static_cast<int64_t>(count);
  }
  return done;
}

}  // namespace jebena
