#include <algorithm>
#include <vector>

#include "workloads/ceilings/probes.hpp"
#include "workloads/common/launch.cuh"

namespace kerf::ceilings {

constexpr unsigned threads = 256;

// Not zeros, which some devices move faster than real data.
__device__ unsigned pattern(std::size_t i) { return static_cast<unsigned>(i + 1) * 2654435761U; }

__global__ void fill_pattern(unsigned* words, std::size_t count) {
  const auto i = thread_index();
  if (i < count) words[i] = pattern(i);
}

__global__ void count_wrong_words(unsigned* wrong, const unsigned* words, std::size_t count) {
  const auto i = thread_index();
  if (i < count && words[i] != pattern(i)) atomicAdd(wrong, 1U);
}

/// Bypasses L1, so that every repeat reaches L2.
__global__ void copy_quads(uint4* to, const uint4* from, std::size_t count, int repeats) {
  const std::size_t stride = std::size_t{gridDim.x} * blockDim.x;
  for (int repeat = 0; repeat < repeats; ++repeat) {
    for (auto i = thread_index(); i < count; i += stride) __stcg(to + i, __ldcg(from + i));
  }
}

namespace {

constexpr std::size_t mebibyte = 1 << 20;

/// Two device buffers, for a probe to bring the contents of one into the other.
class Copy {
 public:
  Copy(Case& c, std::size_t bytes) : case_(c), from_(bytes / sizeof(unsigned)), to_(from_.size()) {
    launch(fill_pattern, shape(), from_.data(), words());
    if (c.checking()) check(cudaMemsetAsync(to(), 0, bytes, c.stream()), "clear a buffer");
  }

  [[nodiscard]] const unsigned* from() const { return from_.data(); }
  [[nodiscard]] unsigned* to() const { return to_.data(); }
  [[nodiscard]] std::size_t words() const { return from_.size(); }

  void by_kernel(unsigned blocks, int repeats) const {
    case_.work({.bytes = 2.0 * static_cast<double>(from_.bytes()) * repeats});
    case_.measure([&] {
      launch(copy_quads, {blocks, threads, case_.stream()}, reinterpret_cast<uint4*>(to()),
             reinterpret_cast<const uint4*>(from()), words() / 4, repeats);
    });
    verify();
  }

  void verify() const {
    if (!case_.checking()) return;
    const DeviceBuffer<unsigned> wrong(std::vector<unsigned>{0});
    launch(count_wrong_words, shape(), wrong.data(), to(), words());
    case_.check({static_cast<double>(wrong.to_host()[0]), 0, "words that did not arrive"});
  }

 private:
  [[nodiscard]] LaunchShape shape() const {
    return {blocks_for(words(), threads), threads, case_.stream()};
  }

  Case& case_;
  DeviceBuffer<unsigned> from_;
  DeviceBuffer<unsigned> to_;
};

std::size_t l2_bytes() { return device_attribute(cudaDevAttrL2CacheSize); }

}  // namespace

void probe_memory(Case& c) {
  std::size_t free = 0;
  std::size_t total = 0;
  check(cudaMemGetInfo(&free, &total), "find the free memory");
  const auto wanted = std::max(40 * l2_bytes(), 256 * mebibyte);
  const auto bytes = std::min(wanted, free / 4) / mebibyte * mebibyte;
  if (bytes < 2 * l2_bytes()) c.skip("too little device memory is free to get past L2");
  Copy(c, bytes).by_kernel(blocks_for(bytes / sizeof(uint4), threads), 1);
}

void probe_l2(Case& c) {
  // A device whose L2 has two halves may keep a copy of each line in both.
  const unsigned blocks = resident_blocks(copy_quads, threads);
  const auto wave = std::size_t{blocks} * threads * sizeof(uint4);
  const auto bytes = std::max<std::size_t>(l2_bytes() / 8 / wave, 1) * wave;
  Copy(c, bytes).by_kernel(blocks, 500);
}

void probe_transfer(Case& c, HostMemory memory, Direction direction) {
  constexpr auto bytes = 64 * mebibyte;
  const Copy copy(c, bytes);
  PinnedBuffer<unsigned> pinned;
  std::vector<unsigned> pageable;
  if (memory == HostMemory::pinned) {
    pinned = PinnedBuffer<unsigned>(copy.words());
  } else {
    pageable.resize(copy.words());
  }
  unsigned* host = memory == HostMemory::pinned ? pinned.data() : pageable.data();
  const auto download = [&] { copy_async(host, copy.from(), copy.words(), c.stream()); };
  const auto upload = [&] { copy_async(copy.to(), host, copy.words(), c.stream()); };

  c.work({.bytes = bytes});
  if (direction == Direction::to_device) {
    download();
    c.measure(upload);
  } else {
    c.measure(download);
    if (c.checking()) upload();
  }
  copy.verify();
}

}  // namespace kerf::ceilings
