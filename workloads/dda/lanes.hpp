#pragma once

#include <cstddef>

#include "workloads/dda/axis.hpp"
#include "workloads/dda/butterfly.hpp"

namespace kerf::dda {

/// One point of several lines, which the CPU transforms side by side in its vector registers.
template <class T>
struct alignas(64) Lanes {
  static constexpr std::size_t count = 64 / sizeof(T);
  T re[count];
  T im[count];

  [[nodiscard]] KERF_HOST_DEVICE Complex<T> get(std::size_t lane) const {
    return {re[lane], im[lane]};
  }
  KERF_HOST_DEVICE void set(std::size_t lane, Complex<T> value) {
    re[lane] = value.re;
    im[lane] = value.im;
  }
};

/// Transforms the `axis.length` points at `lines` in place.
template <Direction D, class T>
void transform(Lanes<T>* lines, const Axis& axis, const Complex<T>* twiddles);

}  // namespace kerf::dda
