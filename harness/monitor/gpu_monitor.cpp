#include "harness/monitor/gpu_monitor.hpp"

#include <dlfcn.h>

#include <algorithm>
#include <array>
#include <cstdint>

namespace kerf {
namespace {

// nvml.h is a separate package that many toolkits lack, so the few constants needed stand here.
constexpr int kSmClock = 1;
constexpr int kMemoryClock = 2;
constexpr std::array<std::pair<std::uint64_t, const char*>, 4> kThrottling = {
    {{0x4, "power_cap"}, {0x8, "hardware_slowdown"}, {0x60, "thermal"}, {0x80, "power_brake"}}};

struct ProcessInfo {
  unsigned pid;
  std::uint64_t used_bytes;
  unsigned gpu_instance;
  unsigned compute_instance;
};

template <class... Arguments>
bool call_in(void* library, const char* name, Arguments... arguments) {
  void* function = library == nullptr ? nullptr : dlsym(library, name);
  return function != nullptr &&
         reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) == 0;
}

template <class... Arguments>
bool nvml(const char* name, Arguments... arguments) {
  static void* const library = [] {
    void* opened = dlopen("libnvidia-ml.so.1", RTLD_NOW);
    return call_in(opened, "nvmlInit_v2") ? opened : nullptr;
  }();
  return call_in(library, name, arguments...);
}

template <class T, class Pick>
void combine(std::optional<T>& into, const std::optional<T>& more, Pick pick) {
  if (more) into = into ? pick(*into, *more) : *more;
}

}  // namespace

GpuMonitor::GpuMonitor(const std::string& pci_bus_id) {
  if (!nvml("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &device_)) device_ = nullptr;
}

std::optional<std::string> GpuMonitor::driver_version() {
  std::array<char, 80> text{};
  if (!nvml("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()})) return std::nullopt;
  return text.data();
}

void GpuMonitor::observe(Conditions& conditions, unsigned own_processes) const {
  if (device_ == nullptr) return;
  Conditions now;
  unsigned mhz = 0;
  if (nvml("nvmlDeviceGetClockInfo", device_, kSmClock, &mhz)) {
    now.min_sm_clock_mhz = now.max_sm_clock_mhz = mhz;
  }
  if (nvml("nvmlDeviceGetClockInfo", device_, kMemoryClock, &mhz)) now.memory_clock_mhz = mhz;
  std::uint64_t reasons = 0;
  if (nvml("nvmlDeviceGetCurrentClocksEventReasons", device_, &reasons) ||
      nvml("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons)) {
    for (const auto& [mask, name] : kThrottling) {
      if ((reasons & mask) != 0) now.throttling.emplace_back(name);
    }
  }
  // Counted, not matched by pid: inside a container NVML gives the host's pids.
  std::array<ProcessInfo, 256> processes{};
  unsigned count = processes.size();
  if (nvml("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count, processes.data())) {
    now.shared = count > own_processes;
  }
  merge(conditions, now);
}

void merge(Conditions& into, const Conditions& more) {
  const auto least = [](auto a, auto b) { return std::min(a, b); };
  const auto most = [](auto a, auto b) { return std::max(a, b); };
  combine(into.min_sm_clock_mhz, more.min_sm_clock_mhz, least);
  combine(into.max_sm_clock_mhz, more.max_sm_clock_mhz, most);
  combine(into.memory_clock_mhz, more.memory_clock_mhz, least);
  combine(into.shared, more.shared, most);
  into.unjoined_stream |= more.unjoined_stream;
  for (const auto& reason : more.throttling) {
    if (std::ranges::count(into.throttling, reason) == 0) into.throttling.push_back(reason);
  }
}

}  // namespace kerf
