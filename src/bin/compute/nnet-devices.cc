#include "cli/program.h"
#include "cudamatrix/device/device-report.h"
#include "cudamatrix/device/device.h"
#include "io/output.h"

using namespace jebena;

constexpr std::string_view kNotes = R"(
Other programs choose a device in this way. JEBENA_DEVICE is the default of --device, unless
--use-gpu=no is given.

- With no option, a GPU if there is one. nnet-compute-prob, nnet-chain-compute-prob,
  nnet-show-progress, nnet-get-feature-transform, nnet-xvector-compute, align-text, recognize-live,
  vosk-align and vosk-decode take the CPU.
- With --use-gpu=optional, a GPU, or the CPU with a warning. If all are taken, it asks once more
  after 2 s.
- With --use-gpu=yes, a GPU, or an error that gives each back end's reason. It asks once more
  after 20 s.
- With --use-gpu=wait, the same, but it asks every 5 s until one is free.
- With --device, that one, or an error at once, unless it is to wait.

A GPU is a CUDA device, or else an OpenCL device that is not a CPU. It is taken if it is full, or
in exclusive mode with a job on it. Of several, a job takes the one with the largest fraction of
free memory per Jebena job. OpenCL does not tell free memory, so there jobs spread over the first
GPU and those of its name.

Verdicts are kept in $JEBENA_VERDICTS, or else in jebena/verdicts under $XDG_CACHE_HOME or
~/.cache. Another device, driver, library or build is checked anew. An error during the check,
such as a full memory, counts against that one job and is not kept. Where the folder cannot be
written, every job checks.
)";

int main(int argc, char** argv) {
  Program program(
      "List the devices that Jebena can compute on.\n"
      "A star marks the one that other programs would choose with the same options.",
      "nnet-devices --json", kNotes);
  const auto& check = program.Option(
      "check", false, "Test each device anew, or the one of --device, and remember the verdicts");
  const auto& json = program.Option("json", false, "Print JSON, for scripts");
  DeviceOptions device;
  device.BindChoice(program.options());

  return program.Run(argc, argv, [&] {
    DeviceReport report(ChooseDevice(device));
    using enum DeviceReport::Scope;
    if (check) report.RunSelfTests(device.device.empty() ? kAllDevices : kChosenDevice);
    WriteText("-", json ? report.Json() : report.Text());
    Require(report.AllPassed(), "a device failed its self-test");
  });
}
