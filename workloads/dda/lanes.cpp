#include "workloads/dda/lanes.hpp"

namespace kerf::dda {
namespace {

template <Direction D, int R, bool Innermost, class T>
KERF_VECTOR_CLONES [[gnu::flatten]] void run_stage(Lanes<T>* __restrict lines, std::size_t length,
                                                   unsigned stride,
                                                   const Complex<T>* __restrict twiddles) {
  if (Innermost != (stride == 1) || stride == 0) __builtin_unreachable();
  for (std::size_t group = 0; group < length; group += std::size_t{R} * stride) {
    for (std::size_t place = 0; place < stride; ++place) {
      Lanes<T>* first = lines + group + place;
#pragma GCC ivdep
#pragma GCC unroll 1
      for (std::size_t lane = 0; lane < Lanes<T>::count; ++lane) {
        Complex<T> v[R];
        unrolled<R>([&](auto k) { v[k] = first[k * std::size_t{stride}].get(lane); });
        if constexpr (Innermost) {
          dft<D>(v);
        } else {
          butterfly<D>(v, twiddles + place, stride);
        }
        unrolled<R>([&](auto k) { first[k * std::size_t{stride}].set(lane, v[k]); });
      }
    }
  }
}

}  // namespace

template <Direction D, class T>
void transform(Lanes<T>* lines, const Axis& axis, const Complex<T>* twiddles) {
  const std::size_t count = axis.stages.size();
  for (std::size_t i = 0; i < count; ++i) {
    const Axis::Stage& stage = axis.stages[D == Direction::forward ? i : count - 1 - i];
    CpuRadices::dispatch(stage.radix, [&](auto radix) {
      constexpr int r = decltype(radix)::value;
      if (stage.stride == 1) {
        run_stage<D, r, true>(lines, axis.length, 1, twiddles);
      } else {
        run_stage<D, r, false>(lines, axis.length, stage.stride, twiddles + stage.twiddles);
      }
    });
  }
}

template void transform<Direction::forward>(Lanes<float>*, const Axis&, const Complex<float>*);
template void transform<Direction::inverse>(Lanes<float>*, const Axis&, const Complex<float>*);
template void transform<Direction::forward>(Lanes<double>*, const Axis&, const Complex<double>*);
template void transform<Direction::inverse>(Lanes<double>*, const Axis&, const Complex<double>*);

}  // namespace kerf::dda
