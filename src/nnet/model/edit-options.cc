#include "nnet/model/edit-options.h"

#include <cmath>

#include "nnet/network/edits.h"
#include "nnet/network/freezing.h"
#include "nnet/xconfig/xconfig.h"

namespace jebena {

void EditOptions::Bind(Options& options) {
  const auto bind_scale = [&] {
    options.Bind("scale", scale,
                 "Multiply parameters and statistics by this, unless they are frozen");
  };
  options.Bind("nnet-config", config, "A config or an xconfig to add");
  options.Bind("learning-rate", learning_rate,
               "If not negative, set every rate to this times its factor");
  if (scaling == Scaling::kBeforeEdits) bind_scale();
  options.Bind("edits-config", edit_file, "A file of edits, one per line");
  options.Bind("edits", edits, "Edits, separated by semicolons");
  if (scaling == Scaling::kAfterEdits) bind_scale();
  options.Bind("prepare-for-test", for_test, "Put batch-norm and dropout in test mode");
  options.Bind("srand", srand, "The seed of new components' parameters");
}

void EditOptions::ApplyTo(Network& network) const {
  Require(std::isfinite(learning_rate) && std::isfinite(scale),
          "--learning-rate and --scale must be finite");
  if (!config.empty()) ApplyConfigOrXconfig(network, config, srand);
  if (learning_rate >= 0) SetLearningRate(network, learning_rate);
  if (scale != 1 && scaling == Scaling::kBeforeEdits) Shrink(network, scale);
  if (!edit_file.empty()) ApplyEditFile(network, edit_file);
  WithContext("--edits", [&] { ApplyEdits(network, edits); });
  if (scale != 1 && scaling == Scaling::kAfterEdits) Shrink(network, scale);
  if (for_test) SetTestMode(network);
}

}  // namespace jebena
