#include "cli/program.h"
#include "cudamatrix/device/device-report.h"
#include "cudamatrix/device/device.h"
#include "io/output.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "List the devices that Jebena can compute on.\n"
      "A star marks the one that other programs would choose with the same options.",
      "nnet-devices --json");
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
