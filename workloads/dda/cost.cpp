#include "workloads/dda/cost.hpp"

#include <omp.h>

#include <algorithm>

#include "workloads/dda/lanes.hpp"
#include "workloads/dda/pass_plan.hpp"
#include "workloads/dda/verify.hpp"

namespace kerf::dda {
namespace {

double cells_of(const Box& box) { return static_cast<double>(box.size()); }

/// The sizes of the parts of one case, in bytes.
class Sizes {
 public:
  Sizes(const Params& params, std::size_t value_bytes)
      : box_(box_from(params)),
        solve_(params.text("mode") == "solve"),
        complex_bytes_(2 * value_bytes) {}

  [[nodiscard]] double vector() const { return 3 * cells_of(box_) * complex_bytes_; }
  [[nodiscard]] double system() const { return vector_count(solve_) * vector(); }

  [[nodiscard]] double cpu_product() const { return cpu_product_of(complex_bytes_); }

  /// The tensor, the padded vector, and as much again for cuFFT to work in.
  [[nodiscard]] double padded_product() const {
    return (6 + 3 + 3) * cells_of(doubled_box(box_)) * complex_bytes_;
  }

  /// On the card with the least shared memory, which needs the most passes.
  [[nodiscard]] double pruned_product() const {
    const PassPlan plan = plan_passes(box_, {complex_bytes_, guaranteed_shared_bytes});
    std::size_t values = 6 * plan.fused.octant_size + 2 * plan.axes[0].length;
    for (const PassPlan::Leg& leg : plan.legs) values += leg.size;
    return static_cast<double>(values * complex_bytes_ + plan.fused.rows * sizeof(MirrorRow));
  }

  /// What the check reads of the result, in FP64.
  [[nodiscard]] double result() const {
    return 3 * cells_of(box_) / result_stride(box_, solve_) * sizeof(Complex<double>);
  }

  /// The host's peak. `running` is freed once the result is copied out, before the check starts.
  [[nodiscard]] double host_peak(double running) const {
    const double checking = result_stride(box_, solve_) == 1
                                ? cpu_product_of(sizeof(Complex<double>)) + 3 * result()
                                : 0;
    return result() + std::max(running, checking);
  }

 private:
  [[nodiscard]] double cpu_product_of(std::size_t complex_bytes) const {
    const Box padded = padded_box(cpu_axes(box_));
    const Box octant = octant_of(padded);
    const double after_z = 3 * cells_of(box_) / box_.sides[2] * padded.sides[2];
    const double after_y = after_z / box_.sides[1] * padded.sides[1];
    // Each thread that finds work has a tile for the longest lines.
    const double longest = std::ranges::max(padded.sides);
    const double tiles = std::min<double>(omp_get_max_threads(), cells_of(padded) / longest);
    const double tile = std::max(6.0 * padded.sides[0], longest) * sizeof(Lanes<double>);
    return (6 * cells_of(octant) + after_z + after_y) * complex_bytes + tiles * tile;
  }

  Box box_;
  bool solve_;
  std::size_t complex_bytes_;
};

}  // namespace

Work nominal_work(const Problem& problem, int iterations, std::size_t value_bytes) {
  const auto vector = static_cast<double>(problem.particle.vector_size());
  double flops = 0;
  double moved = 0;
  double values = vector;
  for (int axis = 2; axis >= 0; --axis) {
    const int side = problem.particle.box.sides[axis];
    if (side == 1 && axis > 0) continue;
    // There and back. The spectrum along x never leaves the chip.
    moved += 2 * (axis == 0 ? values : 3 * values);
    values *= 2;
    flops += 2 * 5 * values * std::log2(2.0 * side);
  }
  flops += 22 * values;
  moved += 6 * cells_of(problem.particle.box);

  double products = 1;
  if (problem.solve) {
    products = iterations;
    flops = iterations * (flops + 44 * vector) + 12 * vector;
    moved = iterations * (moved + 10 * vector) + 4 * vector;
  }
  return {flops, moved * 2 * static_cast<double>(value_bytes),
          products * static_cast<double>(problem.particle.dipoles), "dipole"};
}

Footprint cpu_footprint(const Params& params, std::size_t value_bytes) {
  const Sizes sizes(params, value_bytes);
  return {0, sizes.host_peak(sizes.system() + sizes.cpu_product())};
}

Footprint host_solver_footprint(const Params& params, std::size_t value_bytes) {
  const Sizes sizes(params, value_bytes);
  return {sizes.padded_product() + 2 * sizes.vector(), sizes.host_peak(sizes.system())};
}

Footprint cufft_footprint(const Params& params, std::size_t value_bytes) {
  const Sizes sizes(params, value_bytes);
  return {sizes.padded_product() + sizes.system() + sizes.result(), sizes.host_peak(0)};
}

Footprint tuned_footprint(const Params& params, std::size_t value_bytes) {
  const Sizes sizes(params, value_bytes);
  return {sizes.pruned_product() + sizes.system() + sizes.result(), sizes.host_peak(0)};
}

}  // namespace kerf::dda
