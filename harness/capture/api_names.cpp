#include "harness/capture/api_names.hpp"

#include <algorithm>
#include <initializer_list>

namespace kerf::capture {
namespace {

bool has_any(std::string_view name, std::initializer_list<std::string_view> words) {
  return std::ranges::any_of(words, [&](auto word) { return name.find(word) != name.npos; });
}

}  // namespace

bool is_worth_tracing(std::string_view plain_name) {
  return has_any(plain_name,
                 {"Launch",          "Memcpy",       "Memset",           "Prefetch",
                  "Synchronize",     "StreamWait",   "EventRecord",      "alloc",
                  "Alloc",           "Free",         "HostRegister",     "HostUnregister",
                  "MemCreate",       "MemMap",       "MemUnmap",         "MemRelease",
                  "MemSetAccess",    "ModuleLoad",   "LibraryLoad",      "LinkComplete",
                  "BeginCapture",    "EndCapture",   "GraphInstantiate", "GraphUpload",
                  "GraphExecUpdate", "StreamCreate", "StreamDestroy",    "CtxCreate",
                  "DeviceReset"}) &&
         !has_any(plain_name, {"Node", "Get"});
}

}  // namespace kerf::capture
