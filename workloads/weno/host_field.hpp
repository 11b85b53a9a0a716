#pragma once

#include <cstddef>
#include <memory>
#include <span>

#include "workloads/weno/grid.hpp"

namespace kerf::weno {

/// A field in host memory. It starts uninitialised, so that its pages are first touched in
/// parallel: zeroing a large one on one thread takes longer than a step.
template <class T>
class HostField {
 public:
  explicit HostField(const Grid& grid)
      : size_(grid.values()), values_(std::make_unique_for_overwrite<T[]>(size_)) {}

  [[nodiscard]] T* data() const noexcept { return values_.get(); }
  [[nodiscard]] std::span<const T> span() const noexcept { return {data(), size_}; }

 private:
  std::size_t size_;
  std::unique_ptr<T[]> values_;
};

}  // namespace kerf::weno
