#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

namespace kerf::capture {

/// How to find the caller of the code at one address, from the compiler's unwind tables.
struct UnwindRule {
  std::uintptr_t function_start = 0;
  /// The frame's base is this far above the frame pointer, or else above the stack pointer.
  std::int64_t base_offset = 0;
  bool from_frame_pointer = false;
  /// Where the caller's frame pointer was saved, from the base; nothing if it is still in place.
  std::optional<std::int64_t> saved_frame_pointer;
  /// The first function of a thread.
  bool outermost = false;
};

/// One executable or shared library.
class CodeFile {
 public:
  CodeFile(const std::string& path, std::uintptr_t load_address, bool is_executable);

  /// Without its folder, which may name the user.
  [[nodiscard]] const std::string& name() const { return name_; }
  /// The executable, or a library with kernels of its own.
  [[nodiscard]] bool is_program() const { return is_program_; }
  /// The symbol of the function at this address; empty if it has none.
  std::string_view symbol_at(std::uintptr_t address);

 private:
  struct Function {
    std::uintptr_t start = 0;
    std::uintptr_t end = 0;
    std::string_view symbol;
  };

  std::string name_;
  std::uintptr_t load_address_;
  bool is_program_;
  std::shared_ptr<const char> mapping_;
  std::string_view bytes_;
  /// Sorted, and listed only when first needed: a framework's library has a million.
  std::optional<std::vector<Function>> functions_;
};

struct CodePlace {
  /// Null if the address is not in the code of a loaded file.
  CodeFile* file = nullptr;
  std::optional<UnwindRule> rule;
};

/// What is at each address of this process's code. One thread at a time, and never during a fork:
/// it takes the dynamic loader's lock.
class CodeMap {
 public:
  CodePlace at(std::uintptr_t address);
  /// Forgets its addresses if a library has been loaded or unloaded. Call it before each stack.
  void refresh();

 private:
  struct Segment {
    std::uintptr_t end = 0;
    std::uintptr_t load_address = 0;
    std::string path;
  };

  unsigned long long loader_changes_ = 0;
  /// By their starts.
  std::map<std::uintptr_t, Segment> segments_;
  std::map<std::pair<std::string, std::uintptr_t>, CodeFile> files_;
  std::unordered_map<std::uintptr_t, CodePlace> places_;
};

}  // namespace kerf::capture
