#include "harness/capture/host/unwind.hpp"

#include <array>
#include <string_view>

namespace kerf::capture {
namespace {

constexpr std::size_t kDeepestStack = 256;
constexpr std::uintptr_t kWord = sizeof(std::uintptr_t);
constexpr std::uintptr_t kFrameAlignment = 16;

enum class Call : std::uint8_t { none, to_somewhere, to_callee };

/// The address that an instruction ending at `end` names by its last four bytes.
std::uintptr_t relative_to(std::uintptr_t end) {
  std::int32_t distance = 0;
  copy_memory(&distance, end - sizeof distance, sizeof distance);
  return end + distance;
}

std::uintptr_t pointer_at(std::uintptr_t address) {
  std::uintptr_t pointer = 0;
  copy_memory(&pointer, address, sizeof pointer);
  return pointer;
}

/// Where a stub of the linker's jumps to; 0 if there is none at `address`.
std::uintptr_t through_stub(std::uintptr_t address) {
  std::array<char, 7> start{};
  copy_memory(start.data(), address, start.size());
  const auto jump = std::string_view(start.data(), start.size()).find("\xff\x25");
  return jump == std::string_view::npos ? 0 : pointer_at(relative_to(address + jump + 6));
}

/// What the x86-64 instruction before `address` is.
Call call_before(std::uintptr_t address, std::uintptr_t callee, CodeMap& code) {
  std::array<std::uint8_t, 7> before{};
  if (code.at(address - 1).file == nullptr ||
      copy_memory(before.data(), address - before.size(), before.size()) != before.size()) {
    return Call::none;
  }
  const std::uintptr_t target = relative_to(address);
  if (before[2] == 0xe8) {
    return target == callee || through_stub(target) == callee ? Call::to_callee
                                                              : Call::to_somewhere;
  }
  if (before[1] == 0xff && before[2] == 0x15 && pointer_at(target) == callee)
    return Call::to_callee;
  // Any other indirect call is 0xff, then 2 in the register field, and is 2 to 7 bytes long.
  for (std::size_t i = 0; i + 1 < before.size(); ++i) {
    if (before[i] == 0xff && (before[i + 1] & 0x38) == 0x10) return Call::to_somewhere;
  }
  return Call::none;
}

/// Without the frame pointer, a frame's base is found by the return address below it. Earlier calls
/// leave stale ones about, so one from a call to this very function goes before a nearer one.
std::optional<std::uintptr_t> search_for_base(const StackCopy& stack, std::uintptr_t sp,
                                              const UnwindRule& rule, CodeMap& code) {
  std::optional<std::uintptr_t> nearest;
  for (std::uintptr_t base = (sp / kFrameAlignment + 1) * kFrameAlignment;
       base <= stack.sp + stack.size; base += kFrameAlignment) {
    const Call call =
        call_before(stack.word_at(base - kWord).value_or(0), rule.function_start, code);
    if (call == Call::to_callee) return base;
    if (call == Call::to_somewhere && !nearest) nearest = base;
  }
  return nearest;
}

}  // namespace

std::vector<std::uintptr_t> unwind(const StackCopy& stack, CodeMap& code) {
  code.refresh();
  std::vector<std::uintptr_t> addresses = {stack.pc};
  std::uintptr_t sp = stack.sp;
  std::optional<std::uintptr_t> fp = stack.fp;
  while (addresses.size() < kDeepestStack) {
    const auto rule = code.at(addresses.back()).rule;
    if (!rule || rule->outermost) break;
    std::optional<std::uintptr_t> base = sp + rule->base_offset;
    if (rule->from_frame_pointer) {
      base = fp ? *fp + rule->base_offset : search_for_base(stack, sp, *rule, code);
    }
    const auto return_address = base > sp ? stack.word_at(*base - kWord) : std::nullopt;
    if (!return_address) break;
    if (rule->saved_frame_pointer) fp = stack.word_at(*base + *rule->saved_frame_pointer);
    sp = *base;
    // A call may be the last instruction of its function.
    addresses.push_back(*return_address - 1);
  }
  return addresses;
}

}  // namespace kerf::capture
