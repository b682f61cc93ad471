#include "decode/search/recognizer.h"

#include <sched.h>

#include <deque>
#include <future>
#include <memory>
#include <semaphore>

#include "io/tally.h"
#include "matrix/collect.h"

namespace jebena {
namespace {

using SharedGraph = std::shared_ptr<const SearchGraph>;

Determinized LatticeOf(const RawLattice& raw, const TransitionModel& model,
                       const RecognizerOptions& options) {
  const float beam = options.search.lattice_beam;
  if (!options.determinize) return {raw.ToLattice(), beam};
  if (options.by_words) return Determinize(raw, beam, options.determinization);
  if (options.by_phones) return DeterminizeByPhones(raw, model, beam, options.determinization);
  return {Compacted(raw.ToLattice()), beam};
}

// It keeps its decoder, which has memory for each state, for as long as the graph stays.
class Searcher {
 public:
  Recognition Search(SharedGraph graph, const StreamedMatrix& scores, const TransitionModel& model,
                     const RecognizerOptions& options) {
    if (graph != graph_) decoder_.emplace(*graph, options.search);
    graph_ = std::move(graph);
    const std::optional<RawLattice> raw = decoder_->Decode(scores);
    if (!raw) decoder_->ThrowNoPath("widen --beam, or give --allow-partial=true");
    return {BestPath(raw->BestPath().ToLattice()), LatticeOf(*raw, model, options),
            raw->is_partial};
  }

 private:
  SharedGraph graph_;
  std::optional<Decoder> decoder_;
};

// Twice as many searches as may run are under way, so that a long one leaves no thread idle.
class ParallelSearches {
 public:
  ParallelSearches(int threads, Tally& tally, const TransitionModel& model,
                   const RecognizerOptions& options, const RecognitionSink& consume)
      : model_(model),
        options_(options),
        consume_(consume),
        tally_(tally),
        idle_threads_(threads),
        searchers_(size_t{2} * threads) {}

  void Start(const std::string& key, SharedGraph graph, Matrix scores) {
    if (pending_.size() == searchers_.size()) FinishOldest();
    Searcher& searcher = searchers_[started_++ % searchers_.size()];
    auto search = [this, &searcher, graph = std::move(graph), scores = std::move(scores)] {
      idle_threads_.acquire();
      const std::shared_ptr<void> release(nullptr, [this](void*) { idle_threads_.release(); });
      const StreamedMatrix rows{scores.rows(), scores.cols(), [&] { return scores.values(); }};
      return searcher.Search(graph, rows, model_, options_);
    };
    pending_.push_back({key, std::async(std::launch::async, std::move(search))});
  }

  void Finish() {
    while (!pending_.empty()) FinishOldest();
  }

 private:
  void FinishOldest() {
    TableEntry<std::future<Recognition>>& oldest = pending_.front();
    tally_.Process(oldest.key, [&] { consume_(oldest.key, oldest.value.get()); });
    pending_.pop_front();
  }

  const TransitionModel& model_;
  const RecognizerOptions& options_;
  const RecognitionSink& consume_;
  Tally& tally_;
  std::counting_semaphore<> idle_threads_;
  std::vector<Searcher> searchers_;
  size_t started_ = 0;
  std::deque<TableEntry<std::future<Recognition>>> pending_;  // Last: its threads use the rest.
};

void ForEachSearch(
    Scorer& scorer, std::string_view graphs, std::string_view features, Tally* tally,
    const std::function<void(const std::string&, SharedGraph, const StreamedMatrix&)>& search) {
  if (IsTableSpecifier(graphs)) {
    return scorer.ForEachGraph(
        graphs, features, {},
        [&](const std::string& key, const SearchGraph& graph, const StreamedMatrix& scores) {
          search(key, std::make_shared<SearchGraph>(graph), scores);
        },
        tally);
  }
  const SharedGraph graph = std::make_shared<SearchGraph>(scorer.ReadGraph(graphs));
  scorer.ForEachUtterance(
      features,
      [&](const std::string& key, const StreamedMatrix& scores) { search(key, graph, scores); },
      tally);
}

// By affinity, since a cluster gives a job only some of the machine's cores.
int UsableCores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof(cores), &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

}  // namespace

void RecognizerOptions::Bind(Options& options) {
  search.Bind(options);
  options.Bind("determinize-lattice", determinize,
               "Keep only the best alignment of each word sequence");
  options.Bind("word-determinize", by_words,
               "If false, keep the best alignment of each sequence of words and phones");
  options.Bind("phone-determinize", by_phones, "If this is false too, keep every alignment");
  determinization.Bind(options);
}

void Recognize(Scorer& scorer, std::string_view graphs, std::string_view features,
               const RecognizerOptions& options, const RecognitionSink& consume) {
  const int threads = options.threads > 0 ? options.threads : UsableCores();
  if (threads <= 1) {
    Searcher searcher;
    return ForEachSearch(scorer, graphs, features, nullptr,
                         [&](const std::string& key, const SharedGraph& graph, const auto& scores) {
                           consume(key,
                                   searcher.Search(graph, scores, scorer.transitions(), options));
                         });
  }
  Tally tally(ReadSpecifier::Parse(features).name);
  ParallelSearches searches(threads, tally, scorer.transitions(), options, consume);
  ForEachSearch(scorer, graphs, features, &tally,
                [&](const std::string& key, const SharedGraph& graph, const auto& scores) {
                  searches.Start(key, graph, Collect(scores));
                });
  searches.Finish();
  tally.Finish();
}

}  // namespace jebena
