#include "harness/monitor/host.hpp"

#include <sched.h>

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <limits>

namespace kerf {
namespace {

/// The value on the first line "KEY : value" of a file under /proc.
std::optional<std::string> proc_value(const char* path, std::string_view key) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    if (!line.starts_with(key)) continue;
    const auto start = line.find_first_not_of(" \t:", key.size());
    if (start != std::string::npos) return line.substr(start);
  }
  return std::nullopt;
}

}  // namespace

Machine describe_host() {
  Machine machine{.cpu = proc_value("/proc/cpuinfo", "model name")};
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
    machine.cpu_threads = CPU_COUNT(&allowed);
  return machine;
}

double available_host_bytes() {
  double bytes = std::numeric_limits<double>::infinity();
  if (const auto kib = proc_value("/proc/meminfo", "MemAvailable")) bytes = std::stod(*kib) * 1024;
  // A scheduler such as Slurm sets the limit on a group above the process's own.
  std::filesystem::path group =
      "/sys/fs/cgroup/" + proc_value("/proc/self/cgroup", "0::").value_or("");
  for (; group.has_relative_path(); group = group.parent_path()) {
    if (double limit = 0; std::ifstream(group / "memory.max") >> limit)
      bytes = std::min(bytes, limit);
  }
  return bytes;
}

}  // namespace kerf
