#include "io/mapped-file.h"

#include <sys/mman.h>

#include "base/error.h"

namespace jebena {

MappedFile::MappedFile(const Input& input)
    : size_(input.offset() + input.BytesLeft().value_or(0)),
      data_(mmap(nullptr, size_, PROT_READ, MAP_PRIVATE, input.descriptor(), 0)) {
  if (data_ == MAP_FAILED) throw SystemError("cannot read");
}

MappedFile::~MappedFile() { munmap(data_, size_); }

void MappedFile::Release() const { madvise(data_, size_, MADV_DONTNEED); }

}  // namespace jebena
