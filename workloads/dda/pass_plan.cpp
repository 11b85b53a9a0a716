#include "workloads/dda/pass_plan.hpp"

#include <algorithm>
#include <bit>

#include "workloads/dda/butterfly.hpp"

namespace kerf::dda {
namespace {

/// Tiles grow to about this many values while that leaves `plenty_of_blocks`.
constexpr std::size_t tile_values = 1024;
constexpr std::size_t plenty_of_blocks = 1024;
/// The rows that share a row of the tensor.
constexpr std::size_t mirror_count = 4;

/// The stages of `axis` that end before `end`: as many as have at most `max_points`, and one at
/// least.
TileStages stages_before(const Axis& axis, std::size_t end, std::size_t max_points) {
  TileStages tile{.count = 0, .points = 1, .step = axis.stages[end - 1].stride};
  std::size_t begin = end;
  do {
    tile.points *= axis.stages[--begin].radix;
    ++tile.count;
  } while (begin > 0 && tile.count < TileStages::max_count &&
           tile.points * axis.stages[begin - 1].radix <= max_points);
  for (int i = 0; i < tile.count; ++i) {
    const Axis::Stage& stage = axis.stages[begin + i];
    const unsigned stride = stage.stride / tile.step;
    tile.at[i] = {stage.radix, stride, Divisor(stride), tile.points / stage.radix, stage.twiddles};
  }
  return tile;
}

/// About one thread for each of the largest butterflies.
unsigned threads_for(std::size_t values) {
  return std::clamp<unsigned>(std::bit_floor(values / 12), 64, max_tile_threads);
}

void choose_tile(StridedPass& pass, std::size_t slabs, const TileLimits& limits) {
  const std::size_t points = pass.stages.points;
  const auto blocks = [&](std::size_t columns) { return slabs * divide_up(pass.width, columns); };
  std::size_t columns = std::min<std::size_t>(cache_line_bytes / limits.value_bytes,  //
                                              std::bit_ceil(pass.width));
  while (columns < std::min(pass.width, max_tile_threads) && columns * points < tile_values &&
         blocks(2 * columns) >= plenty_of_blocks &&
         2 * columns * points * limits.value_bytes <= limits.shared_bytes) {
    columns *= 2;
  }
  pass.tile_shift = std::countr_zero(columns);
  pass.tiles_per_slab = divide_up(pass.width, columns);
  pass.shape = {static_cast<unsigned>(blocks(columns)),
                std::max<unsigned>(threads_for(columns * points), columns),
                pass.stages.count > 1 ? columns * points * limits.value_bytes : 0};
}

FusedPass plan_fused(const Axes& axes, int cells, const TileLimits& limits) {
  const Axis& x = axes[0];
  const std::size_t all_rows = padded_box(axes).size() / x.length;
  const std::size_t banks = cache_line_bytes / limits.value_bytes;
  const auto points_that_fit = [&](std::size_t rows) {
    const std::size_t plane = limits.shared_bytes / (rows * 3 * fused_radix * limits.value_bytes);
    return plane - std::min(plane, banks / 2 + 1);
  };
  // Whole lines save a pass. If there must be one more, it takes its share of the stages.
  const std::size_t end = x.stages.size() - 1;
  TileStages stages = stages_before(x, end, points_that_fit(1));
  if (static_cast<std::size_t>(stages.count) < end) {
    stages = stages_before(x, end, points_that_fit(2 * std::min(all_rows, mirror_count)));
  }

  FusedPass pass{.stages = stages};
  const unsigned span = stages.points * fused_radix;
  pass.rows = all_rows;
  pass.segments = x.length / span;
  pass.pruned = pass.segments == 1;
  pass.cropped_size = pass.pruned ? cells : span;
  pass.octant_size = octant_of(padded_box(axes)).size();
  // An odd multiple of a quarter of the banks puts the four planes in different ones.
  pass.plane_pitch = (divide_up(stages.points, banks / 4) | 1) * (banks / 4);

  const auto blocks = [&](std::size_t rows) { return divide_up(pass.rows, rows) * pass.segments; };
  // Mirrored rows share their reads of the tensor, but blocks hide one another's waits only if
  // several fit on a multiprocessor: so a tile of several rows takes at most half of the limit.
  std::size_t rows = 1;
  while (rows < pass.rows && stages.points <= points_that_fit(2 * (2 * rows)) &&
         (rows < mirror_count ||
          (3 * rows * span < tile_values && blocks(2 * rows) >= plenty_of_blocks))) {
    rows *= 2;
  }
  pass.tile_shift = std::countr_zero(rows);
  pass.by_lines = Divisor(3 * rows);
  pass.by_points = Divisor(stages.points);
  pass.shape = {static_cast<unsigned>(blocks(rows)), threads_for(2 * rows * span),
                3 * rows * pass.line_pitch() * limits.value_bytes};
  return pass;
}

}  // namespace

std::vector<StridedPass> plan_strided(const Axis& axis, std::size_t stages, std::size_t outer,
                                      int cells, unsigned inner, const TileLimits& limits) {
  std::vector<StridedPass> passes;
  while (stages > 0) {
    StridedPass pass{.stages = stages_before(axis, stages, limits.shared_bytes / cache_line_bytes)};
    stages -= pass.stages.count;
    const unsigned span = pass.stages.points * pass.stages.step;
    pass.inner = inner;
    pass.width = pass.stages.step * inner;
    pass.pruned = stages == 0 && 2 * cells - 1 <= axis.length;
    pass.cropped_size = (stages == 0 ? cells : span) * inner;
    choose_tile(pass, outer * (axis.length / span), limits);
    passes.insert(passes.begin(), pass);
  }
  return passes;
}

PassPlan plan_passes(const Box& box, const TileLimits& limits) {
  PassPlan plan;
  for (int i = 0; i < 3; ++i) {
    plan.axes[i] = plan_axis(box.sides[i], GpuRadices::values, i == 0 ? fused_radix : 1);
  }
  plan.fused = plan_fused(plan.axes, box.sides[0], limits);

  std::size_t outer = 3;
  std::size_t inner = box.size();
  for (int i = 2; i >= 0; --i) {
    const Axis& axis = plan.axes[i];
    const std::size_t stages = axis.stages.size() - (i == 0 ? plan.fused.stages.count + 1 : 0);
    inner /= box.sides[i];
    if (stages > 0) {
      plan.legs.push_back({i, plan_strided(axis, stages, outer, box.sides[i], inner, limits),
                           outer * axis.length * inner});
    }
    outer *= axis.length;
  }
  return plan;
}

std::vector<MirrorRow> mirror_rows(const Axes& axes) {
  const Box octant = octant_of(padded_box(axes));
  std::vector<MirrorRow> fours;
  std::vector<MirrorRow> others;
  for (unsigned octant_row = 0; octant_row < octant.size() / octant.sides[0]; ++octant_row) {
    auto& rows = mirror_row(axes, octant_row, true, true) ? fours : others;
    for (const bool z : {false, true}) {
      for (const bool y : {false, true}) {
        if (const auto row = mirror_row(axes, octant_row, y, z)) {
          rows.push_back({*row, octant_row, y, z});
        }
      }
    }
  }
  fours.insert(fours.end(), others.begin(), others.end());
  return fours;
}

}  // namespace kerf::dda
