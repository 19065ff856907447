// What runs and single steps share: the settings, the group and the way to the engine.
#include "train/trainer.hpp"

#include "blas/blas.hpp"
#include "kernels/machine.hpp"
#include "train/settings.hpp"

namespace mlp::train {
namespace {

// Weights that were set by hand keep the scaling as it is, unless an option then asks for another.
Settings lay_over(Model& model, const Settings& own, const Options& options) {
  const Settings asked = options.over(own);
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    if (asked.scale_of(side)) model.reopen_scaling(side);
  }
  return settings_for(model.network, own, options);
}

}  // namespace

Trainer::Trainer(Model& model, const Options& options) : model_(model) {
  Settings settings = lay_over(model, model.settings(), options);
  model.set_precision(settings.precision);
  const bool is_shared = model.training.use_count() > 1;
  own_ = is_shared ? std::make_shared<Training>(*model.training) : model.training;
  own_->settings = std::move(settings);
  own_->is_running = false;
  if (!model.training->is_running) model.training = own_;
}

void Trainer::set_option(std::string_view name, std::string_view value) {
  Options options;
  options.set(name, value);
  if (own_->is_running) {
    check_changes_in_run(name, value);
  } else {
    take_charge();
  }
  Settings changed = lay_over(model_, settings(), options);
  model_.set_precision(changed.precision);
  settings() = std::move(changed);
}

// Makes this trainer's record the model's, and catches up with what other trainers have done.
void Trainer::take_charge(bool resumes) {
  const Training& other = *model_.training;
  if (other.is_running) fail(MLP_ERROR_ARGUMENT, "the model is in the middle of a run");
  if (&other == own_.get()) return;
  if (other.changes != own_->changes) {
    adopt_network_options(network(), other.settings, settings());
    own_->changes = other.changes;
    own_->history = other.history;
    own_->stepped_on = other.stepped_on;
    own_->is_held_by_weights = other.is_held_by_weights;
    own_->is_fresh = other.is_fresh;
    TrainingState& state = own_->state;
    if (resumes) {
      state = other.state;
    } else if (other.graph_identity != own_->graph_identity) {
      state = {};
    } else {
      state.latest = {};
      state.convert(network().precision());
    }
    own_->graph_identity = other.graph_identity;
  }
  model_.training = own_;
}

void Trainer::set_group(const Group& group) {
  group_ = group;
  group_is_aligned_ = group.size() == 1;
  group_is_mixed_ = false;
}

// Makes sure that all processes will take the same steps, from the weights of rank 0.
void Trainer::align_group() {
  if (group_.size() == 1) return;
  const Network& own = network();
  std::string description =
      concat(own_->history.epochs(), " ", own_->state.steps, " ", own_->state.latest.size());
  for (const Node& node : own.graph.nodes()) {
    description += concat(" ", name_of(node.kind), node.width, node.activation.name());
    for (const Index source : node.sources) description += concat(",", source);
  }
  for (const mlp_side side : {MLP_INPUTS, MLP_OUTPUTS}) {
    const Scaling& scaling = own.scaling[side];
    description += own.scaling_is_final[side] ? " final" : " open";
    for (const std::span<const double> values : {scaling.offset(), scaling.scale()})
      description.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
    for (const Transform& transform : scaling.transforms()) description += transform.name();
  }
  for (const Option& option : option_table()) {
    const std::string_view name = option.name;
    if (name != "threads" && name != "seed" && name != "engine")
      description += " " + option_text(option.get(settings()));
  }
  for (const std::string& name : own.schema.classes) description += " " + name;
  for (const Column& column : own.schema.columns) {
    description += concat(" ", column.name, column.has_gaps ? "?" : "");
    for (const std::string& name : column.categories) description += " " + name;
  }
  group_.check_alike(description, "their model's shape, scaling, names, settings or progress");
  broadcast(network().parameters);

  const auto arithmetic = static_cast<Index>(
      std::hash<std::string>()(concat(kernels::simd_name(), blas::core(), blas::build())) >> 16U);
  group_is_mixed_ = group_.max(arithmetic) != -group_.max(-arithmetic);
  group_is_aligned_ = true;
}

void Trainer::broadcast(Parameters& values) const {
  values.visit([&](auto span) { group_.broadcast(span); });
}

void Trainer::unify(Parameters& values) const {
  if (group_is_mixed_) broadcast(values);
}

double Trainer::unified(double value) const {
  if (group_is_mixed_) group_.broadcast(std::span(&value, 1));
  return value;
}

engine::Learner& Trainer::learner() {
  if (!learner_ || learners_precision_ != network().precision())
    learner_ = engine().make_learner(std::nullopt);
  learners_precision_ = network().precision();
  return *learner_;
}

engine::Outcome Trainer::run_steps(engine::StepRequest& request) {
  if (group_.size() > 1) request.group = this;
  learner().prepare(request);
  group_.agree();
  const engine::Outcome outcome = learner_->run(request);
  if (outcome.halt == engine::Halt::group_failed) fail_exchange();
  return outcome;
}

double Trainer::add_gradient(const BatchSource& source, const Selection& rows,
                             const Objective& objective, Index total, Parameters& point,
                             Parameters& sum) {
  const Index here = group_.sum(rows.size());
  if (here == 0) return 0;
  engine::StepRequest request{source, settings(), objective, {rows, here, here}, {0, 1}, point};
  const engine::Outcome outcome = run_steps(request);
  if (outcome.halt != engine::Halt::none) return std::numeric_limits<double>::infinity();
  engine().add_scaled(sum, static_cast<double>(here) / static_cast<double>(total),
                      learner_->gradient(), sum, sum.size());
  return outcome.loss_sum / static_cast<double>(total);
}

double Trainer::add_penalty(const Parameters& point, Parameters* sum) const {
  const double l2 = settings().l2;
  if (l2 == 0) return 0;
  const Index weights = network().graph.weight_storage_size();
  if (sum != nullptr) engine().add_scaled(*sum, l2, point, *sum, weights);
  return l2 / 2 * unified(engine().dot(point, point, weights));
}

double Trainer::mean_loss(const Subset& subset, const Parameters& parameters,
                          const Objective& objective) const {
  double sum = 0;
  subset.for_each_piece([&](const BoundRows& piece, const Selection& rows) {
    sum += engine().sum_losses(piece, rows, parameters, objective, execution());
  });
  return group_.sum(sum) / static_cast<double>(subset.total);
}

}  // namespace mlp::train
