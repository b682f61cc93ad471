// Hugging Face's folders, and the tokens of a CTC model.
#include <array>

#include "base/text.h"
#include "exchange/hugging-face/wav2vec2.h"
#include "fuzz/network-checks.h"
#include "text/tokens.h"

namespace jebena::fuzz {
namespace {

// The input has a line for each JSON file, where an empty one stands for none, and then the
// weights.
void ImportFolder(const char* weights) {
  constexpr std::array kFiles = {"config.json",           "vocab.json",
                                 "tokenizer_config.json", "preprocessor_config.json",
                                 "processor_config.json", "model.safetensors.index.json"};
  const std::filesystem::path folder = "folder";
  std::filesystem::remove_all(folder);
  std::filesystem::create_directory(folder);
  const std::string content = ContentOf(kInput);
  std::string_view rest = content;
  for (const char* file : kFiles) {
    const std::string_view line = rest.substr(0, rest.find('\n'));
    if (!line.empty()) WriteText((folder / file).string(), line);
    rest.remove_prefix(std::min(line.size() + 1, rest.size()));
  }
  WriteText((folder / weights).string(), rest);

  const hugging_face::Wav2Vec2 model = hugging_face::ImportWav2Vec2(folder);
  CheckNetwork(model.network);
  if (model.tokens.empty()) return;
  WriteText(kCopy, Join(model.tokens, "\n") + '\n');
  MustSucceed([&] { JEBENA_CHECK(Tokens(kCopy).size() == Size(model.tokens)); });
}

void SpellWithTokens() {
  const Tokens tokens(kInput);
  JEBENA_CHECK(!tokens.IsWritten(tokens.blank()));
  for (const std::string& letter : tokens.Letters()) {
    for (const std::string& token : tokens.Spell(letter + "a")) JEBENA_CHECK(tokens.Find(token));
  }
}

}  // namespace

std::map<std::string, Kind> Kinds() {
  return {{"folder", {[] { ImportFolder("model.safetensors"); }}},
          {"sharded folder", {[] { ImportFolder("a.safetensors"); }}},
          {"tokens", {SpellWithTokens}}};
}

}  // namespace jebena::fuzz
