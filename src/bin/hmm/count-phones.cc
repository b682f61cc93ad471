#include "cli/program.h"
#include "hmm/flat-start.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Count phones and pairs of phones, for gmm-init-biphone --phone-counts.",
                  "count-phones ark:phones.ark phone-counts.txt");
  const auto& input = program.Argument("phones-rspecifier");
  const auto& output = program.Argument("counts-out");

  return program.Run(argc, argv, [&] {
    TableReader<std::vector<int>> sequences(input);
    PhoneCounts counts;
    ForEachEntry(sequences, [&](const std::string&, const std::vector<int>& phones) {
      int left = 0;
      for (const int phone : phones) {
        Require(phone > 0, "phones are numbered from 1, found {}", phone);
        ++counts[{phone}];
        if (left != 0) ++counts[{left, phone}];
        left = phone;
      }
    });
    WriteText(output, PhoneCountsToText(counts));
  });
}
