#pragma once

#include <bit>

namespace jebena {

static_assert(std::endian::native == std::endian::little, "binary files are little-endian");

// Every object has both forms. A binary one starts with the two bytes \0B.
enum class Encoding { kBinary, kText };

// The encoding that a --binary option asks for.
constexpr Encoding BinaryIf(bool binary) { return binary ? Encoding::kBinary : Encoding::kText; }

}  // namespace jebena
