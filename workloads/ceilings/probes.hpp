#pragma once

#include <cstdint>
#include <kerf/case.hpp>

// Each probe does one kind of work as fast as the device can, and declares how much. They size
// themselves to the device.

namespace kerf::ceilings {

enum class HostMemory : std::uint8_t { pinned, pageable };
enum class Direction : std::uint8_t { to_device, to_host };

template <class T>
void probe_arithmetic(Case& c);
void probe_launches(Case& c);
void probe_memory(Case& c);
void probe_l2(Case& c);
void probe_transfer(Case& c, HostMemory memory, Direction direction);

}  // namespace kerf::ceilings
