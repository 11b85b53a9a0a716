#pragma once

#include <cstdint>
#include <filesystem>
#include <memory>
#include <span>
#include <string_view>
#include <vector>

struct gzFile_s;

namespace kerf::import {

/// A window that moves forward over a file or a pipe, plain or gzipped. Like everything in this
/// namespace it throws InputError without the file's name, which `read_trace` adds.
class Input {
 public:
  /// Bytes after the window that may be read and written, as simdjson needs.
  static constexpr std::size_t kPadding = 128;

  explicit Input(const std::filesystem::path& path);

  /// The unread bytes at hand: at least `wanted`, unless the file ends sooner. Any earlier view
  /// may be left dangling.
  std::string_view peek(std::size_t wanted) {
    if (end_ - start_ < wanted) fill(wanted);
    return {buffer_.data() + start_, end_ - start_};
  }
  /// The bytes that `peek` last gave, to change in place.
  std::span<char> window() { return {buffer_.data() + start_, end_ - start_}; }
  void skip(std::size_t bytes) { start_ += bytes; }

  /// Bytes skipped so far.
  [[nodiscard]] std::uint64_t offset() const { return total_ - (end_ - start_); }
  [[nodiscard]] bool is_gzipped() const;

 private:
  void fill(std::size_t wanted);

  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::vector<char> buffer_;
  std::size_t start_ = 0;
  std::size_t end_ = 0;
  std::uint64_t total_ = 0;
  bool ended_ = false;
};

}  // namespace kerf::import
