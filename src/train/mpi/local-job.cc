#include "train/mpi/local-job.h"

#include <fcntl.h>
#include <pmix.h>
#include <pmix_server.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <climits>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <map>
#include <optional>

#include "base/error.h"
#include "base/integers.h"
#include "io/file-descriptor.h"

namespace jebena::mpi {
namespace {

namespace fs = std::filesystem;

void Check(pmix_status_t status) {
  Require(status == PMIX_SUCCESS || status == PMIX_OPERATION_SUCCEEDED,
          "cannot start the workers: PMIx: {}", PMIx_Error_string(status));
}

// All workers are here, so what they have contributed is the whole.
pmix_status_t Fence(const pmix_proc_t* /*procs*/, size_t /*count*/, const pmix_info_t* /*info*/,
                    size_t /*infos*/, char* data, size_t bytes, pmix_modex_cbfunc_t done,
                    void* context) {
  done(PMIX_SUCCESS, data, bytes, context, nullptr, nullptr);
  return PMIX_SUCCESS;
}

using Environment = std::map<std::string, std::string>;

void Add(Environment& environment, std::string_view setting) {
  const size_t equals = setting.find('=');
  environment[std::string(setting.substr(0, equals))] = setting.substr(equals + 1);
}

// The settings of Open MPI 4 and 5, and of NCCL. This process may itself be a task of Slurm.
Environment WorkerEnvironment(const std::string& folder) {
  Environment environment;
  for (char** setting = environ; *setting != nullptr; ++setting) Add(environment, *setting);
  std::erase_if(environment, [](const auto& setting) {
    return setting.first.starts_with("PMI") || setting.first.starts_with("OMPI_");
  });
  for (const char* setting :
       {"OMPI_MCA_schizo=ompi", "OMPI_MCA_ess=pmi", "OMPI_MCA_pml=ob1", "OMPI_MCA_btl=self,vader",
        "OMPI_MCA_osc=sm", "OMPI_MCA_hwloc_base_binding_policy=none",
        "OMPI_MCA_btl_vader_single_copy_mechanism=none", "OMPI_MCA_mpi_yield_when_idle=1",
        "NCCL_SOCKET_IFNAME=lo"}) {
    Add(environment, setting);
  }
  for (const char* name : {"OMPI_MCA_orte_tmpdir_base", "OMPI_MCA_btl_vader_backing_directory",
                           "OMPI_MCA_btl_sm_backing_directory"}) {
    environment[name] = folder;
  }
  return environment;
}

// For the files of shared memory. A job that is killed leaves its own, and the next removes it.
class JobFolder {
 public:
  JobFolder() {
    std::error_code ignored;
    for (const fs::directory_entry& entry : fs::directory_iterator("/dev/shm", ignored)) {
      const fs::path& old = entry.path();
      // An empty one may be of a job that has yet to lock it.
      if (old.string().starts_with(kPrefix) && !fs::is_empty(old, ignored) && Lock(old).is_open()) {
        fs::remove_all(old, ignored);
      }
    }
    if (mkdtemp(path_.data()) == nullptr) throw SystemError("cannot start the workers: /dev/shm");
    lock_ = Lock(path_);
  }
  JobFolder(const JobFolder&) = delete;
  JobFolder& operator=(const JobFolder&) = delete;
  ~JobFolder() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }

  [[nodiscard]] const std::string& path() const { return path_; }

 private:
  static constexpr std::string_view kPrefix = "/dev/shm/jebena-workers.";

  static FileDescriptor Lock(const fs::path& path) {
    FileDescriptor folder(open(path.c_str(), O_RDONLY | O_DIRECTORY | O_NOFOLLOW | O_CLOEXEC));
    return flock(folder.get(), LOCK_EX | LOCK_NB) == 0 ? std::move(folder) : FileDescriptor();
  }

  std::string path_ = std::string(kPrefix) + "XXXXXX";
  FileDescriptor lock_;
};

class Server {
 public:
  explicit Server(int workers) {
    std::string ranks = "0";
    for (int rank = 1; rank < workers; ++rank) ranks += fmt::format(",{}", rank);
    const std::string name = fmt::format("jebena.{}", getpid());
    name.copy(process_.nspace, PMIX_MAX_NSLEN);

    // The store in shared memory would be more files to leave behind.
    setenv("PMIX_MCA_gds", "hash", 1);
    // Looking for devices takes a fifth of a second, and hwloc's gl connects to X servers.
    setenv("HWLOC_COMPONENTS", "-opencl,-gl,-pci,-linuxio", 1);
    std::vector<pmix_info_t> info;
    const auto add = [&](const char* key, const void* value, pmix_data_type_t type) {
      Check(PMIx_Info_load(&info.emplace_back(), key, value, type));
    };
    add(PMIX_SERVER_TMPDIR, folder_.path().c_str(), PMIX_STRING);
    Check(PMIx_server_init(&module_, info.data(), info.size()));

    const auto count = static_cast<uint32_t>(workers);
    for (const char* key : {PMIX_UNIV_SIZE, PMIX_JOB_SIZE, PMIX_MAX_PROCS, PMIX_LOCAL_SIZE}) {
      add(key, &count, PMIX_UINT32);
    }
    add(PMIX_LOCAL_PEERS, ranks.c_str(), PMIX_STRING);
    std::array<char, HOST_NAME_MAX + 1> host{};
    gethostname(host.data(), HOST_NAME_MAX);
    char* map = nullptr;
    Check(PMIx_generate_regex(host.data(), &map));
    add(PMIX_NODE_MAP, map, PMIX_REGEX);
    std::free(map);
    Check(PMIx_generate_ppn(ranks.c_str(), &map));
    add(PMIX_PROC_MAP, map, PMIX_REGEX);
    std::free(map);
    Check(PMIx_server_register_nspace(process_.nspace, workers, &info[1], info.size() - 1, nullptr,
                                      nullptr));
    for (pmix_info_t& each : info) PMIx_Value_destruct(&each.value);
  }
  Server(const Server&) = delete;
  Server& operator=(const Server&) = delete;
  ~Server() { PMIx_server_finalize(); }

  // The environment in which a process becomes that worker.
  std::vector<std::string> Admit(int rank) {
    process_.rank = rank;
    Check(PMIx_server_register_client(&process_, geteuid(), getegid(), nullptr, nullptr, nullptr));
    char** added = nullptr;
    Check(PMIx_server_setup_fork(&process_, &added));
    Environment environment = WorkerEnvironment(folder_.path());
    for (char** setting = added; *setting != nullptr; std::free(*setting++))
      Add(environment, *setting);
    std::free(static_cast<void*>(added));
    std::vector<std::string> settings;
    for (const auto& [name, value] : environment)
      settings.push_back(fmt::format("{}={}", name, value));
    return settings;
  }

 private:
  JobFolder folder_;
  pmix_server_module_t module_{.fence_nb = Fence};
  pmix_proc_t process_{};
};

std::vector<char*> AsArray(const std::vector<std::string>& words) {
  std::vector<char*> array;
  array.reserve(words.size() + 1);
  for (const std::string& word : words) array.push_back(const_cast<char*>(word.c_str()));
  array.push_back(nullptr);
  return array;
}

// They all reach the thread that makes this. A GPU's driver may have started threads that do not
// block them, and there one would be lost, or fatal.
class AwaitedSignals {
 public:
  AwaitedSignals() {
    waiter = pthread_self();
    sigemptyset(&awaited_);
    for (const int number : kNumbers) sigaddset(&awaited_, number);
    pthread_sigmask(SIG_BLOCK, &awaited_, &old_mask_);
    std::signal(SIGCHLD, SIG_DFL);
    for (size_t i = 0; i < kNumbers.size(); ++i) {
      old_handlers_[i] = std::signal(kNumbers[i], [](int number) { pthread_kill(waiter, number); });
    }
  }

  [[nodiscard]] int Next() const {
    int number = 0;
    if (sigwait(&awaited_, &number) != 0) throw SystemError("cannot wait for the workers");
    return number;
  }

  void RestoreInChild() const {
    for (size_t i = 0; i < kNumbers.size(); ++i) std::signal(kNumbers[i], old_handlers_[i]);
    sigprocmask(SIG_SETMASK, &old_mask_, nullptr);
  }

 private:
  static constexpr std::array kNumbers = {SIGCHLD, SIGTERM, SIGINT, SIGHUP};
  static inline pthread_t waiter;

  sigset_t awaited_{};
  sigset_t old_mask_{};
  std::array<sighandler_t, kNumbers.size()> old_handlers_{};
};

// None outlives this object, or this process.
class Children {
 public:
  Children() = default;
  Children(const Children&) = delete;
  Children& operator=(const Children&) = delete;
  ~Children() {
    Signal(SIGKILL);
    for (const auto& [process, rank] : ranks_) waitpid(process, nullptr, 0);
  }

  void Start(const std::vector<std::string>& command, const std::vector<std::string>& environment,
             const AwaitedSignals& signals) {
    const std::string program = fs::read_symlink("/proc/self/exe");
    const std::vector<char*> arguments = AsArray(command);
    const std::vector<char*> settings = AsArray(environment);
    const pid_t parent = getpid();
    const pid_t child = fork();
    if (child < 0) throw SystemError("cannot start a worker");
    if (child == 0) {
      prctl(PR_SET_PDEATHSIG, SIGKILL);
      signals.RestoreInChild();
      if (getppid() == parent) execve(program.c_str(), arguments.data(), settings.data());
      _exit(EXIT_FAILURE);
    }
    ranks_.emplace(child, Size(ranks_));
  }

  void Signal(int number) const {
    for (const auto& [process, rank] : ranks_) kill(process, number);
  }

  // Takes note of those that have ended. Gives the job's status, once that is known.
  std::optional<int> Reap() {
    int status = 0;
    for (pid_t child = 0; (child = waitpid(-1, &status, WNOHANG)) > 0;) {
      const auto ended = ranks_.extract(child);
      if (!ended) continue;
      Require(!WIFSIGNALED(status), "worker {} (process {}) was killed by signal {} ({})",
              ended.mapped(), child, WTERMSIG(status), strsignal(WTERMSIG(status)));
      if (WEXITSTATUS(status) != 0) return WEXITSTATUS(status);
    }
    return ranks_.empty() ? std::optional(0) : std::nullopt;
  }

 private:
  std::map<pid_t, int> ranks_;
};

}  // namespace

int RunLocalJob(int workers, const std::vector<std::string>& command) {
  const AwaitedSignals signals;
  Server server(workers);
  Children children;
  for (int rank = 0; rank < workers; ++rank) children.Start(command, server.Admit(rank), signals);
  while (true) {
    if (const int number = signals.Next(); number != SIGCHLD) children.Signal(number);
    if (const std::optional<int> status = children.Reap()) return *status;
  }
}

}  // namespace jebena::mpi
