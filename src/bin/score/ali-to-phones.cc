#include "cli/program.h"
#include "decode/ctm-writer.h"
#include "decode/phone-segments.h"
#include "hmm/phone-lengths.h"
#include "io/tally.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program("Turn alignments into phones, with or without their times.",
                  "ali-to-phones --write-lengths=true 1.mdl ark:ali.ark ark,t:-");
  const auto& per_frame = program.Option("per-frame", false, "Write the phone of every frame");
  const auto& lengths = program.Option("write-lengths", false, "Write pairs of phone and frames");
  const auto& ctm =
      program.Option("ctm-output", false, "Write a file of lines `utt 1 start duration phone`");
  const auto& frame_shift = program.Option("frame-shift", 0.01F, "Seconds per frame, for that");
  const auto& model_name = program.Argument("model");
  const auto& input = program.Argument("alignments-rspecifier");
  const auto& output = program.Argument("phones-wspecifier|ctm-out");

  return program.Run(argc, argv, [&] {
    Require(!(per_frame && lengths), "give --per-frame or --write-lengths, not both");
    const auto model = ReadObject<TransitionModel>(model_name);
    using Ids = std::vector<int>;
    if (ctm) {
      TableReader<Ids> alignments(input);
      CtmWriter writer(output, frame_shift);
      ForEachEntry(alignments, [&](const std::string& key, const Ids& ids) {
        for (const PhoneSegment& segment : SplitToPhones(model, ids)) {
          writer.Write(key, segment.start, segment.frames, std::to_string(segment.phone));
        }
      });
      writer.Commit();
    } else if (lengths) {
      TransformTable<Ids, PhoneLengths>(input, output, [&](const std::string&, const Ids& ids) {
        PhoneLengths pairs;
        for (const PhoneSegment& segment : SplitToPhones(model, ids)) {
          pairs.emplace_back(segment.phone, segment.frames);
        }
        return pairs;
      });
    } else {
      TransformTable<Ids>(input, output, [&](const std::string&, const Ids& ids) {
        Ids phones;
        for (const PhoneSegment& segment : SplitToPhones(model, ids)) {
          phones.insert(phones.end(), per_frame ? segment.frames : 1, segment.phone);
        }
        return phones;
      });
    }
  });
}
