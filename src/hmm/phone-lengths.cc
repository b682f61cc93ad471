#include "hmm/phone-lengths.h"

namespace jebena {

PhoneLengths Codec<PhoneLengths>::Read(Reader& reader) {
  PhoneLengths lengths;
  const auto read_pair = [&] {
    const int phone = reader.Int();
    Require(reader.binary() || !reader.AcceptLineEnd(), "the phone {} has no length", phone);
    lengths.emplace_back(phone, reader.Int());
  };
  if (reader.binary()) {
    for (int left = reader.Count(); left > 0; --left) read_pair();
    return lengths;
  }
  while (!reader.AcceptLineEnd()) {
    Require(lengths.empty() || reader.AcceptSymbol(';'),
            "expected a semicolon after each phone and its length, as from ali-to-phones "
            "--write-lengths=true");
    read_pair();
  }
  return lengths;
}

}  // namespace jebena
