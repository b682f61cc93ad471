#include "cudamatrix/device/verdicts.h"

#include <cstdlib>
#include <fstream>

#include "base/log.h"
#include "base/random.h"
#include "cudamatrix/device-cache.h"
#include "io/output.h"

namespace jebena {
namespace {

constexpr std::string_view kAgrees = "agrees";
constexpr std::string_view kDisagrees = "disagrees: ";

std::optional<std::filesystem::path> Folder() {
  const char* named = std::getenv("JEBENA_VERDICTS");
  if (named != nullptr && *named != '\0') return named;
  const std::optional<std::filesystem::path> cache = CacheFolder();
  return cache ? std::optional(*cache / "verdicts") : std::nullopt;
}

}  // namespace

Verdicts::Verdicts(const DeviceInfo& device)
    : folder_(Folder()),
      key_(
          DeriveSeed(0, fmt::format("{}\n{}\n{}{}{}", device.name, device.identity, device.software,
                                    LibraryStamp(Folder), LibraryStamp(PaddedStride)))) {}

std::optional<Verdict> Verdicts::Find(std::string_view part) const {
  std::string line;
  if (folder_) std::getline(std::ifstream(FileOf(part)), line);
  if (line == kAgrees) return Verdict{};
  if (line.starts_with(kDisagrees)) return Verdict{line.substr(kDisagrees.size())};
  return std::nullopt;
}

void Verdicts::Remember(std::string_view part, const Verdict& verdict) {
  if (!folder_) return;
  try {
    std::filesystem::create_directories(*folder_);
    WriteText(FileOf(part).string(),
              fmt::format("{}{}\n", verdict.difference ? kDisagrees : kAgrees,
                          verdict.difference.value_or("")));
  } catch (const std::exception& error) {
    Warn("The device will be checked again next time, unless JEBENA_VERDICTS names a folder: {}",
         error.what());
    folder_.reset();
  }
}

std::filesystem::path Verdicts::FileOf(std::string_view part) const {
  return folder_.value_or("") / fmt::format("{:016x}.{}", key_, part);
}

}  // namespace jebena
