// Starts the workers of one machine. mpirun would listen on every network interface, whatever it is
// told. So this process is their PMIx server, as Slurm is on a cluster, and that listens on
// loopback alone. The workers talk through shared memory.
#pragma once

#include <string>
#include <vector>

namespace jebena::mpi {

// See MpiPlugIn::RunLocally().
int RunLocalJob(int workers, const std::vector<std::string>& command);

}  // namespace jebena::mpi
