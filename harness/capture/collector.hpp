#pragma once

#include <atomic>
#include <initializer_list>
#include <string_view>

#include "harness/capture/cupti_library.hpp"
#include "harness/capture/kernel_catalog.hpp"
#include "harness/capture/trace_sink.hpp"
#include "harness/capture/window.hpp"

namespace kerf::capture {

/// CUPTI's one subscriber in this process. It keeps track of devices, modules and
/// cudaProfilerStart for the two things that it can be: a tracer, or a reader of counters.
class Collector {
 public:
  Collector(TraceSink& sink, Window& window) : sink_(sink), window_(window) {}
  virtual ~Collector() = default;
  Collector(const Collector&) = delete;
  Collector& operator=(const Collector&) = delete;

  /// Throws if CUPTI refuses. Even then the object must outlive the program.
  void start();

  /// The window may have opened or closed.
  virtual void follow_window() {}
  /// Hands the sink what is ready.
  virtual void flush() {}
  /// Hands the sink the rest, as the program exits.
  virtual void finish() {}

 protected:
  /// Asks for `on_call` around the driver's functions whose names start with one of `prefixes`.
  void watch_calls(std::initializer_list<std::string_view> prefixes);

  static int device_of(CUcontext context);

  virtual void on_start() = 0;
  virtual void on_driver_ready() {}
  /// A call is about to destroy a context.
  virtual void on_context_ending() = 0;
  /// The driver may hold its locks meanwhile.
  virtual void on_module_unloading() = 0;
  virtual void on_call(const CUpti_CallbackData& call) = 0;

  TraceSink& sink_;
  Window& window_;
  KernelCatalog catalog_;
  /// CUPTI met a fatal error and shut itself down.
  std::atomic<bool> broken_ = false;

 private:
  static void CUPTIAPI dispatch(void* self, CUpti_CallbackDomain domain, CUpti_CallbackId id,
                                const void* data) noexcept;
  void on_resource(CUpti_CallbackId id, const CUpti_ResourceData& resource);
  void on_driver_call(const CUpti_CallbackData& call);
  void on_fatal_error(const CUpti_StateData& state);

  CUpti_SubscriberHandle subscriber_ = nullptr;
};

}  // namespace kerf::capture
