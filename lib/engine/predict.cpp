#include "engine/predict.hpp"

#include <atomic>
#include <cmath>
#include <numeric>

#include "engine/jacobian.hpp"
#include "engine/tiles.hpp"
#include "kernels/gather.hpp"

namespace mlp::engine::inline MLP_REAL {
namespace {

// -1 for a row that is not finite.
std::int32_t likeliest_class(const Network& network, double threshold, const Real* outputs) {
  const std::span row(outputs, network.outputs());
  if (!all_finite(row)) return -1;
  if (network.task == Task::binary) return row[0] > threshold ? 1 : 0;
  return static_cast<std::int32_t>(std::max_element(row.begin(), row.end()) - row.begin());
}

// The standard deviation of the members' own predictions, whose values it uses up. It comes after
// the predictions, and returns how many more rows it makes NaN.
Index write_spread(const Network& network, const Pass& pass, const MutableArray& values,
                   const MutableArray& to) {
  const std::vector<Index>& members = network.graph.members();
  const Index outputs = network.outputs();
  const auto count = static_cast<double>(members.size());
  const Matrix mean_of_all = pass.values(network.graph.last());
  if (network.graph[network.graph.last()].kind == MLP_NODE_ACTIVATION && members.size() > 1) {
    for (const Index member : members) pass.apply_link(pass.values(member));
  }
  const Scaling& scaling = network.scaling[MLP_OUTPUTS];
  double* const centre = pass.spare_doubles();
  double* const sum = centre + outputs;
  double* const squares = sum + outputs;
  double* const own = squares + outputs;
  Index failed = 0;
  for (Index row = 0; row < pass.rows(); ++row) {
    scaling.scatter_transformed(mean_of_all.row(row), centre);
    std::fill(sum, own, 0.0);
    for (const Index member : members) {
      scaling.scatter_transformed(pass.values(member).row(row), own);
      for (Index i = 0; i < outputs; ++i) {
        sum[i] += own[i] - centre[i];
        squares[i] += (own[i] - centre[i]) * (own[i] - centre[i]);
      }
    }
    const bool was_counted = values.data != nullptr && std::isnan(values.at(row, 0));
    for (Index i = 0; i < outputs; ++i)
      own[i] = std::sqrt(std::abs(squares[i] / count - sum[i] * sum[i] / count / count));
    to.set_row(row, own);
    bool finite = !was_counted;
    for (Index i = 0; i < outputs; ++i) finite &= std::isfinite(to.at(row, i));
    if (finite) continue;
    for (const MutableArray& array : {values, to}) array.set_nan(row);
    failed += was_counted ? 0 : 1;
  }
  return failed;
}

}  // namespace

Index predict(const BatchSource& source, const Predictions& to, Execution execution) {
  const Network& network = source.network;
  const Index last = network.graph.last();
  const bool scores = to.objective != nullptr;
  const bool link = !scores || keeps_link(to.objective->loss);
  PassSpec spec;
  spec.scores = scores;
  spec.spare_doubles = to.spread.data == nullptr ? 0 : 4 * network.outputs();
  const Tiles tiles(source, Selection::first(source.rows.count), spec, 1, execution);
  std::vector<double> sums(scores ? tiles.count() : 0);
  std::atomic<Index> failed{0};
  tiles.for_each(network.parameters.data<Real>(), [&](const Tiles::Tile& tile) {
    Pass& pass = tile.pass;
    const Selection& rows = tile.rows;
    const Matrix outputs = pass.values(last);
    pass.forward(link);
    if (scores) sums[tile.number] = pass.score(source, rows, *to.objective, {&last, 1}, 0);
    if (!link) pass.apply_link(outputs);
    Index nan_rows = 0;
    for (Index i = 0; i < rows.size() && to.classes != nullptr; ++i) {
      to.classes[rows[i]] = likeliest_class(network, to.decision_threshold, outputs.row(i));
      nan_rows += to.classes[rows[i]] < 0 ? 1 : 0;
    }
    const MutableArray values = to.values.from(rows[0]);
    if (values.data != nullptr)
      nan_rows = kernels::scatter(outputs, rows.size(), network.scaling[MLP_OUTPUTS], values);
    if (to.spread.data != nullptr) {
      const Index more = write_spread(network, pass, values, to.spread.from(rows[0]));
      nan_rows = values.data == nullptr ? more : nan_rows + more;
    }
    if (nan_rows > 0) failed += nan_rows;
  });
  if (scores) *to.loss_sum = std::accumulate(sums.begin(), sums.end(), 0.0);
  return failed;
}

double sum_losses(const BatchSource& source, const Selection& rows, const Real* parameters,
                  const Objective& objective, Execution execution) {
  const Graph& graph = source.network.graph;
  const Index last = graph.last();
  PassSpec spec;
  spec.scores = true;
  spec.scores_derivatives = counts_derivatives(source, objective);
  if (spec.scores_derivatives) {
    spec.order = 1;
    spec.has_tangents = spec.reaches_inputs = true;
  }
  const Tiles tiles(source, rows, spec,
                    1 + (spec.scores_derivatives ? jacobian_passes(graph, 1) : 0), execution);
  std::vector<double> sums(tiles.count());
  tiles.for_each(parameters, [&](const Tiles::Tile& tile) {
    tile.pass.forward(keeps_link(objective.loss));
    sums[tile.number] = tile.pass.score(source, tile.rows, objective, {&last, 1}, 0);
    if (spec.scores_derivatives)
      sums[tile.number] +=
          score_derivatives(tile.pass, source, tile.rows, objective, {&last, 1}, 0, nullptr);
  });
  return std::accumulate(sums.begin(), sums.end(), 0.0);
}

}  // namespace mlp::engine::inline MLP_REAL
