#include "cli/program.h"
#include "cudamatrix/device/families.h"

using namespace jebena;

int main(int argc, char** argv) {
  Program program(
      "Succeed if this build can use a GPU, through CUDA or OpenCL.\n"
      "Kaldi's scripts ask this. nnet-devices tells whether this machine has one.",
      "cuda-compiled || echo 'a build for the CPU'");

  return program.Run(argc, argv, [] {
    if (!BuildHasGpuFamily()) throw NothingDoneError("this build has neither CUDA nor OpenCL");
  });
}
