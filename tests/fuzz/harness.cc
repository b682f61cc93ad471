#include "fuzz/harness.h"

#include <spawn.h>

#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <new>
#include <stdexcept>
#include <utility>

#include "io/output.h"
#include "support/scratch-folder.h"

namespace jebena::fuzz {
namespace {

// Far more than an input of a few kilobytes has reason to take at once.
constexpr size_t kLargestAllocation = size_t{8} << 20;

enum class LargeAllocation { kSucceeds, kFails, kIsAFind };
thread_local LargeAllocation large_allocation = LargeAllocation::kSucceeds;

[[noreturn]] void Report(const char* find) {
  std::fputs(find, stderr);
  std::abort();
}

void CheckAllocation(size_t bytes) {
  if (bytes <= kLargestAllocation || large_allocation == LargeAllocation::kSucceeds) return;
  if (large_allocation == LargeAllocation::kIsAFind) Report("The input takes too much memory.\n");
  throw std::bad_alloc();
}

// Between inputs, libFuzzer needs its own folder back.
class Visit {
 public:
  explicit Visit(const std::string& folder) { std::filesystem::current_path(folder); }
  ~Visit() { std::filesystem::current_path(home_); }

 private:
  std::filesystem::path home_ = std::filesystem::current_path();
};

bool Run(const Kind& kind, std::string_view content) {
  if (kind.names_files && content.find('/') != std::string_view::npos) return false;
  WriteText(kInput, content);
  large_allocation = kind.may_exhaust_memory ? LargeAllocation::kFails : LargeAllocation::kIsAFind;
  bool accepted = false;
  try {
    kind.check();
    accepted = true;
  } catch (const Error&) {
  } catch (const std::bad_alloc&) {
  }
  large_allocation = LargeAllocation::kSucceeds;
  JEBENA_CHECK(!CommandsFromFilesAllowed());
  return accepted;
}

}  // namespace

std::string ContentOf(const char* name) {
  Input input(name);
  std::string content(input.BytesLeft().value(), '\0');
  input.ReadUpTo(content);
  return content;
}

void UnpackFolder() {
  constexpr std::string_view kBefore = "\n==> ";
  constexpr std::string_view kAfter = " <==\n";
  std::filesystem::remove_all(kFolder);
  std::filesystem::create_directory(kFolder);
  const std::string bytes = '\n' + ContentOf(kInput);
  const std::string_view content = bytes;
  for (size_t start = content.find(kBefore); start != std::string::npos;) {
    const size_t end = content.find(kBefore, start + 1);
    const std::string_view part = content.substr(start, end - start);
    start = end;
    const size_t after = part.find(kAfter, kBefore.size());
    const std::string_view name = part.substr(kBefore.size(), after - kBefore.size());
    Require(after != std::string::npos && name.find("..") == std::string::npos, "no file's name");
    const std::filesystem::path path = fmt::format("{}/{}", kFolder, name);
    std::error_code unusable;
    std::filesystem::create_directories(path.parent_path(), unusable);
    std::ofstream(path) << part.substr(after + kAfter.size());
  }
}

void MayExhaustMemory(const std::function<void()>& step) {
  const LargeAllocation before = std::exchange(large_allocation, LargeAllocation::kFails);
  step();
  large_allocation = before;
}

void MustSucceed(const std::function<void()>& step) {
  try {
    // Writing may take much: a binary topology has a place for every phone up to the largest.
    MayExhaustMemory(step);
  } catch (const Error& error) {
    throw std::logic_error(error.what());
  }
}

extern "C" int LLVMFuzzerInitialize(int* /*argc*/, char*** /*argv*/) {
  SetCommandsFromFilesAllowed(false);
  JEBENA_CHECK(std::freopen("/dev/null", "r", stdin) != nullptr);  // An input may name "-".
  return 0;
}

extern "C" int LLVMFuzzerTestOneInput(const char* data, size_t size) {
  static const ScratchFolder folder;
  const Visit visit(folder.Path(""));
  static const std::map<std::string, Kind> kinds = Kinds();

  const std::string_view input(data, size);
  const size_t line_end = input.find('\n');
  const auto kind = kinds.find(std::string(input.substr(0, line_end)));
  const bool accepted = line_end != std::string_view::npos && kind != kinds.end() &&
                        Run(kind->second, input.substr(line_end + 1));
  // A seed that its parser refuses would leave most of that parser untried.
  if (!accepted && std::getenv("JEBENA_FUZZ_SEEDS") != nullptr) Report("The seed is refused.\n");
  return 0;
}

// Takes the place of the C library's, so that no command runs even if safe mode has a hole.
extern "C" int posix_spawn(pid_t*, const char*, const posix_spawn_file_actions_t*,  // NOLINT
                           const posix_spawnattr_t*, char* const*, char* const*) {
  Report("The input would have started a command.\n");
}

}  // namespace jebena::fuzz

void* operator new(size_t bytes) {
  jebena::fuzz::CheckAllocation(bytes);
  return std::malloc(bytes);
}
void* operator new(size_t bytes, const std::nothrow_t& /*unused*/) noexcept {
  return std::malloc(bytes);
}
void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, size_t /*bytes*/) noexcept { std::free(memory); }
