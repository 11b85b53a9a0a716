#include "harness/capture/cupti_library.hpp"

#include <glob.h>
#include <link.h>

#include <cstdlib>
#include <set>
#include <vector>

#include "harness/profile/capture_options.hpp"

namespace kerf::capture {
namespace {

// The records that we read only grow at their ends between these versions.
constexpr std::uint32_t kOldestVersion = 24;  // CUDA 12.6
constexpr std::uint32_t kFirstUnknownVersion = 140000;

std::vector<std::string> loaded_libraries() {
  std::vector<std::string> paths;
  dl_iterate_phdr(
      [](dl_phdr_info* object, std::size_t /*size*/, void* list) {
        static_cast<std::vector<std::string>*>(list)->emplace_back(object->dlpi_name);
        return 0;
      },
      &paths);
  return paths;
}

void add_matches(const std::string& pattern, std::vector<std::string>& paths) {
  glob_t matches{};
  if (glob(pattern.c_str(), 0, nullptr, &matches) == 0) {
    paths.insert(paths.end(), matches.gl_pathv, matches.gl_pathv + matches.gl_pathc);
  }
  globfree(&matches);
}

std::vector<std::string> candidates() {
  std::vector<std::string> paths;
  std::set<std::string> python_folders;
  for (const std::string& path : loaded_libraries()) {
    if (path.find("libcupti") != std::string::npos) paths.push_back(path);
    constexpr std::string_view kPackages = "-packages/";
    if (const auto at = path.find(kPackages); at != std::string::npos) {
      python_folders.insert(path.substr(0, at + kPackages.size()));
    }
  }
  // A script that starts with CuPy may import PyTorch afterwards.
  for (const auto& folder : python_folders)
    add_matches(folder + "nvidia/*/lib/libcupti.so.*", paths);
  const std::string name = "libcupti.so." + std::to_string(CUDA_VERSION / 1000);
  paths.push_back(name);
  paths.push_back(KERF_CUPTI_FOLDER "/" + name);
  for (const char* toolkit :
       {static_cast<const char*>(std::getenv("CUDA_HOME")), "/usr/local/cuda"}) {
    if (toolkit == nullptr) continue;
    add_matches(std::string(toolkit) + "/lib64/libcupti.so.*", paths);
    add_matches(std::string(toolkit) + "/extras/CUPTI/lib64/libcupti.so.*", paths);
  }
  return paths;
}

void* load() {
  for (const std::string& path : candidates()) {
    void* library = dlopen(path.c_str(), RTLD_LAZY | RTLD_LOCAL);
    if (library == nullptr) continue;
    const auto get_version =
        reinterpret_cast<decltype(&cuptiGetVersion)>(dlsym(library, "cuptiGetVersion"));
    std::uint32_t version = 0;
    if (get_version != nullptr && get_version(&version) == CUPTI_SUCCESS &&
        version >= kOldestVersion && version < kFirstUnknownVersion) {
      return library;
    }
    dlclose(library);
  }
  throw std::runtime_error(
      "kerf found no CUPTI library from CUDA 12.6 to 13.x: put the folder of libcupti.so on "
      "LD_LIBRARY_PATH");
}

const char* remedy(CUptiResult result) {
  switch (result) {
    case CUPTI_ERROR_MULTIPLE_SUBSCRIBERS_NOT_SUPPORTED:
      return "another profiler or debugger holds CUPTI; run the program without it";
    case CUPTI_ERROR_INSUFFICIENT_PRIVILEGES:
    case CUPTI_ERROR_VIRTUALIZED_DEVICE_INSUFFICIENT_PRIVILEGES:
      return kCountersNotPermitted;
    case CUPTI_ERROR_HARDWARE_BUSY:
      return "another tool is reading the counters; if it is DCGM, run `dcgmi profile --pause`";
    case CUPTI_ERROR_NOT_INITIALIZED:
      return "CUPTI did not start; the driver may be older than this CUPTI";
    default:
      return nullptr;
  }
}

}  // namespace

std::string Cupti::version() const {
  std::uint32_t number = 0;
  cuptiGetVersion(&number);
  if (number < 10'000) return "API " + std::to_string(number);
  return std::to_string(number / 10'000) + "." + std::to_string(number / 100 % 100) + "." +
         std::to_string(number % 100);
}

void Cupti::check(CUptiResult result, std::string_view action) const {
  if (result == CUPTI_SUCCESS) return;
  const char* cause = remedy(result);
  if (cause == nullptr && cuptiGetResultString(result, &cause) != CUPTI_SUCCESS) {
    cause = "an unknown CUPTI error";
  }
  throw std::runtime_error("kerf could not " + std::string(action) + ": " + cause);
}

const Cupti& cupti() {
  static const Cupti functions{load()};
  return functions;
}

}  // namespace kerf::capture
