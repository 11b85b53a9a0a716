#pragma once

#include <cstddef>
#include <cstdio>
#include <memory>
#include <span>

namespace kerf::fwave {

/// A temporary file with no name, so that not even a crash leaves it behind. Each frame overwrites
/// the one before.
class FrameFile {
 public:
  /// Both throw std::system_error.
  FrameFile();
  void write(std::span<const std::byte> frame);

 private:
  struct Close {
    void operator()(std::FILE* file) const noexcept { (void)std::fclose(file); }
  };
  std::unique_ptr<std::FILE, Close> file_;
};

}  // namespace kerf::fwave
