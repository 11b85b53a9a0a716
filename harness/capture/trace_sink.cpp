#include "harness/capture/trace_sink.hpp"

#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include <cerrno>
#include <system_error>

namespace kerf::capture {
namespace {

/// Gives errno, or 0. The file is open only meanwhile: a program may close descriptors that it
/// does not know, and then a kept one would write into some other file.
int write_at(const std::filesystem::path& path, std::size_t offset, std::string_view bytes) {
  // Writing past this limit would kill the program with SIGXFSZ.
  rlimit limit{};
  if (getrlimit(RLIMIT_FSIZE, &limit) == 0 && offset + bytes.size() > limit.rlim_cur) return EFBIG;
  const int file = open(path.c_str(), O_WRONLY | O_CLOEXEC);
  if (file < 0) return errno;
  int error = 0;
  while (!bytes.empty() && error == 0) {
    const ssize_t written = pwrite(file, bytes.data(), bytes.size(), static_cast<off_t>(offset));
    if (written >= 0) {
      offset += written;
      bytes.remove_prefix(written);
    } else if (errno != EINTR) {
      error = errno;
    }
  }
  // NFS reports a full disk only here.
  if (close(file) != 0 && error == 0) error = errno;
  return error;
}

}  // namespace

TraceSink::TraceSink(std::filesystem::path path, const trace_file::Begin& begin)
    : path_(std::move(path)), writer_(begin) {
  const int file = open(path_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) throw std::system_error(errno, std::generic_category(), path_.string());
  close(file);
  flush();
}

void TraceSink::problem(const std::string& text) {
  write([&](trace_file::Writer& writer) {
    if (problems_.insert(text).second) writer.add(trace_file::Problem{text});
  });
}

void TraceSink::flush() {
  const std::lock_guard file_lock(file_mutex_);
  std::unique_lock lock(mutex_);
  unwritten_ += writer_.take();
  lock.unlock();
  const int write_error = unwritten_.empty() ? 0 : write_at(path_, file_bytes_, unwritten_);
  // The program may be out of descriptors for only a moment.
  const bool try_again =
      (write_error == EMFILE || write_error == ENFILE) && unwritten_.size() < kBacklogBytes;
  if (try_again) return;
  file_bytes_ += std::exchange(unwritten_, {}).size();
  lock.lock();
  if (write_error != 0) {
    close_with(write_error);
    writer_.take();
  }
  const auto error = static_cast<char>(error_);
  lock.unlock();
  if (error != 0 && !error_written_) {
    error_written_ = write_at(path_, trace_file::kWriteErrorOffset, {&error, 1}) == 0;
  }
}

void TraceSink::finish(std::int64_t time_ns) {
  write([&](trace_file::Writer& writer) {
    writer.add(trace_file::End{time_ns});
    closed_ = true;
  });
  flush();
}

void TraceSink::close_with(int error) {
  closed_ = true;
  error_ = error;
}

}  // namespace kerf::capture
