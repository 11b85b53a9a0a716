#pragma once

#include <mutex>
#include <optional>
#include <span>

#include "harness/capture/activity_records.hpp"
#include "harness/capture/buffer_pool.hpp"
#include "harness/capture/collector.hpp"

namespace kerf::capture {

class HostSampler;

/// Streams CUPTI's records of GPU work and CUDA calls into the sink, while the window is open.
class Tracer final : public Collector {
 public:
  /// `sampler`, if there is one, is told of each thread that calls CUDA.
  Tracer(TraceSink& sink, Window& window, HostSampler* sampler)
      : Collector(sink, window), sampler_(sampler) {}

  void follow_window() override;
  void flush() override;
  void finish() override;

 private:
  static void CUPTIAPI buffer_wanted(std::uint8_t** bytes, std::size_t* size,
                                     std::size_t* most_records) noexcept;
  static void CUPTIAPI buffer_filled(CUcontext context, std::uint32_t stream, std::uint8_t* bytes,
                                     std::size_t size, std::size_t filled) noexcept;

  void on_start() override;
  void on_driver_ready() override;
  /// The times that are still on the device would go with it.
  void on_context_ending() override { flush(); }
  void on_module_unloading() override;
  void on_call(const CUpti_CallbackData& call) override;
  void switch_records(bool on);
  void read_buffer(std::span<std::uint8_t> records);
  bool still_hears_cupti();

  HostSampler* sampler_;
  BufferPool buffers_;
  ApiNames api_names_;
  CUptiResult migration_result_ = CUPTI_SUCCESS;
  LaunchedNames launched_;
  std::atomic<bool> watches_launches_ = false;
  /// These two are used only under the sink's lock.
  std::int64_t held_since_ns_ = 0;
  std::optional<ActivityTranslator> translator_;
  std::atomic<bool> heard_probe_ = false;

  /// Held across calls into CUPTI, so its buffer callbacks must never take it.
  std::mutex switch_mutex_;
  bool recording_ = false;
  /// When recording last stopped; 0 if it has yet to start.
  std::int64_t stopped_ns_ = 0;
};

}  // namespace kerf::capture
