#pragma once

#include <bit>

namespace jebena {

static_assert(std::endian::native == std::endian::little, "binary files are little-endian");

// Every object has the first two forms, and a binary one starts with the two bytes \0B. Matrices
// and vectors also have the third.
enum class Encoding { kBinary, kText, kNumpy };

// The encoding that a --binary option asks for.
constexpr Encoding BinaryIf(bool binary) { return binary ? Encoding::kBinary : Encoding::kText; }

}  // namespace jebena
