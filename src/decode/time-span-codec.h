// Kaldi's vectors of pairs of floats: `0 12 ; 12 18` in text.
#pragma once

#include "base/text.h"
#include "decode/minimum-bayes-risk.h"
#include "io/codec.h"

namespace jebena {

template <>
struct Codec<std::vector<TimeSpan>> {
  static void Write(Writer& writer, const std::vector<TimeSpan>& spans) {
    if (writer.binary()) writer.Int(Size(spans));
    for (const TimeSpan& span : spans) {
      if (!writer.binary() && &span != &spans.front()) writer.Token(";");
      writer.Float(static_cast<float>(span.begin));
      writer.Float(static_cast<float>(span.end));
    }
    writer.EndLine();
  }

  static std::vector<TimeSpan> Read(Reader& reader) {
    std::vector<TimeSpan> spans;
    const int count = reader.binary() ? reader.Count() : 0;
    while (reader.binary() ? Size(spans) < count : !reader.AcceptLineEnd()) {
      if (!reader.binary() && !spans.empty()) Require(reader.AcceptSymbol(';'), "expected ;");
      spans.emplace_back().begin = reader.binary() ? reader.Float() : Parse<float>(reader.Word());
      spans.back().end = reader.binary() ? reader.Float() : Parse<float>(reader.Word());
    }
    return spans;
  }
};

}  // namespace jebena
