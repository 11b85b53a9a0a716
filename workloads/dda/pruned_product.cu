#include <algorithm>
#include <map>

#include "workloads/dda/fill_circulant.cuh"
#include "workloads/dda/passes.hpp"
#include "workloads/dda/system.hpp"

namespace kerf::dda {
namespace {

/// Extends an array [outer][length / 2 + 1][inner] to the whole length, as an even or odd function.
template <class T>
__global__ void unfold(const Complex<T>* half, Complex<T>* whole, Box lines, bool odd) {
  const std::size_t i = thread_index();
  if (i >= lines.size()) return;
  const auto [inner, along, outer] = lines.cell(i);
  const Folded source = fold(along, lines.sides[1]);
  const Box halves{{lines.sides[0], lines.sides[1] / 2 + 1, lines.sides[2]}};
  whole[i] = (odd ? source.sign<T>() : 1) * half[halves.index({inner, source.index, outer})];
}

/// The reverse, after a transform: slot s of each half comes from `positions[s]`.
template <class T>
__global__ void keep_half(const Complex<T>* whole, Complex<T>* half, Box halves, int length,
                          const unsigned* positions) {
  const std::size_t i = thread_index();
  if (i >= halves.size()) return;
  const auto [inner, slot, outer] = halves.cell(i);
  const Box lines{{halves.sides[0], length, halves.sides[2]}};
  half[i] = whole[lines.index({inner, static_cast<int>(positions[slot]), outer})];
}

/// The order of the octant along an axis: by frequency, or along x as OctantView describes it.
std::vector<unsigned> slot_positions(const Axes& axes, int axis) {
  const int quarter = axes[axis].length / fused_radix;
  std::vector<unsigned> positions(axes[axis].length / 2 + 1);
  for (int slot = 0; slot <= axes[axis].length / 2; ++slot) {
    positions[slot] =
        axis == 0 ? slot % quarter * fused_radix + slot / quarter : axes[axis].position_of(slot);
  }
  return positions;
}

std::vector<unsigned> partners_along(const Axis& x) {
  const int quarter = x.length / fused_radix;
  std::vector<unsigned> partners(quarter, quarter);
  for (int f = 1; f < quarter; ++f) {
    partners[x.position_of(f) / fused_radix] = x.position_of(quarter - f) / fused_radix;
  }
  return partners;
}

std::vector<unsigned> margins_of(const Particle& particle) {
  std::vector<unsigned> margins;
  for (int y = 0; y < particle.box.sides[1]; ++y) {
    for (int x = 0; x < particle.box.sides[0]; ++x) margins.push_back(particle.margin(x, y));
  }
  return margins;
}

/// Leaves room for two blocks on a multiprocessor, so that one computes while the other waits.
std::size_t shared_bytes_of_device() {
  const std::size_t half = device_attribute(cudaDevAttrMaxSharedMemoryPerMultiprocessor) / 2 -
                           device_attribute(cudaDevAttrReservedSharedMemoryPerBlock);
  const std::size_t most = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  return std::max(guaranteed_shared_bytes, std::min(half, most));
}

template <class T>
class PrunedProduct final : public Product<T> {
 public:
  PrunedProduct(const Particle& particle, cudaStream_t stream, const TileLimits& limits)
      : stream_(stream),
        plan_(plan_passes(particle.box, limits)),
        rows_(mirror_rows(plan_.axes)),
        partners_(partners_along(plan_.axes[0])),
        octant_(6 * plan_.fused.octant_size) {
    for (int axis = 0; axis < 3; ++axis) {
      if (plan_.axes[axis].length == 1) continue;
      twiddles_[axis] = DeviceBuffer<Complex<T>>(plan_.axes[axis].twiddle_table<T>());
    }
    if (particle.sphere) margins_ = DeviceBuffer<unsigned>(margins_of(particle));

    const Box padded = padded_box(plan_.axes);
    launch(fill_circulant<T>, thread_for_each(plan_.fused.octant_size, stream_), particle, padded,
           octant_of(padded), octant_.data());
    for (int axis = 0; axis < 3; ++axis) transform_octant(axis, limits);
    for (const PassPlan::Leg& leg : plan_.legs) spectra_.emplace_back(leg.size);
  }

  /// On a small grid the kernels are shorter than their launches, so they are replayed as a graph.
  void apply(const Complex<T>* in, Complex<T>* out) override {
    const auto queue = [this, in, out] { queue_passes(in, out); };
    graphs_.try_emplace({in, out}, stream_, queue).first->second.launch(stream_);
  }

 private:
  void queue_passes(const Complex<T>* in, Complex<T>* out) const {
    const std::size_t legs = plan_.legs.size();
    for (std::size_t i = 0; i < legs; ++i) {
      const PassPlan::Leg& leg = plan_.legs[i];
      for (const StridedPass& pass : leg.passes) {
        launch_forward<T>(pass, {in, spectra_[i].data(), twiddles_[leg.axis].data()}, stream_);
        in = spectra_[i].data();
      }
    }

    const auto result_after = [&](std::size_t i) { return i > 0 ? spectra_[i - 1].data() : out; };
    launch_fused<T>(plan_.fused, {in, result_after(legs), twiddles_[0].data()},
                    {octant_.data(), rows_.data(), partners_.data()}, stream_);

    for (std::size_t i = legs; i-- > 0;) {
      const PassPlan::Leg& leg = plan_.legs[i];
      for (std::size_t k = leg.passes.size(); k-- > 0;) {
        Complex<T>* to = result_after(k == 0 ? i : i + 1);
        launch_inverse<T>(leg.passes[k], {spectra_[i].data(), to, twiddles_[leg.axis].data()},
                          to == out ? margins_.data() : nullptr, stream_);
      }
    }
  }

  void transform_octant(int axis, const TileLimits& limits) {
    const Axis& along = plan_.axes[axis];
    const Box halves = octant_of(padded_box(plan_.axes)).around(axis);
    const Box lines{{halves.sides[0], along.length, halves.sides[2]}};
    const auto passes = plan_strided(along, along.stages.size(), lines.sides[2], along.length,
                                     lines.sides[0], limits);
    if (passes.empty()) return;

    const DeviceBuffer<unsigned> positions(slot_positions(plan_.axes, axis));
    const DeviceBuffer<Complex<T>> whole(lines.size());
    for (int component = 0; component < 6; ++component) {
      Complex<T>* half = octant_.data() + component * halves.size();
      launch(unfold<T>, thread_for_each(lines.size(), stream_), half, whole.data(), lines,
             is_odd(component, axis));
      for (const StridedPass& pass : passes) {
        launch_forward<T>(pass, {whole.data(), whole.data(), twiddles_[axis].data()}, stream_);
      }
      launch(keep_half<T>, thread_for_each(halves.size(), stream_), whole.data(), half, halves,
             along.length, positions.data());
    }
    synchronize(stream_);
  }

  cudaStream_t stream_;
  PassPlan plan_;
  DeviceBuffer<MirrorRow> rows_;
  DeviceBuffer<unsigned> partners_;
  DeviceBuffer<unsigned> margins_;
  DeviceBuffer<Complex<T>> octant_;
  std::array<DeviceBuffer<Complex<T>>, 3> twiddles_;
  /// The array after each leg.
  std::vector<DeviceBuffer<Complex<T>>> spectra_;
  /// By the vectors that each reads and writes.
  std::map<std::pair<const Complex<T>*, Complex<T>*>, Graph> graphs_;
};

}  // namespace

template <class T>
std::unique_ptr<Product<T>> pruned_product(const Particle& particle, cudaStream_t stream,
                                           std::size_t shared_bytes) {
  const TileLimits limits{sizeof(Complex<T>),
                          shared_bytes > 0 ? shared_bytes : shared_bytes_of_device()};
  return std::make_unique<PrunedProduct<T>>(particle, stream, limits);
}

template std::unique_ptr<Product<float>> pruned_product(const Particle&, cudaStream_t, std::size_t);
template std::unique_ptr<Product<double>> pruned_product(const Particle&, cudaStream_t,
                                                         std::size_t);

}  // namespace kerf::dda
