#include "speech/text-aligner.h"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <set>

namespace jebena {
namespace {

using Label = TranscriptGraph::Label;
using Span = TextAlignment::Span;

// The beam is what lets the search pass over about a hundred words that were not said.
constexpr SearchOptions kSearch{
    .beam = 250, .max_active = 2000, .min_active = 20, .lattice_beam = 0, .allow_partial = true};

// What a frame of speech costs in a gap, against its best pdf: more than in the right word, and
// less than in a wrong one. CTC has speech in few frames.
float GapPenalty(const TransitionModel& model) { return model.topology().IsCtc() ? 3 : 1.3F; }

std::vector<int> PdfsOf(int phone, const TransitionModel& model) {
  std::set<int> pdfs;
  for (const TransitionModel::Tuple& tuple : model.tuples()) {
    if (tuple.phone == phone) pdfs.insert({tuple.forward_pdf, tuple.self_loop_pdf});
  }
  return {pdfs.begin(), pdfs.end()};
}

}  // namespace

TextAligner::TextAligner(std::span<const SpokenWord> words, int silence, const Tree& tree,
                         const TransitionModel& model, double frame_shift)
    : model_(model),
      frame_shift_(frame_shift),
      silence_pdfs_(PdfsOf(silence, model)),
      graph_(TranscriptGraph::Compile(words, silence, tree, model)),
      decoder_(graph_, kSearch) {
  for (const SpokenWord& word : words) is_pronounced_.push_back(!word.pronunciations.empty());
  decoder_.Begin();
}

// Each frame's best pdf gets the score 0.
void TextAligner::Advance(const Matrix& scores) {
  constexpr float kTieBreak = 0.01F;  // Silence at the edge of a gap goes to its neighbour.
  const int pdfs = model_.NumPdfs();
  const float penalty = GapPenalty(model_);
  Vector row(pdfs + 1);
  for (int t = 0; t < scores.rows(); ++t) {
    const std::span<const float> given = scores.Row(t).first(pdfs);
    const float best = std::ranges::max(given);
    std::ranges::transform(given, row.begin(), [&](float score) { return score - best; });
    float silence = -kInfiniteCost;
    for (const int pdf : silence_pdfs_) silence = std::max(silence, row[pdf]);
    row.back() = std::max(silence - kTieBreak, -penalty);
    is_speech_.push_back(silence < -penalty);
    decoder_.Advance(row);
  }
}

TextAlignment TextAligner::Finish() {
  TextAlignment result;
  const int gap_id = TranscriptGraph::GapId(model_);
  Vector scores;
  std::vector<int> ids;     // Those that are no gap's,
  std::vector<int> times;   // and their frames.
  std::vector<int> places;  // Of each phone's word; -1 for silence.
  std::vector<int> passed;
  int reached = 0;
  int gap_frames = 0;
  const auto end_gap = [&] {
    if (gap_frames == 0) return;
    AddGap({Size(scores) - std::exchange(gap_frames, 0), Size(scores)}, std::exchange(passed, {}),
           result);
  };
  const std::optional<RawLattice> lattice = frames() > 0 ? decoder_.Finish() : std::nullopt;
  const RawLattice best_path = lattice ? lattice->BestPath() : RawLattice();
  for (const RawLattice::Arc& arc : best_path.arcs) {
    result.cost += double{arc.graph} + arc.acoustic;
    if (arc.word != kEpsilon) {
      const auto [kind, word] = Label::From(arc.word);
      if (kind == Label::Kind::kSilence) places.push_back(-1);
      if (kind == Label::Kind::kPhone) places.push_back(word);
      if (kind == Label::Kind::kPhone) reached = word + 1;
      while (kind == Label::Kind::kPassedWord && reached <= word) passed.push_back(reached++);
    }
    if (arc.id == kEpsilon) continue;
    if (arc.id == gap_id) {
      ++gap_frames;
    } else {
      end_gap();
      ids.push_back(arc.id);
      times.push_back(Size(scores));
    }
    scores.push_back(-arc.acoustic);
  }
  end_gap();
  AddWords(ids, times, places, scores, result);
  std::ranges::sort(result.words, {}, &TextAlignment::Word::place);
  for (; reached < Size(is_pronounced_); ++reached) result.missing.push_back(reached);
  return result;
}

void TextAligner::AddWords(std::span<const int> ids, std::span<const int> times,
                           std::span<const int> places, const Vector& scores,
                           TextAlignment& result) const {
  const std::vector<PhoneSegment> phones = SplitToPhones(model_, ids);
  const size_t first_word = result.words.size();
  for (size_t i = 0; i < std::min(phones.size(), places.size()); ++i) {
    if (places[i] < 0) continue;
    PhoneSegment phone = phones[i];
    const bool ends_word = i + 1 == places.size() || places[i + 1] != places[i];
    const auto ends_blank = [&] {
      return model_.TupleOf(ids[phone.start + phone.frames - 1]).state == kCtcBlank;
    };
    while (ends_word && model_.topology().IsCtc() && phone.frames > 1 && ends_blank())
      --phone.frames;
    phone.start = times[phone.start];
    if (i == 0 || places[i - 1] != places[i]) result.words.push_back({places[i], {phone.start}});
    result.words.back().phones.push_back(phone);
    result.words.back().time.end = phone.start + phone.frames;
  }
  for (TextAlignment::Word& word : std::span(result.words).subspan(first_word)) {
    const auto [start, end] = word.time;
    word.confidence =
        std::exp(std::reduce(&scores[start], scores.data() + end, 0.0) / (end - start));
  }
}

// The words that were passed over share its speech, if they could have taken about that long.
void TextAligner::AddGap(Span gap, std::span<const int> passed, TextAlignment& result) const {
  constexpr double kShortestWord = 0.06;
  constexpr double kLongestWord = 1.5;
  constexpr double kLongestUnknownWord = 4;  // As a number that is written in digits.
  constexpr double kShortestSpeech = 0.15;
  const bool are_unknown = !passed.empty() && std::ranges::none_of(passed, [&](int place) {
    return is_pronounced_[place];
  });
  Span speech = gap;
  while (speech.start < speech.end && !is_speech_[speech.start]) ++speech.start;
  while (speech.start < speech.end && !is_speech_[speech.end - 1]) --speech.end;
  const int frames = speech.end - speech.start;
  const double each = frames * frame_shift_ / std::max(Size(passed), 1);
  if (passed.empty() || frames < Size(passed) || each < kShortestWord ||
      each > (are_unknown ? kLongestUnknownWord : kLongestWord)) {
    result.missing.insert(result.missing.end(), passed.begin(), passed.end());
    if (frames * frame_shift_ >= kShortestSpeech) result.untranscribed.push_back(speech);
    return;
  }
  const auto edge = [&](int i) {
    return speech.start + static_cast<int>(int64_t{frames} * i / Size(passed));
  };
  for (int i = 0; i < Size(passed); ++i)
    result.words.push_back({passed[i], {edge(i), edge(i + 1)}});
}

}  // namespace jebena
