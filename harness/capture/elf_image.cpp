#include "harness/capture/elf_image.hpp"

#include <algorithm>

namespace kerf::capture {
namespace {

std::string_view from(std::string_view bytes, std::size_t offset) {
  return bytes.substr(std::min(offset, bytes.size()));
}

std::string_view string_at(std::string_view table, std::size_t offset) {
  const std::string_view rest = from(table, offset);
  return rest.substr(0, rest.find('\0'));
}

}  // namespace

ElfImage::ElfImage(std::string_view bytes) : bytes_(bytes) {
  const auto header = element<Elf64_Ehdr>(bytes, 0);
  if (!header || !bytes.starts_with(ELFMAG) || header->e_ident[EI_CLASS] != ELFCLASS64) return;
  for (std::size_t i = 0; i < header->e_shnum; ++i) {
    const auto section = element<Elf64_Shdr>(from(bytes, header->e_shoff), i);
    if (!section) break;
    sections_.push_back(*section);
  }
  section_names_ = contents(header->e_shstrndx);
  auto table = std::ranges::find(sections_, Elf64_Word{SHT_SYMTAB}, &Elf64_Shdr::sh_type);
  if (table == sections_.end()) {
    table = std::ranges::find(sections_, Elf64_Word{SHT_DYNSYM}, &Elf64_Shdr::sh_type);
  }
  if (table == sections_.end()) return;
  symbols_ = contents(table - sections_.begin());
  symbol_names_ = contents(table->sh_link);
}

std::string_view ElfImage::section(std::string_view name) const {
  const auto named = std::ranges::find(sections_, name, [&](const Elf64_Shdr& section) {
    return string_at(section_names_, section.sh_name);
  });
  return contents(named - sections_.begin());
}

std::string_view ElfImage::name_of(const Elf64_Sym& symbol) const {
  return string_at(symbol_names_, symbol.st_name);
}

std::string_view ElfImage::contents(std::size_t section_index) const {
  if (section_index >= sections_.size()) return {};
  const Elf64_Shdr& section = sections_[section_index];
  return from(bytes_, section.sh_offset).substr(0, section.sh_size);
}

}  // namespace kerf::capture
