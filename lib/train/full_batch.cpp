#include "train/full_batch.hpp"

namespace mlp::train {

void FullObjective::for_each_part(Index cost, const Subset::Visit& visit) const {
  const Index rows_at_once = std::max<Index>(256, kProductsBetweenStopChecks / cost);
  const Index parts = std::max<Index>(1, ceil_div(rows_.total / windows_.count(), rows_at_once));
  for (Index window = 0; window < windows_.count(); ++window) {
    const Window opened = windows_.open(0, window);
    const BoundRows source = rows_.bound(opened.rows);
    for (Index part = 0; part < parts; ++part) {
      if (trainer_.group().sum(Index{trainer_.hooks.stop_requested ? 1 : 0}) > 0)
        throw Interrupted();
      const Range own = split(opened.order.size(), part, parts);
      visit(source, opened.order.chunk(own.begin, own.size()));
    }
  }
}

FullObjective::Value FullObjective::with_gradient(Parameters& point, Parameters& gradient) const {
  trainer_.unify(point);
  gradient.visit([](auto values) { std::fill(values.begin(), values.end(), 0); });
  double loss = 0;
  const Index cost = engine::forward_cost(trainer_.network().graph);
  for_each_part(cost, [&](const BoundRows& source, const Selection& rows) {
    loss += trainer_.add_gradient(source, rows, objective(), rows_.total, point, gradient);
  });
  trainer_.report.samples += rows_.total;
  return {loss + trainer_.add_penalty(point, &gradient), loss};
}

FullObjective::Value FullObjective::without_gradient(Parameters& point) const {
  trainer_.unify(point);
  const double loss = trainer_.mean_loss(rows_, point, objective());
  const double finite = std::isfinite(loss) ? loss : std::numeric_limits<double>::infinity();
  return {finite + trainer_.add_penalty(point, nullptr), finite};
}

void FullObjective::gauss_newton(const Parameters& point, std::span<double> matrix) const {
  const Graph& graph = trainer_.network().graph;
  const Index count = graph.parameter_count();
  std::fill(matrix.begin(), matrix.end(), 0.0);
  const Index cost = count * count * graph.outputs();
  for_each_part(cost, [&](const BoundRows& piece, const Selection& rows) {
    if (rows.size() == 0) return;
    trainer_.engine().add_gauss_newton(piece, rows, point, objective(), trainer_.execution(),
                                       {matrix.data(), count});
  });
  trainer_.group().reduce(matrix, MLP_SUM);
  for (double& entry : matrix) entry /= static_cast<double>(rows_.total);

  Parameters penalty(Precision::float64, graph.storage_size());
  std::fill_n(penalty.data<double>(), graph.weight_storage_size(), trainer_.settings().l2);
  std::vector<double> diagonal(count);
  graph.read(penalty, diagonal.data());
  for (Index i = 0; i < count; ++i) matrix[i * count + i] += diagonal[i];
}

bool is_at_minimum(Precision precision, double squared_gradient, double loss) {
  const double epsilon = with_precision(
      precision, []<class T>(T) -> double { return std::numeric_limits<T>::epsilon(); });
  return squared_gradient <= 100 * epsilon * epsilon * std::max(1.0, std::abs(loss));
}

StopReason reason_for_stall(Precision precision, double squared_gradient, double loss) {
  const bool is_minimum =
      precision == Precision::float64 || is_at_minimum(precision, squared_gradient, loss);
  return is_minimum ? StopReason::no_improvement : StopReason::precision_limit;
}

}  // namespace mlp::train
