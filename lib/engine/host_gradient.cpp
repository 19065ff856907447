#include "engine/host_gradient.hpp"

#include <utility>

#include "engine/jacobian.hpp"
#include "engine/tiles.hpp"
#include "engine/units.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

// The host's adjoints of one tile in the network's units, divided by the largest of them. So the
// sweeps stay far from both ends of their precision's range.
class TileAdjoints {
 public:
  TileAdjoints(const BatchSource& source, const HostAdjoints& adjoints, const Tiles::Tile& tile)
      : adjoints_(adjoints),
        pass_(tile.pass),
        rows_(tile.rows),
        seeds_{pass_.spare_doubles(), outputs_},
        factors_(source, rows_, pass_.values(last_), seeds_.row(rows_.size())) {
    for (Index row = 0; row < rows_.size(); ++row) {
      for (Index output = 0; output < outputs_; ++output) {
        double& seed = seeds_.row(row)[output] = 0;
        if (adjoints.values.data != nullptr)
          seed = adjoints.values.at(rows_[row], output) * factors_[row].output_slopes[output];
        largest_ = std::max(largest_, std::abs(seed));
        for (Index input = 0; input < inputs_ && adjoints.jacobian.data != nullptr; ++input)
          largest_ = std::max(largest_, std::abs(by_jacobian(row, output, input) *
                                                 factors_[row].output_slopes[output]));
      }
    }
  }

  // Adds the tile's gradient, over the returned factor, to `sink`.
  double add_gradient(const GradientSink& sink) {
    if (adjoints_.jacobian.data != nullptr)
      for_each_jacobian_slice(pass_, {&last_, 1}, &sink,
                              [&](const JacobianSlice& slice) { weigh(slice); });
    pass_.clear_adjoints(kOuter);
    const Matrix seeds = pass_.seed(kOuter, last_);
    clear({rows_.size(), outputs_}, seeds);
    for (Index row = 0; row < rows_.size(); ++row) {
      for (Index i = 0; i < outputs_; ++i)
        seeds.row(row)[i] = static_cast<Real>(seeds_.row(row)[i] / largest_);
    }
    pass_.backward(kOuter, false, &sink);
    return largest_;
  }

 private:
  // Still to be multiplied by the output's slope.
  [[nodiscard]] double by_jacobian(Index row, Index output, Index input) const {
    return adjoints_.jacobian.at(rows_[row], output * inputs_ + input) *
           factors_[row].input_slopes[input];
  }

  void weigh(const JacobianSlice& slice) {
    clear(slice.extent, slice.adjoints);
    const double reciprocal = 1 / largest_;
    for (Index row = 0; row < rows_.size(); ++row) {
      const UnitFactors units = factors_[row];
      for (Index i = 0; i < slice.extent.columns; ++i) {
        const Index output = slice.is_of_output ? slice.index : i;
        const double adjoint = by_jacobian(row, output, slice.is_of_output ? i : slice.index);
        slice.adjoints.row(row)[i] =
            static_cast<Real>(adjoint * units.output_slopes[output] * reciprocal);
        // Through a target's transform, the user's Jacobian depends on the output's value too.
        if (units.output_curvatures != nullptr)
          seeds_.row(row)[output] +=
              adjoint * slice.values.row(row)[i] * units.output_curvatures[output];
      }
    }
  }

  const HostAdjoints& adjoints_;
  Pass& pass_;
  const Selection rows_;
  const Index last_ = pass_.graph().last();
  const Index inputs_ = pass_.graph().inputs();
  const Index outputs_ = pass_.graph().outputs();
  const MatrixView<double> seeds_;
  const TileFactors factors_;
  double largest_ = std::numeric_limits<double>::min();
};

}  // namespace

void HostGradient::add(const BatchSource& source, const HostAdjoints& adjoints, Execution execution,
                       Parameters& total) {
  const Network& network = source.network;
  const Index size = network.graph.storage_size();
  const bool has_jacobian = adjoints.jacobian.data != nullptr;
  PassSpec spec;
  spec.order = has_jacobian ? 2 : 1;
  spec.has_tangents = spec.reaches_inputs = has_jacobian;
  spec.spare_doubles = network.outputs() + TileFactors::doubles(network);
  const Tiles tiles(source, Selection::first(source.rows.count), spec,
                    3 + (has_jacobian ? 3 * jacobian_passes(network.graph, 1) : 0), execution);
  if (std::ssize(workers_) < tiles.workers()) workers_.resize(tiles.workers());
  for (Index worker = 0; worker < tiles.workers(); ++worker) {
    workers_[worker].tile_gradient.assign(size, 0);
    workers_[worker].sum.assign(worker == 0 ? 0 : size, 0);
  }

  double* const result = total.data<double>();
  tiles.for_each(network.parameters.data<Real>(), [&](const Tiles::Tile& tile) {
    Worker& own = workers_[tile.worker];
    tile.pass.forward();
    const double factor =
        TileAdjoints(source, adjoints, tile).add_gradient({own.tile_gradient.data(), true});
    double* const sum = tile.worker == 0 ? result : own.sum.data();
    for (Index i = 0; i < size; ++i)
      sum[i] += factor * std::exchange(own.tile_gradient[i], Real{0});
  });
  for (Index worker = 1; worker < tiles.workers(); ++worker) {
    for (Index i = 0; i < size; ++i) result[i] += workers_[worker].sum[i];
  }
}

}  // namespace mlp::engine::inline MLP_REAL
