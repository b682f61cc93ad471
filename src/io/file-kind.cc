#include "io/file-kind.h"

#include <array>

#include "base/text.h"

namespace jebena {
namespace {

constexpr size_t kLongerThanAnyWord = 64;

struct Signature {
  std::string_view start;
  std::string_view kind;
};

constexpr auto kSignatures = std::to_array<Signature>({
    {"version https://git-lfs", "a Git LFS pointer; fetch the file with `git lfs pull`"},
    {"\x1f\x8b", "compressed with gzip; read it as 'gzip -dc FILE |'"},
    {"<Nnet3>", "a raw model; nnet-am-init makes an acoustic model from it"},
    {"<Nnet>", "a network of Kaldi's older nnet1 or nnet2"},
    {"<DIMENSION>", "a set of Gaussian mixtures"},
    {"<TransitionModel>", "a transition model, or an acoustic model (.mdl)"},
    {"<Topology>", "a topology"},
    {"ContextDependency", "a tree"},
    {"\xd6\xfd\xb2\x7e", "an FST"},
    {"input-node ", "a config; nnet-init makes a model from it"},
    {"component ", "a config; nnet-init makes a model from it"},
    {"input ", "an xconfig; nnet-init makes a model from it"},
});

}  // namespace

void ExpectOpening(Reader& reader, std::string_view token, std::string_view what) {
  Require(reader.PeekItem() != Input::kEnd, "expected {}, but the file {}", what,
          reader.input().offset() == 0 ? "is empty" : "is cut short");
  if (reader.Accept(token)) return;
  const std::string_view start = reader.input().Peek(kLongerThanAnyWord);
  Require(!token.starts_with(start), "expected {}, but the file is cut short", what);
  for (const Signature& signature : kSignatures) {
    Require(signature.start == token || !start.starts_with(signature.start),
            "expected {}, but this is {}", what, signature.kind);
  }
  throw Error("expected {}, which starts with {}, found {}", what, token,
              Quote(start.substr(0, 20)));
}

void ReadUpToClosing(Reader& reader, std::string_view closing, std::string_view what,
                     const std::function<void()>& read_body) {
  try {
    read_body();
    reader.Expect(closing);
  } catch (Error& error) {
    const std::string_view rest = reader.input().Peek(kLongerThanAnyWord);
    if (rest.size() < kLongerThanAnyWord && rest.find(closing) == std::string_view::npos) {
      error.AddContext(fmt::format("{} is cut short", what));
    }
    throw;
  }
}

}  // namespace jebena
