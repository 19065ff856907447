#include "train/auto/trials.hpp"

#include <cmath>
#include <numeric>

#include "core/team.hpp"
#include "train/fit_scaling.hpp"
#include "train/statistics.hpp"

namespace mlp::train {
namespace {

constexpr Index kFolds = 5;
constexpr Index kEnoughHeldOutRows = 1000;

// The most used input gets a weight of up to 3, so that together they vary about as much as before.
std::vector<double> weights_from(std::vector<double> uses) {
  const double most = *std::max_element(uses.begin(), uses.end());
  double squares = 0;
  for (double& use : uses) {
    use = std::isnormal(most) ? std::max(0.02, std::sqrt(use / most)) : 1;
    squares += use * use;
  }
  const double gain = std::min(3.0, std::sqrt(static_cast<double>(uses.size()) / squares));
  for (double& use : uses) use *= gain;
  return uses;
}

// The mean square of the network's derivatives by each of its own inputs, from products with random
// signs.
std::vector<double> input_uses(Network& network, const Rows& rows,
                               std::span<const RowNumber> chosen) {
  constexpr Index kMostRows = 500;
  const Index count = std::min(kMostRows, std::ssize(chosen));
  const Index inputs = network.inputs();
  const Index outputs = network.outputs();
  std::vector<double> x(count * inputs), signs(count * outputs), products(x.size()), uses(inputs);
  for (Index i = 0; i < count * inputs; ++i)
    x[i] = network.scaling[MLP_INPUTS]
               .expand(i % inputs, rows.features.at(chosen[i / inputs * std::ssize(chosen) / count],
                                                    i % inputs))
               .value;
  std::generate(signs.begin(), signs.end(),
                [random = Random(0, 0)]() mutable { return random.below(2) == 0 ? -1 : 1; });
  network.scaling = {Scaling(inputs), Scaling(outputs)};
  engine::engine_for(network.precision())
      .differentiate(engine::plain_source(network, count, {x.data(), MLP_FLOAT64, inputs, inputs}),
                     {MLP_FLOAT64,
                      {},
                      {},
                      {},
                      engine::Derivatives::Product::vector_jacobian,
                      {signs.data(), MLP_FLOAT64, outputs, outputs},
                      {products.data(), MLP_FLOAT64, inputs, inputs}},
                     {1});
  for (Index i = 0; i < count * inputs; ++i)
    uses[i % inputs] +=
        std::isnan(products[i]) ? 0 : products[i] * products[i] / static_cast<double>(count);
  return uses;
}

}  // namespace

Scaling weighted(const Scaling& scaling, std::span<const double> weights) {
  std::vector<double> scale(scaling.scale().begin(), scaling.scale().end());
  for (std::size_t i = 0; i < scale.size(); ++i) scale[i] /= weights[i];
  return {
      {scaling.offset().begin(), scaling.offset().end()}, std::move(scale), scaling.transforms()};
}

Trials::Trials(Trainer& trainer, Model start, Scalings scalings, Sample sample, Index training_rows,
               bool calibrates)
    : trainer_(trainer),
      start_(std::move(start)),
      scalings_(std::move(scalings)),
      sample_(std::move(sample)),
      fold_of_row_(sample_.count(), 0),
      calibrations_{1} {
  start_.network.schema = {};
  start_.network.scaling_is_final = {true, true};
  Settings& settings = start_.settings();
  settings.threads = 1;
  settings.tolerance = 0;
  settings.tolerance_scope = ToleranceScope::epoch;
  if (settings.validation > 0.0) settings.validation.reset();
  if (settings.schedule && !runs_out(*settings.schedule)) settings.epochs.reset();
  if (calibrates && start_.network.task != Task::regression &&
      link_of(start_.loss()) != ActivationKind::identity &&
      start_.network.graph[start_.network.graph.members().front()].kind == MLP_NODE_DENSE)
    calibrations_ = {1, 0.85, 1.18, 0.7, 1.4, 0.55, 1.7, 0.4};

  if (training_rows < sample_.count()) {
    std::fill_n(fold_of_row_.begin(), training_rows, -1);
    return;
  }
  // Each class is dealt over the folds in a random order.
  std::vector<Index> order(training_rows);
  std::iota(order.begin(), order.end(), 0);
  Random(settings.seed, Stream::sample, -1).shuffle(std::span(order));
  const std::int32_t* const labels = sample_.rows().labels;
  std::stable_sort(order.begin(), order.end(),
                   [&](Index first, Index second) { return labels[first] < labels[second]; });
  for (Index i = 0; i < training_rows; ++i) fold_of_row_[order[i]] = i % kFolds;
  folds_ = std::min(kFolds, ceil_div(kEnoughHeldOutRows * kFolds, training_rows));
}

Index Trials::training_rows() const {
  return sample_.count() - std::count(fold_of_row_.begin(), fold_of_row_.end(), 0);
}

Model Trials::model_for(const Strategy& strategy) const {
  Model model = start_;
  Training& training = *model.training;
  // A trial of a very long run would cost more than the run's choices can gain.
  Strategy longest = strategy;
  longest.length *= 4;
  if (training.settings.epochs)
    training.settings.epochs = std::min(
        *training.settings.epochs,
        training.settings.warmup + planned_epochs(longest, model.network, training_rows()));
  reshape(model.network, training, strategy);
  Strategy measured = strategy;
  measured.is_measured = true;
  settle_run(training, model.network, measured, training_rows(), false);
  training.settings.chosen_automatically.clear();
  model.network.scaling = strategy.rescales ? scalings_.refitted : scalings_.usual;
  if (strategy.scales_plainly) model.network.scaling[MLP_INPUTS] = scalings_.plain_inputs;
  return model;
}

std::string Trials::options_of(const Strategy& strategy) const {
  const Model model = model_for(strategy);
  std::string text;
  for (const char* name :
       {"hidden", "activation", "optimizer", "lr", "schedule", "weight_decay", "batch", "epochs"})
    text += concat(" ", name, "=", option_text(find_option(name).get(model.settings())));
  return concat(text, strategy.scales_plainly ? " scale=standard" : "",
                strategy.weighs_inputs ? ", inputs weighted" : "",
                strategy.rescales ? ", scaling refitted" : "");
}

Trials::Result Trials::run_fold(const Strategy& strategy, Index fold) const {
  Model model = model_for(strategy);
  Network& network = model.network;
  if (strategy.weighs_inputs)
    network.scaling[MLP_INPUTS] =
        weighted(network.scaling[MLP_INPUTS], weights_from(input_uses_[fold]));
  std::vector<double> weights = sample_.weights();
  std::array<std::vector<RowNumber>, 2> parts;  // trained on, and held out
  for (Index row = 0; row < sample_.count(); ++row)
    parts[fold_of_row_[row] == fold ? 1 : 0].push_back(static_cast<RowNumber>(row));
  for (const RowNumber row : parts[1]) weights[row] = 0;
  Rows rows = sample_.rows();
  rows.weights = {weights.data(), MLP_FLOAT64, 1, 1};
  const Dataset dataset{{}, rows, nullptr, nullptr};

  Result result(calibrations_.size() + 1, std::numeric_limits<double>::infinity());
  result.back() = 1;
  Trainer trainer(model, {});
  trainer.hooks.on_epoch = [&](auto...) { return trainer_.hooks.stop_requested.load(); };
  try {
    if (model.training->is_fresh) {
      Subset all(network, dataset);
      all.total = all.count();
      silence_constant_inputs(network, statistics_of(all, MLP_INPUTS, {}, {}));
    }
    trainer.fit(dataset, nullptr);
  } catch (const Error& error) {
    if (error.status() != MLP_ERROR_DIVERGED) throw;
    result.resize(result.size() + network.inputs());
    return result;
  }

  rows.weights.data = sample_.weights().data();
  Subset held_out(network, {{}, rows, nullptr, nullptr});
  held_out.total = held_out.count();
  held_out.weighting.classes = class_weights(model.settings().class_weights, held_out, {});
  const BoundRows source = held_out.bound(rows);
  result.back() = 0;
  for (const RowNumber row : parts[1]) result.back() += source.weight_of(row);
  for (std::size_t i = 0; i < calibrations_.size(); ++i) {
    const double loss =
        trainer.engine().sum_losses(source, Selection::of(parts[1]),
                                    calibrated(network.graph, network.parameters, calibrations_[i]),
                                    objective_of(model.settings(), network, true), {1});
    if (!std::isnan(loss)) result[i] = loss;
  }
  const std::vector<double> uses = input_uses(network, rows, parts[0]);
  result.insert(result.end(), uses.begin(), uses.end());
  return result;
}

void Trials::run(std::span<const Strategy> strategies) {
  const std::size_t first_new = entries_.size();
  for (const Strategy& strategy : strategies) {
    std::string options = options_of(strategy);
    if (std::none_of(entries_.begin(), entries_.end(),
                     [&](const Entry& entry) { return entry.options == options; }))
      entries_.push_back(
          {strategy, std::move(options),
           std::vector(folds_, Result(calibrations_.size() + 1 + start_.network.inputs()))});
  }
  // Each job runs on one thread, so its result does not depend on who takes it.
  const Group& group = trainer_.group();
  const Index jobs = static_cast<Index>(entries_.size() - first_new) * folds_;
  const Index own_jobs = ceil_div(std::max<Index>(0, jobs - group.rank()), group.size());
  std::atomic<Index> next{0};
  std::vector<std::exception_ptr> errors(jobs);
  insist_on_team();
  run_team(std::clamp<Index>(own_jobs, 1, thread_limit(trainer_.settings().threads)),
           [&](const Member& /*member*/) {
             for (Index job = 0; (job = next++ * group.size() + group.rank()) < jobs;) {
               Entry& entry = entries_[first_new + job / folds_];
               try {
                 entry.folds[job % folds_] = run_fold(entry.strategy, job % folds_);
               } catch (...) {
                 errors[job] = std::current_exception();
               }
             }
           });
  for (const std::exception_ptr& error : errors) {
    if (error) std::rethrow_exception(error);
  }
  double best = std::numeric_limits<double>::infinity();
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    for (Index fold = 0; fold < folds_ && index >= first_new; ++fold)
      group.reduce(entries_[index].folds[fold], MLP_SUM);
    best = std::min(best, score(entries_[index]).loss);
  }

  trainer_.report.trials = std::ssize(entries_);
  Hooks& hooks = trainer_.hooks;
  const bool stops = (hooks.on_progress && hooks.on_progress(0, 0, best)) || hooks.stop_requested;
  if (group.max(stops ? 1 : 0) > 0) throw SearchStopped();
}

const Trials::Entry& Trials::entry_of(const Strategy& strategy) const {
  const auto same = std::find_if(entries_.begin(), entries_.end(),
                                 [&](const Entry& entry) { return entry.strategy == strategy; });
  if (same != entries_.end()) return *same;
  const std::string options = options_of(strategy);
  return *std::find_if(entries_.begin(), entries_.end(),
                       [&](const Entry& entry) { return entry.options == options; });
}

Trials::Score Trials::score(const Entry& entry) const {
  std::vector<double> sums(calibrations_.size() + 1);
  for (const Result& fold : std::span(entry.folds).first(folds_))
    std::transform(sums.begin(), sums.end(), fold.begin(), sums.begin(), std::plus());
  const auto least = std::min_element(sums.begin(), sums.end() - 1);
  return {sums.back() > 0 ? *least / sums.back() : 0, calibrations_[least - sums.begin()]};
}

Trials::Score Trials::score(const Strategy& strategy) const { return score(entry_of(strategy)); }

void Trials::weigh_inputs_by(const Strategy& strategy) {
  input_uses_.clear();
  for (const Result& fold : entry_of(strategy).folds)
    input_uses_.emplace_back(fold.end() - start_.network.inputs(), fold.end());
}

std::vector<double> Trials::input_weights() const {
  std::vector<double> sums(start_.network.inputs());
  for (const std::vector<double>& uses : input_uses_)
    std::transform(sums.begin(), sums.end(), uses.begin(), sums.begin(), std::plus());
  return weights_from(std::move(sums));
}

std::string Trials::describe() const {
  std::vector<std::pair<double, std::string>> lines;
  for (const Entry& entry : entries_) lines.emplace_back(score(entry).loss, entry.options);
  std::sort(lines.begin(), lines.end());
  std::string text;
  for (const auto& [loss, options] : lines)
    text += concat(to_text_with_digits(loss, 4), options, "\n");
  return text;
}

}  // namespace mlp::train
