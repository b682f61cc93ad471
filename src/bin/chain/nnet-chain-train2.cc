#include "bin/chain/chain-train-main.h"
#include "chain/objective/multilingual-minibatches.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "As nnet-chain-train, with an output and a denominator graph for each language.\n"
      "A key that ends in ?lang=L trains output-L against L.den.fst; without that, L is default.",
      "nnet-chain-train2 languages.raw den-fsts ark:cegs.ark trained.raw");
  return ChainTrainMain<MultilingualMinibatches>(program, argc, argv, "den-fst-folder");
}
