#include "io/reader.h"

#include "base/limits.h"
#include "base/text.h"
#include "io/text-line.h"

namespace jebena {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view kNumberStops = "];,";

// Whether the next byte is the last of a line: an LF, or a CR that no LF follows.
bool EndsLine(Input& input) {
  if (input.PeekByte() != '\r') return input.PeekByte() == '\n';
  if (input.Peek(2) == "\r\n") return false;
  const std::string_view ahead = input.Peek(kMaxTokenBytes).substr(1);
  const size_t next = ahead.find_first_not_of(" \t\r");
  if (next == std::string_view::npos) return true;
  if (ahead[next] == '\n') return false;
  // As `paste` leaves it. The rest of the line would become an entry of its own.
  Require((ahead[0] != ' ' && ahead[0] != '\t') || ahead.find('\n') == std::string_view::npos,
          "found a CR in the middle of a line");
  return true;
}

}  // namespace

void Reader::ThrowEndedEarly() { throw Error("the data ends too early"); }

std::string Reader::Place() const {
  std::string place = input_.name();
  if (!counts_lines_) {
    place += fmt::format(": byte {}", input_.offset());
  } else if (input_.offset() > 0 || input_.BytesLeft()) {  // A silent command has no line 1.
    place += fmt::format(":{}", line_ - (line_just_ended_ ? 1 : 0));
  }
  if (!key_.empty()) place += ": key " + Quote(key_);
  return place;
}

void Reader::Seek(int64_t offset) {
  counts_lines_ = false;
  input_.Seek(offset);
}

void Reader::SkipByteOrderMark() {
  if (input_.offset() > 0) return;
  Require(!input_.SkipIf("\xFF\xFE") && !input_.SkipIf("\xFE\xFF"),
          "expected UTF-8 text, but the file is saved as UTF-16");
  input_.SkipIf(kByteOrderMark);
}

void Reader::BeginObject() {
  SkipByteOrderMark();
  binary_ = input_.SkipIf("\0B"sv);
  if (binary_) counts_lines_ = false;
}

void Reader::BeginBinary() {
  binary_ = true;
  counts_lines_ = false;
}

// For messages a newline belongs to the line that it ends.
void Reader::SkipByte() {
  line_just_ended_ = EndsLine(input_);
  if (line_just_ended_) ++line_;
  input_.Skip(1);
}

void Reader::SkipSpace() {
  do {
    while (IsSpace(input_.PeekByte())) SkipByte();
  } while (line_just_ended_ && input_.SkipIf(kByteOrderMark));
  if (input_.PeekByte() != Input::kEnd) line_just_ended_ = false;
}

int Reader::PeekItem() {
  if (!binary_) SkipSpace();
  return input_.PeekByte();
}

bool Reader::AcceptLineEnd() {
  while (IsSpace(input_.PeekByte())) {
    SkipByte();
    if (line_just_ended_) return true;
  }
  return input_.PeekByte() == Input::kEnd;
}

bool Reader::AcceptSymbol(char symbol) {
  SkipSpace();
  return input_.SkipIf({&symbol, 1});
}

std::string_view Reader::PeekWord(std::string_view stops) {
  SkipSpace();
  for (size_t length = 0; length <= kMaxTokenBytes; ++length) {
    const std::string_view ahead = input_.Peek(length + 1);
    if (ahead.size() == length || IsSpace(ahead[length]) ||
        (length > 0 && stops.find(ahead[length]) != std::string_view::npos)) {
      return ahead.substr(0, length);
    }
  }
  throw Error("a word is longer than the limit of {} bytes", kMaxTokenBytes);
}

std::string_view Reader::Word(std::string_view stops) {
  const std::string_view word = PeekWord(stops);
  if (word.empty()) ThrowEndedEarly();
  input_.Skip(word.size());
  return word;
}

std::string Reader::Line() {
  std::string line;
  line_just_ended_ = false;
  for (int c = input_.PeekByte(); c != Input::kEnd; c = input_.PeekByte()) {
    SkipByte();
    if (line_just_ended_) break;
    Require(line.size() < kMaxLineBytes, "the line is longer than the limit of {} bytes",
            kMaxLineBytes);
    line += static_cast<char>(c);
  }
  while (line.ends_with('\r')) line.pop_back();
  return line;
}

std::string Reader::Token() {
  std::string token(Word());
  // A newline stays: it may be the end of a table entry.
  if (input_.PeekByte() == ' ' || input_.PeekByte() == '\t') input_.Skip(1);
  return token;
}

void Reader::Expect(std::string_view token) {
  const std::string found = Token();
  if (found == token) return;
  if (input_.PeekByte() == Input::kEnd && token.starts_with(found)) ThrowEndedEarly();
  throw Error("expected {}, found {}", token, Quote(found));
}

bool Reader::Accept(std::string_view token) {
  if (PeekItem() != token.front() || PeekWord("") != token) return false;
  Token();
  return true;
}

bool Reader::Bool() {
  PeekItem();
  const char letter = Raw<char>();
  if (letter != 'T' && letter != 'F') throw Error("expected T or F, found {}", Quote({&letter, 1}));
  return letter == 'T';
}

int Reader::Int() {
  if (!binary_) return Parse<int>(Word(kNumberStops));
  const auto size = Raw<uint8_t>();
  Require(size == sizeof(int32_t), "expected an integer, found the size byte {}", size);
  return Raw<int32_t>();
}

int Reader::Count() {
  const int count = Int();
  Require(count >= 0, "a size cannot be negative, found {}", count);
  return count;
}

float Reader::Float() {
  return binary_ ? static_cast<float>(Double()) : Parse<float>(Word(kNumberStops));
}

double Reader::Double() {
  if (!binary_) return Parse<double>(Word(kNumberStops));
  const auto size = Raw<uint8_t>();
  if (size == sizeof(float)) return Raw<float>();
  Require(size == sizeof(double), "expected a number, found the size byte {}", size);
  return Raw<double>();
}

std::vector<int> Reader::IntVector() {
  if (binary_) {
    Require(Raw<uint8_t>() == sizeof(int32_t), "expected a vector of integers");
    return RawArray<int>(Raw<int32_t>());
  }
  Require(AcceptSymbol('['), "expected [ to open a vector of integers");
  std::vector<int> values;
  while (!AcceptSymbol(']')) values.push_back(Int());
  return values;
}

int64_t Reader::TrustedCount(int64_t count, size_t element_bytes) {
  constexpr int64_t kAlwaysTrusted = 1 << 18;
  Require(count >= 0, "a size cannot be negative, found {}", count);
  if (count <= kAlwaysTrusted) return count;
  const std::optional<int64_t> left = input_.BytesLeft();
  if (!left) return kAlwaysTrusted;
  Require(count <= *left / static_cast<int64_t>(element_bytes),
          "the data ends too early: {} values are announced, and {} bytes are left", count, *left);
  return count;
}

}  // namespace jebena
