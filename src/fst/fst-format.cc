#include "fst/fst-format.h"

#include "base/limits.h"
#include "io/file-kind.h"

namespace jebena {
namespace {

constexpr std::string_view kMagic = "\xd6\xfd\xb2\x7e";
constexpr int32_t kSymbolTableMagic = 2125658996;
constexpr int32_t kAlignedVersion = 1;  // Of const and compact FSTs.
enum Flag : uint32_t { kInputSymbols = 1, kOutputSymbols = 2, kAligned = 4 };

std::string ReadString(Reader& reader) {
  const auto size = reader.Raw<uint32_t>();
  Require(size <= kMaxTokenBytes, "a name is longer than the limit of {} bytes", kMaxTokenBytes);
  std::string text(size, '\0');
  reader.Bytes(text);
  return text;
}

void WriteString(Writer& writer, std::string_view text) {
  writer.Raw(Size(text));
  writer.Bytes(text);
}

int ReadStateNumber(Reader& reader) {
  const auto number = reader.Raw<int64_t>();
  Require(number >= -1 && number < std::numeric_limits<int>::max(),
          "expected a number of states, found {}", number);
  return static_cast<int>(number);
}

template <class Visit>
void ForEachSymbol(Reader& reader, const Visit& visit) {
  Require(reader.Raw<int32_t>() == kSymbolTableMagic, "expected a symbol table");
  ReadString(reader);
  reader.Raw<int64_t>();  // The next free number.
  for (auto left = reader.Raw<int64_t>(); left > 0; --left) {
    const std::string symbol = ReadString(reader);
    visit(symbol, reader.Raw<int64_t>());
  }
}

// Relabelling for look-ahead gives all unused symbols one number. The first of them keeps it.
SymbolTable ReadSymbolTable(Reader& reader) {
  SymbolTable table(reader.input().name());
  ForEachSymbol(reader, [&](const std::string& symbol, int64_t number) {
    if (number < 0 || number >= std::numeric_limits<int>::max()) return;
    if (!table.Has(static_cast<int>(number)) && !table.Find(symbol)) {
      table.Insert(symbol, static_cast<int>(number));
    }
  });
  table.Sort();
  return table;
}

void WriteSymbolTable(Writer& writer, const SymbolTable& table) {
  writer.Raw(kSymbolTableMagic);
  WriteString(writer, "words");
  writer.Raw<int64_t>(table.next_number());
  writer.Raw<int64_t>(Size(table.symbols()));
  for (const auto& [number, symbol] : table.symbols()) {
    WriteString(writer, symbol);
    writer.Raw<int64_t>(number);
  }
}

}  // namespace

FstHeader FstHeader::Read(Reader& reader) {
  reader.Raw<int32_t>();  // BeginFst has seen the magic number.
  FstHeader header{.type = ReadString(reader), .arc_type = ReadString(reader)};
  header.version = reader.Raw<int32_t>();
  const auto flags = reader.Raw<uint32_t>();
  header.is_aligned = (flags & kAligned) != 0 || header.version == kAlignedVersion;
  header.properties = reader.Raw<uint64_t>();
  header.start = ReadStateNumber(reader);
  header.num_states = ReadStateNumber(reader);
  header.num_arcs = reader.Raw<int64_t>();
  if ((flags & kInputSymbols) != 0) ForEachSymbol(reader, [](const std::string&, int64_t) {});
  if ((flags & kOutputSymbols) != 0) header.output_symbols = ReadSymbolTable(reader);
  return header;
}

void FstHeader::Write(Writer& writer, const SymbolTable* words) const {
  writer.Bytes(kMagic);
  WriteString(writer, type);
  WriteString(writer, arc_type);
  writer.Raw<int32_t>(version);
  writer.Raw(words != nullptr ? uint32_t{kOutputSymbols} : uint32_t{0});
  writer.Raw(properties);
  for (const int64_t number : {int64_t{start}, int64_t{num_states}, num_arcs}) writer.Raw(number);
  if (words != nullptr) WriteSymbolTable(writer, *words);
}

Encoding BeginFst(Reader& reader, std::string_view what) {
  Input& input = reader.input();
  if (input.PeekByte() == static_cast<unsigned char>(kMagic[0])) {
    reader.BeginBinary();
    Require(kMagic.starts_with(input.Peek(kMagic.size())), "expected {}, found {}", what,
            Quote(input.Peek(kMagic.size())));
    return Encoding::kBinary;
  }
  const bool has_own_file = input.offset() == 0;
  reader.BeginObject();
  const int first = input.PeekByte();
  if (reader.binary() || !(IsSpace(first) || (first >= '0' && first <= '9'))) {
    ExpectOpening(reader, "OpenFst's header or a state's number", what);  // Says what it is.
  }
  if (has_own_file) reader.SkipSpace();
  return Encoding::kText;
}

void ForEachFstLine(Reader& reader,
                    const std::function<void(std::span<const std::string_view>)>& visit) {
  // Inside a table or an example, an FST starts on a new line.
  const bool is_embedded = reader.AcceptLineEnd();
  while (reader.input().PeekByte() != Input::kEnd) {
    const std::string line = reader.Line();
    const std::vector<std::string_view> fields = Words(line);
    if (fields.empty() && is_embedded) return;
    if (!fields.empty()) visit(fields);
  }
}

std::string CostToText(float cost) {
  return cost == kInfiniteCost ? "Infinity" : fmt::format("{:.7g}", cost);
}

}  // namespace jebena
