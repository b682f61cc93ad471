// Fields of a file that lies in memory. What lies beyond its end reads as nothing, or as 0.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>

namespace jebena {

inline std::string_view Field(std::string_view file, uint64_t offset,
                              uint64_t size = std::string_view::npos) {
  return file.substr(std::min<uint64_t>(offset, file.size()), size);
}

inline uint64_t BigEndian(std::string_view file, uint64_t offset, int size) {
  uint64_t value = 0;
  for (const char byte : Field(file, offset, size)) value = value << 8 | static_cast<uint8_t>(byte);
  return value;
}

inline uint64_t LittleEndian(std::string_view file, uint64_t offset, int size) {
  uint64_t value = 0;
  for (int i = size - 1; i >= 0; --i) value = value << 8 | BigEndian(file, offset + i, 1);
  return value;
}

}  // namespace jebena
