#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>

#include "harness/protocol/messages.hpp"

struct CUstream_st;

namespace kerf {

/// Times whole invocations of one case.
class Stopwatch {
 public:
  virtual ~Stopwatch() = default;
  /// Readies the caches, and waits for what was queued before.
  virtual void prepare() = 0;
  /// Runs `body`, waits for all its work, and gives its time in ns.
  virtual double time(const std::function<void()>& body) = 0;
  /// As in Conditions.
  [[nodiscard]] virtual bool unjoined_stream() const { return false; }
};

std::unique_ptr<Stopwatch> host_stopwatch();

/// A steady clock, in seconds.
double wall_seconds();

/// The GPU that a suite's cases run on.
class Device {
 public:
  virtual ~Device() = default;
  [[nodiscard]] virtual CUstream_st* stream() const = 0;
  [[nodiscard]] virtual double free_bytes() const = 0;
  [[nodiscard]] virtual std::unique_ptr<Stopwatch> stopwatch(protocol::Pass pass,
                                                             bool cold_cache) const = 0;
  /// Waits for all work. Throws if any of it failed, or failed to launch.
  virtual void finish() const = 0;
  virtual void observe(Conditions& conditions) const = 0;
};

/// Fills in what `ready` says of the GPU. Without one, gives null and sets `ready.no_gpu`.
std::unique_ptr<Device> open_device(const protocol::Plan& plan, protocol::Ready& ready);

}  // namespace kerf
