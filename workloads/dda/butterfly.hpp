#pragma once

#include <bit>
#include <numbers>
#include <numeric>
#include <utility>

#include "workloads/dda/complex.hpp"

// The arithmetic of a mixed-radix FFT, for the CPU and the GPU. A forward transform decimates in
// frequency and an inverse one in time, both in place, so the spectrum is never put in order.

namespace kerf::dda {

/// Calls `body` with each of 0 to N - 1 as a constant, which keeps arrays in registers.
template <int N, int I = 0, class Body>
KERF_HOST_DEVICE void unrolled(const Body& body) {
  if constexpr (I < N) {
    body(std::integral_constant<int, I>{});
    unrolled<N, I + 1>(body);
  }
}

template <int... Radices>
struct RadixSet {
  static constexpr int values[] = {Radices...};

  /// Calls `body` with `radix` as a constant.
  template <class Body>
  KERF_HOST_DEVICE static void dispatch(int radix, const Body& body) {
    (void)((radix == Radices && (body(std::integral_constant<int, Radices>{}), true)) || ...);
  }
};

/// The largest butterflies fill the registers of a CPU core and of a GPU thread.
using CpuRadices = RadixSet<8, 7, 5, 4, 3, 2>;
using GpuRadices = RadixSet<16, 12, 10, 8, 7, 6, 5, 4, 3, 2>;

namespace detail {

/// cos(2 pi k / n) by its series, as std::cos is not constexpr.
constexpr double cosine(int k, int n) {
  k %= n;
  if (2 * k > n) return cosine(n - k, n);
  if (4 * k > n) return -cosine(n - 2 * k, 2 * n);
  const double angle = 2 * std::numbers::pi * k / n;
  double sum = 1;
  for (int term = 24; term > 0; term -= 2) sum = 1 - sum * angle * angle / (term * (term - 1));
  return sum;
}

template <class T, int K, int N>
inline constexpr T cos_turn = static_cast<T>(cosine(K, N));
template <class T, int K, int N>
inline constexpr T sin_turn = static_cast<T>(cosine(4 * K + 3 * N, 4 * N));

/// v exp(-2 pi i K / N)
template <int K, int N, class T>
KERF_HOST_DEVICE Complex<T> rotated(Complex<T> v) {
  if constexpr (K == 0) {
    return v;
  } else if constexpr (4 * K == N) {
    return {v.im, -v.re};
  } else {
    return v * Complex<T>{cos_turn<T, K, N>, -sin_turn<T, K, N>};
  }
}

/// Outputs k and R - k share their products, as inputs j and R - j do.
template <int R, class T>
KERF_HOST_DEVICE void odd_dft(Complex<T> (&v)[R]) {
  Complex<T> sums[R / 2];
  Complex<T> differences[R / 2];
  const Complex<T> first = v[0];
  unrolled<R / 2>([&](auto j) {
    sums[j] = v[j + 1] + v[R - 1 - j];
    differences[j] = rotated<1, 4>(v[j + 1] - v[R - 1 - j]);
    v[0] = v[0] + sums[j];
  });
  unrolled<R / 2>([&](auto k) {
    constexpr int output = decltype(k)::value + 1;
    Complex<T> even = first + cos_turn<T, output, R> * sums[0];
    Complex<T> odd = sin_turn<T, output, R> * differences[0];
    unrolled<R / 2, 1>([&](auto j) {
      constexpr int turn = (decltype(j)::value + 1) * output;
      even = even + cos_turn<T, turn, R> * sums[j];
      odd = odd + sin_turn<T, turn, R> * differences[j];
    });
    v[output] = even + odd;
    v[R - output] = even - odd;
  });
}

template <int R, class T>
KERF_HOST_DEVICE void forward_dft(Complex<T> (&v)[R]) {
  if constexpr (R == 2) {
    const Complex<T> difference = v[0] - v[1];
    v[0] = v[0] + v[1];
    v[1] = difference;
  } else if constexpr (R % 2 == 1) {
    odd_dft(v);
  } else {
    // Cooley-Tukey; or Good-Thomas, which needs no rotations, if the factors are coprime.
    constexpr int a = R % 4 == 0 && R > 4 ? 4 : 2;
    constexpr int b = R / a;
    constexpr bool coprime = std::gcd(a, b) == 1;
    Complex<T> rows[a][b];
    unrolled<b>([&](auto j) {
      constexpr int place = decltype(j)::value;
      Complex<T> column[a];
      unrolled<a>([&](auto i) { column[i] = v[(i * b + place * (coprime ? a : 1)) % R]; });
      forward_dft(column);
      unrolled<a>([&](auto i) {
        constexpr int turn = coprime ? 0 : decltype(i)::value * place;
        rows[i][place] = rotated<turn, R>(column[i]);
      });
    });
    unrolled<a>([&](auto i) { forward_dft(rows[i]); });
    unrolled<R>([&](auto k) { v[k] = rows[k % a][coprime ? k % b : k / a]; });
  }
}

}  // namespace detail

enum class Direction : bool { forward, inverse };

/// The unscaled DFT of R values.
template <Direction D, int R, class T>
KERF_HOST_DEVICE void dft(Complex<T> (&v)[R]) {
  // Exchanging real and imaginary parts on both sides reverses the direction.
  const auto exchange = [&](auto k) { v[k] = {v[k].im, v[k].re}; };
  if constexpr (D == Direction::inverse) unrolled<R>(exchange);
  detail::forward_dft(v);
  if constexpr (D == Direction::inverse) unrolled<R>(exchange);
}

/// The powers 1, 2, 4... of each butterfly's root of unity that a twiddle table holds.
constexpr int stored_powers(int radix) { return std::bit_width(static_cast<unsigned>(radix - 1)); }

/// Multiplies v[k] by w^k, or by its conjugate. `powers` points at w in a twiddle table, where
/// w^2, w^4 and w^8 follow `pitch` apart. The other powers cost less to multiply than to load.
template <Direction D, int R, class T>
KERF_HOST_DEVICE void twiddle(Complex<T> (&v)[R], const Complex<T>* powers, unsigned pitch) {
  Complex<T> w[R];
  unrolled<R, 1>([&](auto k) {
    constexpr int power = decltype(k)::value;
    constexpr int low = power > 4 && power % 4 != 0 ? power % 4 : power & -power;
    if constexpr (low == power) {
      constexpr unsigned row = stored_powers(power);
      w[power] = powers[row * pitch];
    } else {
      w[power] = w[power - low] * w[low];
    }
    v[power] = v[power] * (D == Direction::forward ? w[power] : conj(w[power]));
  });
}

/// One butterfly of a stage. The innermost stage of an axis has no twiddles: there `pitch` is 1.
template <Direction D, int R, class T>
KERF_HOST_DEVICE void butterfly(Complex<T> (&v)[R], const Complex<T>* powers, unsigned pitch) {
  if (D == Direction::inverse && pitch > 1) twiddle<D>(v, powers, pitch);
  dft<D>(v);
  if (D == Direction::forward && pitch > 1) twiddle<D>(v, powers, pitch);
}

}  // namespace kerf::dda
