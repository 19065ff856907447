// The chain rule between the user's units and the network's, in float64.
#pragma once

#include "core/real.hpp"
#include "network/batch_source.hpp"

namespace mlp::engine::inline MLP_REAL {

// For one row: the derivatives of the network's inputs by the user's, and of the user's outputs by
// the network's. A side without transforms has no curvatures.
struct UnitFactors {
  const double* input_slopes;
  const double* input_curvatures;
  const double* output_slopes;
  const double* output_curvatures;
};

// The factors of a tile's rows.
class TileFactors {
 public:
  // The memory that each row needs.
  static Index doubles(const Network& network) {
    return 2 * ((network.scaling[MLP_INPUTS].has_transforms() ? network.inputs() : 0) +
                (network.scaling[MLP_OUTPUTS].has_transforms() ? network.outputs() : 0));
  }

  // `outputs` are the network's own.
  TileFactors(const BatchSource& source, const Selection& rows, ConstMatrix outputs,
              double* memory) {
    const Network& network = source.network;
    const Scaling& in = network.scaling[MLP_INPUTS];
    const Scaling& out = network.scaling[MLP_OUTPUTS];
    sides_ = {Side{{in.tables().reciprocal, 0}, {}}, Side{{out.tables().scale, 0}, {}}};
    const auto fill = [&](Side& side, Index width, const auto& expand) {
      side = {{memory, 2 * width}, {memory + width, 2 * width}};
      for (Index row = 0; row < rows.size(); ++row, memory += 2 * width) {
        for (Index i = 0; i < width; ++i) {
          const Expansion at = expand(row, i);
          memory[i] = at.slope;
          memory[width + i] = at.curvature;
        }
      }
    };
    if (in.has_transforms())
      fill(sides_[0], network.inputs(),
           [&](Index row, Index i) { return in.expand(i, source.input(rows[row], i)); });
    if (out.has_transforms())
      fill(sides_[1], network.outputs(),
           [&](Index row, Index i) { return out.expand_inverse(i, outputs.row(row)[i]); });
  }

  [[nodiscard]] UnitFactors operator[](Index row) const {
    return {sides_[0].slopes.row(row), sides_[0].curvatures.row(row), sides_[1].slopes.row(row),
            sides_[1].curvatures.row(row)};
  }

 private:
  struct Side {
    MatrixView<const double> slopes, curvatures;
  };
  std::array<Side, 2> sides_;
};

// Sets `seed`, with its padding, to vector * slopes over the largest of these. That keeps it in
// range whatever the units; the result is the factor that was taken out.
template <class T>
double set_seed(const T* vector, const double* slopes, Index width, Real* seed) {
  double largest = std::numeric_limits<double>::min();
  for (Index i = 0; i < width; ++i) largest = std::max(largest, std::abs(vector[i] * slopes[i]));
  const double reciprocal = 1 / largest;
  std::fill_n(seed + padded(width) - kLineValues, kLineValues, Real{0});
  for (Index i = 0; i < width; ++i) seed[i] = static_cast<Real>(vector[i] * slopes[i] * reciprocal);
  return largest;
}

}  // namespace mlp::engine::inline MLP_REAL
