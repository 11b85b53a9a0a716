#include "harness/trace/import/input.hpp"

#include <fmt/format.h>
#include <zlib.h>

#include <algorithm>
#include <cerrno>
#include <cstring>

#include "harness/trace/import/limits.hpp"
#include "reports/error.hpp"
#include "reports/format.hpp"

namespace kerf::import {
namespace {

constexpr std::size_t kSmallestRead = 1 << 16;

[[noreturn]] void fail_to_read() {
  throw InputError(fmt::format("cannot read it: {}", std::strerror(errno)));
}

void check_size(std::uint64_t bytes) {
  if (bytes <= kLimitBytes) return;
  throw InputError(fmt::format("larger than the limit of {}\n  hint: trace fewer steps",
                               format_bytes(kLimitBytes)));
}

}  // namespace

Input::Input(const std::filesystem::path& path) : file_(gzopen(path.c_str(), "rbe"), gzclose) {
  if (!file_) fail_to_read();
  if (std::filesystem::is_regular_file(path)) check_size(std::filesystem::file_size(path));
}

bool Input::is_gzipped() const { return gzdirect(file_.get()) == 0; }

void Input::fill(std::size_t wanted) {
  if (ended_) return;
  if (start_ > 0) std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
  end_ -= start_;
  start_ = 0;
  const std::size_t missing = std::max(wanted - end_, kSmallestRead);
  buffer_.resize(std::max(buffer_.size(), end_ + missing + kPadding));
  const std::size_t got = gzfread(buffer_.data() + end_, 1, missing, file_.get());
  end_ += got;
  check_size(total_ += got);
  if (got == missing) return;
  ended_ = true;
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_ERRNO) fail_to_read();
  if (status == Z_BUF_ERROR) {
    throw InputError("the gzip data is cut short\n  hint: copy or record the trace again");
  }
  if (status != Z_OK) throw InputError("the gzip data is damaged");
}

}  // namespace kerf::import
