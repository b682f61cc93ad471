#include "hmm/phone-lengths.h"

#include "base/integers.h"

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

void Codec<PhoneLengths>::Write(Writer& writer, const PhoneLengths& lengths) {
  if (writer.binary()) writer.Int(Size(lengths));
  for (int i = 0; i < Size(lengths); ++i) {
    if (i > 0 && !writer.binary()) writer.Token(";");
    writer.Int(lengths[i].first);
    writer.Int(lengths[i].second);
  }
  writer.EndLine();
}

}  // namespace jebena
