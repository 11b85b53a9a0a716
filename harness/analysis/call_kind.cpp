#include "harness/analysis/call_kind.hpp"

#include <utility>

namespace kerf {

CallKind call_kind(std::string_view name) {
  using enum CallKind;
  // The first part that the name holds decides.
  static constexpr std::pair<std::string_view, CallKind> kParts[] = {
      {"LaunchHostFunc", other},
      {"Occupancy", other},
      {"GraphLaunch", launch},
      {"Graph", other},
      {"BeginCapture", begin_capture},
      {"EndCapture", end_capture},
      {"Launch", launch},
      {"Synchronize", synchronization},
      {"StreamQuery", query},
      {"EventQuery", query},
      {"StreamWait", stream_wait},
      {"Memcpy", blocking_copy},
      {"Malloc", allocation},
      {"Alloc", allocation},
      {"Free", allocation},
      {"HostRegister", allocation},
      {"HostUnregister", allocation},
      {"MemCreate", allocation},
      {"MemRelease", allocation},
      {"MemMap", allocation},
      {"MemUnmap", allocation},
      {"MemSetAccess", allocation},
      {"ModuleLoad", module_loading},
      {"cuLink", module_loading},
      {"LibraryLoad", library_loading},
  };
  const auto holds = [&](std::string_view part) { return name.find(part) != name.npos; };
  for (const auto& [part, kind] : kParts) {
    if (holds(part)) return kind == blocking_copy && holds("Async") ? async_copy : kind;
  }
  return other;
}

}  // namespace kerf
