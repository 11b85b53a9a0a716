#include "harness/capture/host/code_map.hpp"

#include <fcntl.h>
#include <link.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <span>
#include <utility>

#include "harness/capture/elf_image.hpp"

#ifdef __x86_64__
// GCC's runtime reads the unwind tables for us, through two functions that are part of its ABI
// but of no header. Its own walk of a stack would have to run on that stack, in a signal handler.
extern "C" {
struct GccFrameBases {
  void* text;
  void* data;
  void* function;
};
struct GccFrameState {
  void* base;
  void* exception_data;
  long base_offset;
  long arguments_size;
  std::array<long, 18> register_place;
  unsigned short base_register;
  unsigned short return_address_register;
  std::array<char, 18> register_saved;
};
const void* _Unwind_Find_FDE(void* address, GccFrameBases* bases);
GccFrameState* __frame_state_for(void* address, GccFrameState* state);
}
#endif

namespace kerf::capture {
namespace {

constexpr const char* kExecutable = "/proc/self/exe";
constexpr std::size_t kRememberedPlaces = 1 << 16;

/// Calls `visit` for loaded files until it gives true. None can be unloaded meanwhile.
template <typename Visit>
void each_loaded_file(Visit visit) {
  dl_iterate_phdr([](dl_phdr_info* file, std::size_t /*size*/,
                     void* visitor) -> int { return (*static_cast<Visit*>(visitor))(*file); },
                  &visit);
}

std::optional<UnwindRule> unwind_rule([[maybe_unused]] std::uintptr_t address) {
#ifdef __x86_64__
  constexpr int kFramePointer = 6;
  constexpr int kStackPointer = 7;
  constexpr char kSavedAtOffset = 1;
  GccFrameBases bases{};
  GccFrameState state{};
  auto* code = reinterpret_cast<void*>(address);
  if (_Unwind_Find_FDE(code, &bases) == nullptr || __frame_state_for(code, &state) == nullptr ||
      (state.base_register != kFramePointer && state.base_register != kStackPointer)) {
    return std::nullopt;
  }
  UnwindRule rule = {
      .function_start = reinterpret_cast<std::uintptr_t>(bases.function),
      .base_offset = state.base_offset,
      .from_frame_pointer = state.base_register == kFramePointer,
      .outermost = state.register_saved.at(state.return_address_register) != kSavedAtOffset};
  if (state.register_saved[kFramePointer] == kSavedAtOffset) {
    rule.saved_frame_pointer = state.register_place[kFramePointer];
  }
  return rule;
#else
  return std::nullopt;
#endif
}

}  // namespace

CodeFile::CodeFile(const std::string& path, std::uintptr_t load_address, bool is_executable)
    : load_address_(load_address), is_program_(is_executable) {
  std::error_code unknown;
  name_ =
      (is_executable ? std::filesystem::read_symlink(path, unknown) : std::filesystem::path(path))
          .filename();
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (file < 0) return;
  const std::size_t size = lseek(file, 0, SEEK_END);
  void* start = mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  close(file);
  if (start == MAP_FAILED) return;
  mapping_.reset(static_cast<const char*>(start), [start, size](auto) { munmap(start, size); });
  bytes_ = {mapping_.get(), size};
  is_program_ |= !ElfImage(bytes_).section(".nv_fatbin").empty();
}

std::string_view CodeFile::symbol_at(std::uintptr_t address) {
  if (!functions_) {
    functions_.emplace();
    const ElfImage elf(bytes_);
    for (std::size_t i = 0; const auto symbol = elf.symbol(i); ++i) {
      if (ELF64_ST_TYPE(symbol->st_info) != STT_FUNC || symbol->st_size == 0) continue;
      const std::uintptr_t start = load_address_ + symbol->st_value;
      functions_->push_back({start, start + symbol->st_size, elf.name_of(*symbol)});
    }
    // Of several names for one function, the last is used: the shortest, `write` for `__write`.
    std::ranges::sort(*functions_, {},
                      [](const Function& f) { return std::pair(f.start, ~f.symbol.size()); });
  }
  const auto after = std::ranges::upper_bound(*functions_, address, {}, &Function::start);
  if (after == functions_->begin() || address >= std::prev(after)->end) return {};
  return std::prev(after)->symbol;
}

void CodeMap::refresh() {
  bool changed = false;
  each_loaded_file([&](const dl_phdr_info& file) {
    if (!changed) {
      const auto changes = file.dlpi_adds + file.dlpi_subs;
      if (std::exchange(loader_changes_, changes) == changes) return true;
      changed = true;
      segments_.clear();
      places_.clear();
    }
    for (const auto& segment : std::span(file.dlpi_phdr, file.dlpi_phnum)) {
      if (segment.p_type != PT_LOAD || (segment.p_flags & PF_X) == 0) continue;
      const std::uintptr_t start = file.dlpi_addr + segment.p_vaddr;
      segments_[start] = {start + segment.p_memsz, file.dlpi_addr, file.dlpi_name};
    }
    return false;
  });
}

CodePlace CodeMap::at(std::uintptr_t address) {
  if (const auto known = places_.find(address); known != places_.end()) return known->second;
  const auto after = segments_.upper_bound(address);
  if (after == segments_.begin() || address >= std::prev(after)->second.end) return {};
  const Segment& segment = std::prev(after)->second;
  const bool is_executable = segment.path.empty();
  const std::string path = is_executable ? kExecutable : segment.path;
  CodePlace place = {
      &files_.try_emplace({path, segment.load_address}, path, segment.load_address, is_executable)
           .first->second};
  each_loaded_file([&](const dl_phdr_info& /*first*/) {
    place.rule = unwind_rule(address);
    return true;
  });
  if (places_.size() == kRememberedPlaces) places_.clear();
  return places_[address] = place;
}

}  // namespace kerf::capture
