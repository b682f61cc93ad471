#include "cli/program.h"
#include "io/tally.h"
#include "text/sentences.h"
#include "text/spelling.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Remove the spaces between characters of Chinese, Japanese, Thai and the like.",
                  "join-unspaced ark:text ark,t:joined.txt");
  const auto& input = program.Argument("text-rspecifier");
  const auto& output = program.Argument("text-wspecifier");

  return program.Run(argc, argv, [&] {
    TableReader<Sentence> reader(input);
    TableWriter<Sentence> writer(output);
    ForEachEntry(reader, [&](const std::string& key, const Sentence& fields) {
      const Transcript transcript = SplitTranscript(key, fields);
      writer.Write(transcript.key, JoinUnspaced(transcript.words));
    });
    writer.Commit();
  });
}
