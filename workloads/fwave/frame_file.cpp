#include "workloads/fwave/frame_file.hpp"

#include <unistd.h>

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <kerf/range.hpp>
#include <string>
#include <system_error>

namespace kerf::fwave {
namespace {

[[noreturn]] void fail() {
  const int cause = errno;
  throw std::system_error(cause, std::generic_category(),
                          "cannot write frames in " +
                              std::filesystem::temp_directory_path().string() +
                              " (TMPDIR chooses another folder)");
}

}  // namespace

FrameFile::FrameFile() {
  std::string name = std::filesystem::temp_directory_path() / "kerf-frames-XXXXXX";
  const int descriptor = mkstemp(name.data());
  if (descriptor < 0) fail();
  unlink(name.c_str());
  file_.reset(fdopen(descriptor, "wb"));
  if (!file_) fail();
}

void FrameFile::write(std::span<const std::byte> frame) {
  const Range range("write_frame");
  std::rewind(file_.get());
  if (std::fwrite(frame.data(), 1, frame.size(), file_.get()) != frame.size()) fail();
  if (std::fflush(file_.get()) != 0) fail();
}

}  // namespace kerf::fwave
