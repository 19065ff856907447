// A trainer's work on one batch of the host's, with libmlp's loss or with the host's own.
#include "train/auto/strategy.hpp"
#include "train/fit_scaling.hpp"
#include "train/settings.hpp"
#include "train/statistics.hpp"
#include "train/trainer.hpp"

namespace mlp::train {
namespace {

const Schema& or_unnamed(const Schema* schema) {
  static const Schema unnamed;
  return schema == nullptr ? unnamed : *schema;
}

void check_finite(const ArrayView& array, Index rows, const char* name) {
  with_type(array.type, [&]<class T>(T) {
    for (Index i = 0; array.data != nullptr && i < rows * array.columns; ++i) {
      if (!std::isfinite(array.row<T>(0)[i]))
        fail(MLP_ERROR_DATA, "entry ", i % array.columns, " of row ", i / array.columns, " of ",
             name, " is NaN or infinite");
    }
  });
}

}  // namespace

// Returns the rows over the whole group.
Index Trainer::bind_batch(const Schema* schema, const Rows& batch) {
  if (!group_is_aligned_) align_group();
  if (settings().class_weights.balanced)
    fail(MLP_ERROR_ARGUMENT, "one batch cannot tell balanced class_weights: give them as numbers");
  weighting_.classes = settings().class_weights.given;
  binding_ = bind(shape_of(network()), {or_unnamed(schema), batch.features.columns,
                                        batch.targets.columns, batch.classes});
  if (schema == nullptr) binding_.features = {};
  check_answers({{network(), binding_, batch}, or_unnamed(schema)}, *settings().loss);
  const Index total = group_.sum(batch.count);
  if (total == 0) fail(MLP_ERROR_DATA, "the batch has no rows");
  return total;
}

Subset Trainer::as_subset(const Schema* schema, const Rows& batch) const {
  Subset subset = rows_that_count(network(), {or_unnamed(schema), batch, nullptr, nullptr});
  subset.total = group_.sum(subset.count());
  return subset;
}

Objective Trainer::batch_objective(const Schema* schema, const Rows& batch) const {
  Objective objective = objective_of(settings(), network(), true);
  if (schema != nullptr && check_derivatives_suit(settings(), batch, group_) &&
      !settings().derivative_weight)
    objective.derivative_weight = balanced_derivative_weight(as_subset(schema, batch), group_);
  return objective;
}

// A NaN among the features always reaches the loss, so only then are they searched.
void Trainer::explain_bad_loss(const Schema* schema, const Rows& batch) const {
  check_features({{network(), binding_, batch}, or_unnamed(schema)});
  check_domains(as_subset(schema, batch), settings(), group_);
  group_.agree();  // the bad rows may be another process's
  fail(MLP_ERROR_DIVERGED,
       "training diverged: the loss of this batch is not finite. Lower the learning rate, or scale "
       "the data");
}

// What a run chose for itself, such as a rate that its schedule then lowers, does not suit steps.
double Trainer::step_rate() const {
  if (is_full_batch(settings().optimizer))
    fail(MLP_ERROR_ARGUMENT, "the optimizer ", name_of(settings().optimizer),
         " takes no single steps");
  unsettle(settings());
  return settings().lr ? *settings().lr : usual_rate(settings());
}

void Trainer::count_step() {
  ++own_->state.steps;
  own_->note_training();
  if (!own_->state.latest.empty()) own_->state.latest = {};
}

void Trainer::widen_range(const ColumnMap& map, const Rows& batch) {
  if (!map.is_direct()) encoded_.resize(kEncodedRows * network().inputs());
  double* const minimum = network().input_minimum.data();
  double* const maximum = network().input_maximum.data();
  const auto widen = [&](const ArrayView& inputs, const Selection& rows, Index /*first*/) {
    with_type(inputs.type, [&]<class T>(T) {
      for (Index index = 0; index < rows.size(); ++index) {
        const T* const row = inputs.row<T>(rows[index]);
        for (Index i = 0; i < inputs.columns; ++i) {
          const auto value = static_cast<double>(row[i]);
          minimum[i] = value < minimum[i] ? value : minimum[i];
          maximum[i] = value > maximum[i] ? value : maximum[i];
        }
      }
    });
  };
  for_each_encoded(map, batch.features, Selection::first(batch.count), encoded_.data(), widen);
}

double Trainer::step(const Schema* schema, const Rows& batch) {
  take_charge();
  const Index total = bind_batch(schema, batch);
  const double rate = step_rate();
  if (network().scaling_is_final != std::array{true, true}) {
    Subset rows = as_subset(schema, batch);
    fit_fills(network(), rows, group_);
    rows.bind_again();
    if (schema != nullptr) binding_ = rows.binding();
    refine_scaling(network(), *own_, rows, group_);
  }
  const Objective objective = batch_objective(schema, batch);
  if (batch.derivatives.columns > 0 && network().scaling_is_final == std::array{true, true})
    settings().derivative_weight = objective.derivative_weight;
  const BatchSource source{network(), binding_, batch, &weighting_};
  engine::StepRequest request{
      source, settings(),           objective,    {Selection::first(batch.count), total, total},
      {0, 1}, network().parameters, &own_->state, rate};
  const engine::Outcome outcome = run_steps(request);
  if (outcome.halt != engine::Halt::none) explain_bad_loss(schema, batch);
  count_step();
  widen_range(binding_.features, batch);
  return outcome.loss_sum / static_cast<double>(total);
}

std::pair<double, Parameters> Trainer::gradient(const Dataset& batch) {
  const Rows& rows = batch.rows;
  const Index total = bind_batch(&batch.schema, rows);
  Parameters& point = network().parameters;
  Parameters sum = point.zeros();
  const double loss =
      add_gradient({network(), binding_, rows, &weighting_}, Selection::first(rows.count),
                   batch_objective(&batch.schema, rows), total, point, sum);
  if (std::isinf(loss)) explain_bad_loss(&batch.schema, rows);
  const double penalty = add_penalty(point, &sum);
  return {loss + penalty, std::move(sum)};
}

void Trainer::accumulate(const Rows& rows, const engine::HostAdjoints& adjoints) {
  const BatchSource source = engine::plain_source(network(), rows.count, rows.features);
  check_finite(rows.features, rows.count, "x");
  check_finite(adjoints.values, rows.count, "dy");
  check_finite(adjoints.jacobian, rows.count, "djacobian");
  const Scaling& scaling = network().scaling[MLP_INPUTS];
  if (scaling.has_transforms())
    check_domain({source, or_unnamed(nullptr)}, Selection::first(rows.count), MLP_INPUTS,
                 scaling.transforms());
  if (host_gradient_.size() != network().parameters.size())
    host_gradient_ = {Precision::float64, network().parameters.size()};
  if (rows.count == 0) return;
  learner().add_host_gradient(source, adjoints, execution(), host_gradient_);
  if (!network().scaling_is_final[MLP_INPUTS]) {
    for (Index row = 0;
         row < rows.count && std::ssize(host_inputs_) < kRowsForScaling * network().inputs();
         ++row) {
      for (Index i = 0; i < network().inputs(); ++i)
        host_inputs_.push_back(rows.features.at(row, i));
    }
  }
  widen_range({}, rows);
}

Parameters Trainer::take_gradient() {
  if (!group_is_aligned_) align_group();
  Parameters gradient =
      std::exchange(host_gradient_, {Precision::float64, network().parameters.size()});
  if (gradient.size() != host_gradient_.size()) gradient = host_gradient_;
  group_.reduce({gradient.data<double>(), static_cast<std::size_t>(gradient.size())}, MLP_SUM);
  if (!gradient.all_finite())
    fail(MLP_ERROR_DIVERGED, "the gradient is not finite: a prediction or its Jacobian overflows");
  return gradient;
}

void Trainer::apply_gradient() {
  take_charge();
  const double rate = step_rate();
  Parameters gradient = take_gradient();
  const std::span values(gradient.data<double>(), gradient.size());
  double largest = 0;
  for (const double value : values) largest = std::max(largest, std::abs(value));
  double squares = 0;
  for (const double value : values)
    squares += largest == 0 ? 0 : (value / largest) * (value / largest);
  const double clip = settings().clip;
  const double clipping =
      clip > 0 && largest > 0 ? std::min(1.0, clip / largest / std::sqrt(squares)) : 1;

  // An adaptive optimizer's step does not depend on the gradient's scale, but its epsilon and the
  // range of its squares do. So a first gradient far from 1 sets a factor for this and all later
  // ones.
  double factor = own_->state.gradient_factor;
  if (const double size = largest * clipping; factor == 0 && size > 0) {
    const bool is_far = settings().optimizer != Optimizer::sgd && (size < 1e-3 || size > 1e9);
    factor = is_far ? std::exp2(-std::max(std::ilogb(size), -1000)) : 1;
  }
  for (double& value : values) value = value * clipping * factor;
  gradient = gradient.converted(network().precision());
  if (!gradient.all_finite())
    fail(MLP_ERROR_DIVERGED, "the gradient is too large for float32: clip it");

  Settings scaled = settings();
  scaled.l2 *= factor == 0 ? 1 : factor;
  const BatchSource none = engine::plain_source(network(), 0, {});
  learner().update({none, scaled, {}, {}, {}, network().parameters, &own_->state, rate}, gradient);
  own_->state.gradient_factor = factor;
  unify(network().parameters);
  count_step();

  // Only now, since the host's adjoints belong to the predictions that it has seen.
  network().scaling_is_final[MLP_OUTPUTS] = true;
  if (network().scaling_is_final[MLP_INPUTS]) return;
  const std::vector<double> inputs = std::exchange(host_inputs_, {});
  const Index width = network().inputs();
  refine_scaling(
      network(), *own_,
      as_subset(nullptr,
                {std::ssize(inputs) / width, {inputs.data(), MLP_FLOAT64, width, width}, {}, {}}),
      group_);
}

}  // namespace mlp::train
