#include <omp.h>

#include <algorithm>

#include "workloads/dda/lanes.hpp"
#include "workloads/dda/system.hpp"

// The same five passes as on the GPU: z and y forward, x there and back around the tensor, y and z
// back. Each gathers a few lines into the lanes of a tile that stays in the cache.

namespace kerf::dda {
namespace {

/// On fewer cells, waking the threads costs more than they save.
constexpr std::size_t parallel_cells = 2048;

template <class T>
using Array = std::unique_ptr<Complex<T>[]>;

/// Left untouched, so that its pages go to the threads that first write them.
template <class T>
Array<T> make_array(std::size_t size) {
  return std::make_unique_for_overwrite<Complex<T>[]>(size);
}

/// The passes jump between short runs of values, which the hardware cannot foresee.
template <class T>
KERF_HOST_DEVICE void prefetch(const Complex<T>* values, std::size_t count) {
  constexpr std::size_t cache_line = 64 / sizeof(Complex<T>);
  constexpr int into_second_level = 2;
  for (std::size_t i = 0; i < count; i += cache_line) {
    __builtin_prefetch(values + i, 0, into_second_level);
  }
}

/// Copies `points` rows of `columns` neighbouring values, `pitch` apart, into lanes.
template <class T>
KERF_VECTOR_CLONES void load_columns(Lanes<T>* __restrict tile, const Complex<T>* __restrict from,
                                     std::size_t columns, int points, std::size_t pitch) {
  for (int i = 0; i < points; ++i, from += pitch) {
    prefetch(from + Lanes<T>::count, Lanes<T>::count);
    for (std::size_t lane = 0; lane < std::min(columns, Lanes<T>::count); ++lane) {
      tile[i].set(lane, from[lane]);
    }
  }
}

template <class T>
KERF_VECTOR_CLONES void store_columns(const Lanes<T>* __restrict tile, Complex<T>* __restrict to,
                                      std::size_t columns, int points, std::size_t pitch) {
  for (int i = 0; i < points; ++i, to += pitch) {
    prefetch(to + Lanes<T>::count, Lanes<T>::count);
    for (std::size_t lane = 0; lane < std::min(columns, Lanes<T>::count); ++lane) {
      to[lane].re = tile[i].re[lane];
      to[lane].im = tile[i].im[lane];
    }
  }
}

/// Multiplies one frequency of three lines, `length` apart, by six components of the tensor.
template <class T>
KERF_VECTOR_CLONES void multiply_lines(Lanes<T>* __restrict lines,
                                       const Lanes<T>* __restrict tensor,
                                       const std::vector<unsigned>& positions, T sign_y, T sign_z) {
  const int length = static_cast<int>(positions.size());
  for (int frequency = 0; frequency < length; ++frequency) {
    const Folded folded = fold(frequency, length);
    const T sign_x = folded.sign<T>();
    const Lanes<T>* t = tensor + 6 * static_cast<std::size_t>(folded.index);
    Lanes<T>* x = lines + positions[frequency];
    Lanes<T>* y = x + length;
    Lanes<T>* z = y + length;
#pragma GCC ivdep
#pragma GCC unroll 1
    for (std::size_t lane = 0; lane < Lanes<T>::count; ++lane) {
      const Symmetric<T> m{t[0].get(lane), t[1].get(lane), t[2].get(lane),
                           t[3].get(lane), t[4].get(lane), t[5].get(lane)};
      Complex<T> v[] = {x->get(lane), y->get(lane), z->get(lane)};
      multiply(reflected(m, sign_x, sign_y, sign_z), v[0], v[1], v[2]);
      x->set(lane, v[0]);
      y->set(lane, v[1]);
      z->set(lane, v[2]);
    }
  }
}

template <class T>
class CpuProduct final : public Product<T> {
 public:
  explicit CpuProduct(const Particle& particle)
      : particle_(particle),
        axes_(cpu_axes(particle.box)),
        padded_(padded_box(axes_)),
        octant_(octant_of(padded_)),
        tensor_(make_array<T>(6 * octant_.size())),
        after_z_(make_array<T>(particle.vector_size() / side(2) * padded_.sides[2])),
        after_y_(make_array<T>(3 * padded_.size() / padded_.sides[0] * side(0))),
        tiles_(particle.box.size() < parallel_cells ? 1 : omp_get_max_threads()) {
    for (int axis = 0; axis < 3; ++axis) {
      twiddles_[axis] = axes_[axis].twiddle_table<T>();
      for (int f = 0; f < padded_.sides[axis]; ++f) {
        positions_[axis].push_back(axes_[axis].position_of(f));
      }
    }
    for_tiles(octant_.size(), 0, [&](std::size_t i, Lanes<T>* /*tile*/) {
      const Symmetric<T> block = circulant<T>(particle, padded_, octant_.cell(i));
      for (int k = 0; k < 6; ++k) tensor_[k * octant_.size() + i] = block[k];
    });
    for (int axis = 0; axis < 3; ++axis) transform_octant(axis);
  }

  void apply(const Complex<T>* in, Complex<T>* out) override {
    strided_pass<Direction::forward>(2, in, after_z_.get());
    strided_pass<Direction::forward>(1, after_z_.get(), after_y_.get());
    convolve_rows();
    strided_pass<Direction::inverse>(1, after_y_.get(), after_z_.get());
    strided_pass<Direction::inverse>(2, after_z_.get(), out);
    if (particle_.sphere) clear_empty_cells(out);
  }

 private:
  static constexpr std::size_t lanes = Lanes<T>::count;

  static std::size_t tiles_for(std::size_t lines) { return divide_up(lines, lanes); }
  [[nodiscard]] std::size_t side(int axis) const { return particle_.box.sides[axis]; }

  /// Calls `body(i, tile)` on all cores, each with a tile of `points` of its own.
  template <class Body>
  void for_tiles(std::size_t count, std::size_t points, const Body& body) {
    const int threads = static_cast<int>(tiles_.size());
    for (std::size_t i = 0; i < std::min(count, tiles_.size()); ++i) {
      if (tiles_[i].size() < points) tiles_[i].resize(points);
    }
    const std::size_t share = divide_up(count, threads);
#pragma omp parallel for num_threads(threads)
    for (int thread = 0; thread < threads; ++thread) {
      for (std::size_t i = thread * share; i < std::min(count, (thread + 1) * share); ++i) {
        body(i, tiles_[thread].data());
      }
    }
  }

  /// Each line is extended as an even or odd function, transformed, and cut in half again.
  void transform_octant(int axis) {
    const int length = padded_.sides[axis];
    const std::size_t half = octant_.sides[axis];
    const std::size_t inner = octant_.around(axis).sides[0];
    const std::size_t lines = 6 * octant_.size() / half;
    for_tiles(tiles_for(lines), length, [&](std::size_t index, Lanes<T>* tile) {
      const std::size_t count = std::min(lanes, lines - index * lanes);
      Complex<T>* starts[lanes];
      bool odd[lanes];
      for (std::size_t lane = 0; lane < count; ++lane) {
        const std::size_t line = index * lanes + lane;
        starts[lane] = &tensor_[line / inner * half * inner + line % inner];
        odd[lane] = is_odd(static_cast<int>(line / (lines / 6)), axis);
      }
      for (int i = 0; i < length; ++i) {
        const Folded source = fold(i, length);
        tile[i] = {};
        for (std::size_t lane = 0; lane < count; ++lane) {
          tile[i].set(lane,
                      (odd[lane] ? source.sign<T>() : 1) * starts[lane][source.index * inner]);
        }
      }
      transform<Direction::forward>(tile, axes_[axis], twiddles_[axis].data());
      for (std::size_t f = 0; f < half; ++f) {
        for (std::size_t lane = 0; lane < count; ++lane) {
          starts[lane][f * inner] = tile[positions_[axis][f]].get(lane);
        }
      }
    });
  }

  /// Pads and transforms, or transforms back and crops, along y or z.
  template <Direction D>
  void strided_pass(int axis, const Complex<T>* in, Complex<T>* out) {
    const int length = padded_.sides[axis];
    const int points_in = D == Direction::forward ? side(axis) : length;
    const int points_out = D == Direction::forward ? length : side(axis);
    const std::size_t width = axis == 2 ? side(0) * side(1) : side(0);
    const std::size_t slabs = axis == 2 ? 3 : 3 * padded_.sides[2];
    for_tiles(slabs * tiles_for(width), length, [&](std::size_t index, Lanes<T>* tile) {
      const std::size_t slab = index / tiles_for(width);
      const std::size_t column = index % tiles_for(width) * lanes;
      // Lanes that stay unused are cleared too: old values would grow until they overflow.
      std::fill(tile + (width - column < lanes ? 0 : points_in), tile + length, Lanes<T>{});
      load_columns(tile, in + slab * points_in * width + column, width - column, points_in, width);
      transform<D>(tile, axes_[axis], twiddles_[axis].data());
      store_columns(tile, out + slab * points_out * width + column, width - column, points_out,
                    width);
    });
  }

  /// A tile takes a row of the octant for each lane, and serves its mirror images in turn.
  void convolve_rows() {
    const std::size_t half = octant_.sides[0];
    const std::size_t octant_rows = octant_.size() / half;
    const std::size_t points = 6 * half + 3 * static_cast<std::size_t>(padded_.sides[0]);
    for_tiles(tiles_for(octant_rows), points, [&](std::size_t index, Lanes<T>* tile) {
      const std::size_t first = index * lanes;
      const std::size_t count = std::min(lanes, octant_rows - first);
      for (int k = 0; k < 6; ++k) {
        const Complex<T>* rows = &tensor_[k * octant_.size() + first * half];
        for (std::size_t f = 0; f < half; ++f) {
          for (std::size_t lane = 0; lane < count; ++lane) {
            tile[6 * f + k].set(lane, rows[lane * half + f]);
          }
        }
      }
      for (const bool mirrored_z : {false, true}) {
        for (const bool mirrored_y : {false, true}) {
          convolve_mirror(first, count, mirrored_y, mirrored_z, tile, tile + 6 * half);
        }
      }
    });
  }

  void convolve_mirror(std::size_t first, std::size_t count, bool mirrored_y, bool mirrored_z,
                       const Lanes<T>* tensor, Lanes<T>* lines) {
    std::array<std::pair<std::size_t, Complex<T>*>, lanes> rows;
    std::size_t used = 0;
    for (std::size_t lane = 0; lane < count; ++lane) {
      if (const auto row = mirror_row(axes_, first + lane, mirrored_y, mirrored_z)) {
        rows[used++] = {lane, &after_y_[*row * side(0)]};
      }
    }
    if (used == 0) return;

    const std::size_t length = padded_.sides[0];
    const std::size_t component_size = padded_.size() / length * side(0);
    for (std::size_t k = 0; k < 3; ++k) {
      Lanes<T>* line = lines + k * length;
      std::fill(line + (used < lanes ? 0 : side(0)), line + length, Lanes<T>{});
      for (std::size_t x = 0; x < side(0); ++x) {
        for (const auto& [lane, row] : std::span(rows.data(), used)) {
          line[x].set(lane, row[k * component_size + x]);
        }
      }
      transform<Direction::forward>(line, axes_[0], twiddles_[0].data());
    }
    multiply_lines<T>(lines, tensor, positions_[0], mirrored_y ? -1 : 1, mirrored_z ? -1 : 1);
    for (std::size_t k = 0; k < 3; ++k) {
      Lanes<T>* line = lines + k * length;
      transform<Direction::inverse>(line, axes_[0], twiddles_[0].data());
      for (const auto& [lane, row] : std::span(rows.data(), used)) {
        for (std::size_t x = 0; x < side(0); ++x) row[k * component_size + x] = line[x].get(lane);
      }
    }
  }

  void clear_empty_cells(Complex<T>* vector) {
    const std::size_t n = side(0);
    for_tiles(3 * n * n, 0, [&](std::size_t row, Lanes<T>* /*tile*/) {
      // A sphere's margins are the same along every axis.
      const int margin = particle_.margin(static_cast<int>(row % n), static_cast<int>(row / n % n));
      std::fill_n(vector + row * n, margin, Complex<T>{});
      std::fill_n(vector + (row + 1) * n - margin, margin, Complex<T>{});
    });
  }

  Particle particle_;
  Axes axes_;
  Box padded_;
  Box octant_;
  std::array<std::vector<Complex<T>>, 3> twiddles_;
  /// Of each frequency.
  std::array<std::vector<unsigned>, 3> positions_;
  Array<T> tensor_;
  Array<T> after_z_;
  Array<T> after_y_;
  /// One for each thread.
  std::vector<std::vector<Lanes<T>>> tiles_;
};

}  // namespace

template <class T>
std::unique_ptr<Product<T>> cpu_product(const Particle& particle) {
  return std::make_unique<CpuProduct<T>>(particle);
}

template std::unique_ptr<Product<float>> cpu_product(const Particle&);
template std::unique_ptr<Product<double>> cpu_product(const Particle&);

}  // namespace kerf::dda
