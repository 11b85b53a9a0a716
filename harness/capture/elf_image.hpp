#pragma once

#include <elf.h>

#include <cstring>
#include <optional>
#include <string_view>
#include <vector>

namespace kerf::capture {

/// The `index`th T in `bytes`, which need not be aligned; nothing if they end before it.
template <typename T>
std::optional<T> element(std::string_view bytes, std::size_t index) {
  if (index >= bytes.size() / sizeof(T)) return std::nullopt;
  T value;
  std::memcpy(&value, bytes.data() + index * sizeof(T), sizeof(T));
  return value;
}

/// A view of a 64-bit ELF file, of the host or the GPU. What is missing or damaged reads as empty.
class ElfImage {
 public:
  explicit ElfImage(std::string_view bytes);

  [[nodiscard]] std::string_view section(std::string_view name) const;

  /// From the full table of symbols or, in a stripped file, the exported ones.
  [[nodiscard]] std::optional<Elf64_Sym> symbol(std::size_t index) const {
    return element<Elf64_Sym>(symbols_, index);
  }
  [[nodiscard]] std::string_view name_of(const Elf64_Sym& symbol) const;

 private:
  [[nodiscard]] std::string_view contents(std::size_t section_index) const;

  std::string_view bytes_;
  std::vector<Elf64_Shdr> sections_;
  std::string_view section_names_;
  std::string_view symbols_;
  std::string_view symbol_names_;
};

}  // namespace kerf::capture
