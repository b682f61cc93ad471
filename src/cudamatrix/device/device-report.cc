#include "cudamatrix/device/device-report.h"

#include <algorithm>

#include "base/integers.h"
#include "base/json.h"
#include "base/text.h"
#include "cudamatrix/device/first-use-check.h"
#include "cudamatrix/device/self-test.h"

namespace jebena {
namespace {

constexpr std::string_view kPassed = "passed";

std::string_view KindName(DeviceInfo::Kind kind) {
  if (kind == DeviceInfo::Kind::kAccelerator) return "accelerator";
  return kind == DeviceInfo::Kind::kCpu ? "CPU" : "GPU";
}

}  // namespace

DeviceReport::DeviceReport(std::string chosen) : chosen_(std::move(chosen)) {
  families_.emplace_back("cpu");
  for (const std::string_view name : kGpuFamilies) families_.emplace_back(name);
}

void DeviceReport::RunSelfTests(Scope scope) {
  for (const DeviceFamily& family : families_) {
    for (int i = 0; i < Size(family.devices()); ++i) {
      const std::string& id = family.devices()[i].id;
      if (scope == Scope::kChosenDevice && id != chosen_) continue;
      std::string& verdict = verdicts_[id];
      try {
        DeviceSetup setup;
        std::vector<std::string> faults;
        if (family.name() == "cpu") {
          SelfTest(*family.Open(i, 1));
        } else {
          faults = CheckDevice(family, i, setup, Checking::kAgain);
        }
        verdict = faults.empty() ? std::string(kPassed) : "failed in part: " + Join(faults, "; ");
      } catch (const Error& error) {
        verdict = fmt::format("failed: {}", error.what());
      }
    }
  }
}

bool DeviceReport::AllPassed() const {
  return std::ranges::all_of(verdicts_,
                             [](const auto& verdict) { return verdict.second == kPassed; });
}

std::string DeviceReport::Text(const DeviceInfo& device) const {
  std::vector<std::string> facts = {std::string(KindName(device.kind)), device.vendor,
                                    device.details,
                                    fmt::format("{} compute units", device.compute_units)};
  std::erase(facts, "");
  if (device.clock_mhz > 0) facts.push_back(fmt::format("{} MHz", device.clock_mhz));
  facts.push_back(fmt::format("{} MiB", device.global_memory_bytes >> 20));
  if (device.local_memory_bytes > 0) {
    facts.push_back(fmt::format("{} KiB local", device.local_memory_bytes >> 10));
  }
  const bool is_chosen = device.id == chosen_;
  if (device.kind == DeviceInfo::Kind::kCpu && device.id != "cpu" && !is_chosen) {
    facts.emplace_back("off unless named");
  }
  std::string text = fmt::format("{} {:10}{}\n{:12}{}\n", is_chosen ? '*' : ' ', device.id,
                                 device.name, "", Join(facts, ", "));
  if (const auto verdict = verdicts_.find(device.id); verdict != verdicts_.end()) {
    text += fmt::format("{:12}self-test {}\n", "", verdict->second);
  }
  return text;
}

std::string DeviceReport::Text() const {
  std::string text;
  for (const DeviceFamily& family : families_) {
    for (const DeviceInfo& device : family.devices()) text += Text(device);
    if (!family.devices().empty()) continue;
    text += fmt::format("  {:10}unavailable: {}\n", family.name(), family.obstacle());
  }
  return text;
}

std::string DeviceReport::Json() const {
  JsonValue json = {
      {"chosen", chosen_}, {"devices", JsonValue::array()}, {"unavailable", JsonValue::object()}};
  for (const DeviceFamily& family : families_) {
    if (family.devices().empty())
      json["unavailable"][std::string(family.name())] = family.obstacle();
    for (const DeviceInfo& device : family.devices()) {
      const auto verdict = verdicts_.find(device.id);
      json["devices"].push_back(
          {{"id", device.id},
           {"kind", KindName(device.kind)},
           {"name", device.name},
           {"vendor", device.vendor},
           {"details", device.details},
           {"compute_units", device.compute_units},
           {"clock_mhz", device.clock_mhz},
           {"local_memory_bytes", device.local_memory_bytes},
           {"global_memory_bytes", device.global_memory_bytes},
           {"self_test", verdict != verdicts_.end() ? JsonValue(verdict->second) : JsonValue()}});
    }
  }
  return JsonText(json, 2) + '\n';
}

}  // namespace jebena
