#include "harness/capture/cubin.hpp"

#include <algorithm>
#include <array>
#include <map>
#include <set>

#include "harness/capture/elf_image.hpp"

namespace kerf::capture {
namespace {

// `cuobjdump -elf` prints these sections, with the names in the comments.
constexpr std::uint8_t kSizedValue = 4;        // EIFMT_SVAL
constexpr std::uint8_t kStackSize = 0x12;      // EIATTR_MIN_STACK_SIZE
constexpr std::uint8_t kRegisterCount = 0x2f;  // EIATTR_REGCOUNT
constexpr std::uint8_t kEntryPoint = 0x10;     // STO_CUDA_ENTRY
constexpr std::uint32_t kUnboundedStack = 0xffffffff;

struct AttributeHeader {
  std::uint8_t format;
  std::uint8_t attribute;
  std::uint16_t size;
};

using SymbolIndex = std::uint32_t;
using Pair = std::array<std::uint32_t, 2>;

bool launches_grids(std::string_view function) {
  return function.find("LaunchDevice") != std::string_view::npos && function.find("cuda") <= 2;
}

/// The functions from which a call reaches the device runtime's launch.
std::set<SymbolIndex> launchers(const ElfImage& elf) {
  const std::string_view graph = elf.section(".nv.callgraph");
  std::multimap<SymbolIndex, SymbolIndex> callers;
  std::vector<SymbolIndex> unvisited;
  // Pairs of caller and callee stand between the first marker, whose caller is 0, and the second.
  for (std::size_t i = 1; const auto call = element<Pair>(graph, i); ++i) {
    const auto [caller, callee] = *call;
    if (caller == 0) break;
    callers.emplace(callee, caller);
    const auto symbol = elf.symbol(callee);
    if (symbol && launches_grids(elf.name_of(*symbol))) unvisited.push_back(caller);
  }
  std::set<SymbolIndex> found;
  while (!unvisited.empty()) {
    const SymbolIndex function = unvisited.back();
    unvisited.pop_back();
    if (!found.insert(function).second) continue;
    const auto [first, last] = callers.equal_range(function);
    std::for_each(first, last, [&](const auto& call) { unvisited.push_back(call.second); });
  }
  return found;
}

}  // namespace

std::vector<KernelCode> kernels_in(std::string_view cubin) {
  const ElfImage elf(cubin);
  std::map<SymbolIndex, KernelCode> functions;
  std::string_view info = elf.section(".nv.info");
  while (const auto header = element<AttributeHeader>(info, 0)) {
    info.remove_prefix(sizeof *header);
    if (header->format != kSizedValue) continue;
    const std::string_view value = info.substr(0, header->size);
    info.remove_prefix(value.size());
    const auto [function, amount] = element<Pair>(value, 0).value_or(Pair{});
    if (header->attribute == kRegisterCount) {
      functions[function].registers = static_cast<int>(amount);
    } else if (header->attribute == kStackSize && amount != kUnboundedStack) {
      functions[function].local_bytes = amount;
    }
  }
  const std::set<SymbolIndex> parents = launchers(elf);
  std::vector<KernelCode> kernels;
  for (auto& [index, code] : functions) {
    const auto symbol = elf.symbol(index);
    if (!symbol || (symbol->st_other & kEntryPoint) == 0) continue;
    code.name = elf.name_of(*symbol);
    code.launches_children = parents.contains(index);
    kernels.push_back(code);
  }
  return kernels;
}

}  // namespace kerf::capture
