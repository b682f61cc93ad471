// All but the purpose of nnet-compute and nnet-compute-batch.
#pragma once

#include "cli/program.h"
#include "cudamatrix/device/run-on-device.h"
#include "io/table-writer.h"
#include "nnet/inference/frame-computer.h"
#include "nnet/model/acoustic-model.h"
#include "nnet/model/raw-model.h"

namespace jebena {

inline int ComputeMain(Program& program, int argc, char** argv) {
  FrameOptions options;
  options.Bind(program.options());
  const auto& use_priors =
      program.Option("use-priors", false, "Subtract the log priors of an acoustic model");
  program.options().Ignore("srand");  // In test mode nothing is random.
  ComputeOptions compute;
  compute.Bind(program.options());
  const auto& model = program.Argument("model");
  const auto& features = program.Argument("features-rspecifier");
  const auto& outputs = program.Argument("outputs-wspecifier");

  return program.Run(argc, argv, [&] {
    options.Validate();
    options.batch.reads_ahead = !WriteSpecifier::Parse(outputs).flush;
    RunOnDevice(compute, [&](Device device) {
      std::optional<AcousticModel> acoustic;
      if (use_priors) acoustic = ReadAcousticModel(model);
      Network network = acoustic ? std::move(acoustic->network) : ReadModel(model);
      FrameComputer computer = WithContext(model, [&] {
        return FrameComputer(device, std::move(network), acoustic ? acoustic->priors : Vector(),
                             options);
      });
      TableWriter<StreamedMatrix> writer(outputs);
      computer.Compute(
          UtteranceSource::Of(features),
          [&](const std::string& key, const StreamedMatrix& rows) { writer.Write(key, rows); });
      writer.Commit();
    });
  });
}

}  // namespace jebena
