#pragma once

#include <array>
#include <memory>

#include "workloads/weno/solver.hpp"

namespace kerf::weno {

/// A field in host memory. It starts uninitialised, so that its pages are first touched in
/// parallel: zeroing a large one on one thread takes longer than a step.
template <class T>
class HostField {
 public:
  explicit HostField(const Grid& grid)
      : values_(std::make_unique_for_overwrite<T[]>(grid.values())) {}

  [[nodiscard]] T* data() const noexcept { return values_.get(); }

 private:
  std::unique_ptr<T[]> values_;
};

/// A rectangle of the grid that may reach into the ghost layers. Its rows run along `row_axis`.
struct Window {
  int row_axis = 0;
  int first_column = 0;
  int first_row = 0;
  int columns = 0;
  int rows = 0;

  [[nodiscard]] std::size_t points() const { return static_cast<std::size_t>(columns) * rows; }
  [[nodiscard]] Source source(const Grid& grid, int column, int row) const {
    return row_axis == 0 ? locate(grid, first_column + column, first_row + row)
                         : locate(grid, first_row + row, first_column + column);
  }
  /// The distance in a field between two neighbours in a row.
  [[nodiscard]] std::size_t stride(const Grid& grid) const { return row_axis == 0 ? 1 : grid.nx; }
};

/// Copies a window of `field` to the planes of `padded`, with its ghost points filled.
template <class T>
void copy_window(const Grid& grid, const T* field, const Window& window, T* padded);

/// The time loop of the variants that keep the state on the host.
template <class T>
class HostSolver : public Solver<T> {
 public:
  explicit HostSolver(const Setup& setup);

  void reset() override;
  void run() override;
  void read_field(int stage, std::size_t first, std::span<T> values) const override;

 protected:
  virtual void take_stage(const Stage<T>& stage, T alpha) = 0;
  [[nodiscard]] const Scheme<T>& scheme() const { return scheme_; }

 private:
  Setup setup_;
  Scheme<T> scheme_;
  std::array<HostField<T>, kStages> fields_;
};

}  // namespace kerf::weno
