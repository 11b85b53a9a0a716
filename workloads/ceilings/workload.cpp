#include <kerf/registry.hpp>

#include "workloads/ceilings/probes.hpp"
#include "workloads/common/portable.hpp"

namespace kerf::ceilings {

void register_workload(Registry& registry) {
  auto& workload = registry.add("ceilings", "the most that this device can do").on_request();

  workload.variant({"fma", "fused multiply-adds, in registers"},
                   []<class T>(Case& c) { KERF_ON_GPU(c, probe_arithmetic<T>(c)); });
  workload.variant<float>({"memory", "a copy far larger than L2: bytes read plus written"},
                          []<class T>(Case& c) { KERF_ON_GPU(c, probe_memory(c)); });
  workload.variant<float>({"l2", "a copy that stays in L2: bytes read plus written"},
                          []<class T>(Case& c) { KERF_ON_GPU(c, probe_l2(c)); });

  for (const auto memory : {HostMemory::pinned, HostMemory::pageable}) {
    for (const auto direction : {Direction::to_device, Direction::to_host}) {
      const std::string kind = memory == HostMemory::pinned ? "pinned" : "pageable";
      const bool upload = direction == Direction::to_device;
      workload.variant<float>(
          {kind + (upload ? "_h2d" : "_d2h"),
           (upload ? "a copy from " : "a copy to ") + kind + " host memory"},
          [=]<class T>(Case& c) { KERF_ON_GPU(c, probe_transfer(c, memory, direction)); });
    }
  }

  workload.variant<float>({"launch", "a long queue of empty kernels"},
                          []<class T>(Case& c) { KERF_ON_GPU(c, probe_launches(c)); });
}

}  // namespace kerf::ceilings
