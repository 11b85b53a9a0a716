#include "harness/capture/host/host_activity.hpp"

#include <algorithm>
#include <initializer_list>
#include <ranges>

#include "harness/trace/names.hpp"

namespace kerf::capture {
namespace {

using Words = std::initializer_list<std::string_view>;

bool starts_with_any(std::string_view text, Words prefixes) {
  return std::ranges::any_of(prefixes, [&](auto prefix) { return text.starts_with(prefix); });
}

bool is_interpreter(const Frame& frame) {
  return starts_with_any(frame.file, {"python", "libpython"});
}

bool is_runtime(const Frame& frame) {
  return frame.file.empty() ||
         starts_with_any(
             frame.file,
             {"libc.",      "libc-",       "libm.",       "libm-",     "libmvec",
              "libpthread", "ld-",         "linux-vdso",  "libgcc",    "libstdc++",
              "libc++",     "libgfortran", "libquadmath", "libifcore", "libnvf.",
              "libgomp",    "libomp",      "libiomp",     "libnvomp",  "libkerf-capture"}) ||
         starts_with_any(frame.symbol, {"_ZNSt", "_ZNKSt", "_ZSt", "_gfortran"});
}

bool is_cuda_call(std::string_view symbol) {
  return symbol.starts_with("cuda") && symbol.size() > 4 && symbol[4] >= 'A' && symbol[4] <= 'Z';
}

bool is_own(const Frame& frame) {
  // nvcc links CUDA's runtime into the program.
  return frame.in_program && !is_runtime(frame) && !is_interpreter(frame) &&
         !starts_with_any(frame.symbol, {"libcudart", "__cuda", "__device_stub"}) &&
         !is_cuda_call(frame.symbol);
}

bool is_mpi(const Frame& frame) {
  return starts_with_any(frame.symbol, {"MPI_", "PMPI_"}) ||
         starts_with_any(frame.file, {"libmpi.", "libmpi_", "libmpich", "libmpifort"});
}

/// Formatting numbers for a file counts too: it is most of the time that text output takes.
bool is_file_io(const Frame& frame) {
  if (!is_runtime(frame)) return false;
  std::string_view name = frame.symbol;
  name.remove_prefix(std::min(name.find_first_not_of('_'), name.size()));
  const Words calls = {"read",      "write",    "pread",       "pwrite",    "pread64", "pwrite64",
                       "readv",     "writev",   "preadv",      "pwritev",   "open",    "open64",
                       "openat",    "close",    "fsync",       "sync",      "msync",   "fdatasync",
                       "unlink",    "rename",   "fopen",       "fclose",    "fread",   "fwrite",
                       "fflush",    "fgets",    "fputs",       "fscanf",    "fprintf", "printf",
                       "ftruncate", "sendfile", "fprintf_chk", "printf_chk"};
  return std::ranges::find(calls, name) != calls.end() ||
         starts_with_any(name,
                         {"IO_file_", "gfortran_st_", "gfortran_transfer_", "ZNSt13basic_filebuf"});
}

/// Without parameters, or the suffix of a compiler's clone, and with a Fortran module's name first.
std::string readable_name(const Frame& frame) {
  if (is_interpreter(frame)) return "Python code";
  if (frame.symbol.empty()) return std::string(frame.file);
  std::string name = demangle(frame.symbol.substr(0, frame.symbol.find_first_of(".@")));
  if (const auto at = name.find("_MOD_"); at != name.npos && name.starts_with("__")) {
    return name.substr(2, at - 2) + "::" + name.substr(at + 5);
  }
  if (name.starts_with("PMPI_")) return name.substr(1);
  int depth = 0;
  for (auto at = name.rfind(')'); at != name.npos; --at) {
    depth += static_cast<int>(name[at] == ')') - static_cast<int>(name[at] == '(');
    if (depth == 0) return name.substr(0, at);
  }
  return name;
}

HostState state_of(std::span<const Frame> frames, Wait wait) {
  if (std::ranges::any_of(frames, is_mpi)) return HostState::mpi;
  if (wait == Wait::other) return HostState::asleep;
  // The driver writes to its own threads' pipes.
  const bool in_driver = std::ranges::any_of(
      frames, [](const Frame& frame) { return frame.file.starts_with("libcuda."); });
  const bool io = wait == Wait::file || (!in_driver && std::ranges::any_of(frames, is_file_io));
  return io ? HostState::file_io : HostState::computing;
}

/// The end of `frames` if nothing is known.
auto frame_to_name(std::span<const Frame> frames) {
  const auto mpi = std::ranges::find_if(frames | std::views::reverse, [](const Frame& frame) {
    return is_mpi(frame) && !frame.symbol.empty();
  });
  if (mpi.base() != frames.begin()) return std::prev(mpi.base());
  const auto inner = std::ranges::find_if_not(frames, is_runtime);
  const auto outer = std::find_if(inner, frames.end(), [](const Frame& frame) {
    return is_own(frame) || is_interpreter(frame);
  });
  if (outer == inner) return inner;
  // Libraries lie between the two. Their outermost name is the one that the programmer typed.
  for (auto frame = outer; frame-- != inner;) {
    if (!frame->symbol.empty() && !is_runtime(*frame)) return frame;
  }
  return inner;
}

}  // namespace

HostActivity describe_activity(std::span<const Frame> frames, Wait wait) {
  HostActivity activity = {.state = state_of(frames, wait)};
  const auto named = frame_to_name(frames);
  if (named == frames.end()) return activity;
  activity.function = readable_name(*named);
  const auto caller = std::find_if(std::next(named), frames.end(), is_own);
  if (caller != frames.end() && !caller->symbol.empty() && caller->symbol != "_start") {
    activity.caller = readable_name(*caller);
  }
  return activity;
}

}  // namespace kerf::capture
