// A recognizer of ours as a Vosk model, with the look-ahead pair of graphs.
#pragma once

#include <string>

#include "base/options.h"
#include "exchange/vosk/folder.h"

namespace jebena {

struct VoskExportOptions {
  void Bind(Options& options);
  void Validate() const;

  // One of these two.
  std::string arpa;
  std::string word_list;

  std::string fbank_config;
  std::string cmvn_config;
  std::optional<int> lookahead;
  float lm_weight = 1;
};

struct RecognizerFiles {
  std::string lexicon;
  std::string phones;
  std::string tree;
  std::string model;
};

void ExportVosk(const RecognizerFiles& files, const VoskExportOptions& options,
                const VoskFolder& folder);

}  // namespace jebena
