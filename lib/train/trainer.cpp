// Starting a run, and what runs and single steps share.
#include "train/trainer.hpp"

#include "kernels/sweeps.hpp"
#include "train/defaults.hpp"
#include "train/run.hpp"
#include "train/survey.hpp"

namespace mlp::train {
namespace {

void check_has_rows(Subset& subset, const Group& group, const char* what) {
  subset.total = group.sum(subset.count());
  if (subset.total > 0) return;
  fail(MLP_ERROR_DATA, "there are no ", what, " rows",
       subset.dataset().rows.count > 0 ? ": all have a weight of 0" : "");
}

// Runs `work`, and says that any error of it is about the validation rows.
void about_validation(const std::function<void()>& work) {
  try {
    work();
  } catch (const Error& error) {
    if (error.status() == MLP_ERROR_GROUP) throw;
    fail(error.status(), "validation data: ", error.what());
  }
}

}  // namespace

Trainer::Trainer(Model& model, const Options& options) : model_(model) {
  model.settings = settings_for(model, options);
}

void Trainer::set_group(const Group& group) {
  group_ = group;
  group_sum_ = [this](std::span<float> values) { return group_.try_sum(values); };
  group_is_aligned_ = group.size() == 1;
}

// Makes sure that all processes will take the same steps, from the weights of rank 0.
void Trainer::align_group() {
  if (group_.size() == 1) return;
  std::string description =
      concat(model_.topology.inputs(), " ", model_.topology.outputs(), " ", model_.history.epochs(),
             " ", model_.state.steps, " ", model_.state.latest.size());
  for (const bool is_final : model_.scaling_is_final) description += is_final ? " final" : " open";
  for (const Scaling* scaling : {&model_.input_scaling, &model_.output_scaling}) {
    for (const std::span<const double> values : {scaling->offset(), scaling->scale()})
      description.append(reinterpret_cast<const char*>(values.data()), values.size_bytes());
  }
  for (const Option& option : option_table()) {
    const std::string_view name = option.name;
    if (name != "threads" && name != "seed" && name != "engine")
      description += " " + option_text(option.get(model_.settings));
  }
  for (const std::string& name : model_.schema.classes) description += " " + name;
  for (const Column& column : model_.schema.columns) {
    description += concat(" ", column.name, column.has_gaps ? "?" : "");
    for (const std::string& name : column.categories) description += " " + name;
  }
  group_.check_alike(description, "their model's shape, scaling, names, settings or progress");
  group_.broadcast(model_.parameters);
  group_is_aligned_ = true;
}

// A model that was made from sizes alone takes the names of its first dataset.
void Trainer::adopt_names(const Dataset& dataset) {
  const Schema& own = model_.schema;
  if (!own.columns.empty() || !own.targets.empty() || !own.classes.empty()) return;
  const Rows& rows = dataset.rows;
  const bool fits = dataset.schema.inputs(rows.features.columns) == model_.topology.inputs() &&
                    rows.classes == model_.classes() &&
                    (rows.classes > 0 || rows.targets.columns == model_.topology.outputs());
  if (fits) model_.set_schema(dataset.schema);
}

RunData Trainer::choose_rows(const Dataset& dataset, const Dataset* validation) {
  std::optional<RunData> data;
  Subset all = rows_that_count(model_, dataset);
  const std::vector<Index> counts = check_and_count(all, model_.classes());
  if (validation == nullptr && *model_.settings.validation > 0) {
    Split split = split_rows(model_, all, counts, *model_.settings.validation, group_.rank());
    data.emplace(RunData{std::move(split.training), std::move(split.validation)});
  } else {
    data.emplace(RunData{std::move(all), std::nullopt});
  }
  if (validation != nullptr) {
    about_validation([&] {
      check_and_count(data->validation.emplace(rows_that_count(model_, *validation)), 0);
    });
  }
  if (validation == nullptr && data->validation && group_.sum(data->validation->count()) == 0)
    data->validation.reset();
  return std::move(*data);
}

// Otherwise rows that were trained on could validate, and an overfitted epoch would look best.
void Trainer::check_same_rows() const {
  const TrainingState& state = model_.state;
  if (report.training_rows != state.training_rows ||
      report.validation_rows != state.validation_rows) {
    fail(MLP_ERROR_DATA, "the run to resume had ", state.training_rows, " training and ",
         state.validation_rows, " validation rows, but this one has ", report.training_rows,
         " and ", report.validation_rows,
         ": give it the same data and validation, or start a new run from its weights");
  }
  if (std::abs(report.validation_mark - state.validation_mark) > 1e-6) {
    fail(MLP_ERROR_DATA,
         "the run to resume validated on other rows: give it the same data in the same order, the "
         "same seed and the same number of processes, or start a new run from its weights");
  }
}

// If it throws, the model is as it was.
RunData Trainer::prepare(const Dataset& dataset, const Dataset* validation, bool resumes) {
  Settings settings_before = model_.settings;
  Schema schema_before = model_.schema;
  try {
    if (!resumes) {
      unsettle(model_.settings);
      adopt_names(dataset);
    }
    align_group();
    if (resumes && model_.state.latest.empty()) {
      fail(MLP_ERROR_ARGUMENT,
           "the model has no run to resume; a new one can start from its weights");
    }
    settle_run(model_, group_.sum(dataset.rows.count), validation != nullptr);
    RunData data = choose_rows(dataset, validation);
    Subset& training = data.training;
    check_has_rows(training, group_, "training");
    fit_fills(model_, training, group_);
    training.bind_again();
    const Statistics inputs = survey_inputs(model_, training, group_);
    normalise_weights(training, class_weights(model_, training, group_), group_);
    report = {training.total};

    if (data.validation) {
      const auto survey = [&] {
        Subset& held_out = *data.validation;
        check_has_rows(held_out, group_, "validation");
        held_out.bind_again();
        report.validation_rows = held_out.total;
        report.validation_mark = distance_between(survey_inputs(model_, held_out, group_), inputs);
        normalise_weights(held_out, training.weighting.classes, group_);
      };
      validation == nullptr ? survey() : about_validation(survey);
    }
    if (resumes) check_same_rows();
    train::fit_scaling(model_, training, inputs, group_);
    return data;
  } catch (...) {
    model_.settings = std::move(settings_before);
    model_.schema = std::move(schema_before);
    throw;
  }
}

StopReason Trainer::fit(const Dataset& dataset, const Dataset* validation) {
  const RunData data = prepare(dataset, validation, false);
  model_.history = {};
  model_.state = {};
  model_.state.latest = model_.parameters;
  model_.state.training_rows = report.training_rows;
  model_.state.validation_rows = report.validation_rows;
  model_.state.validation_mark = report.validation_mark;
  return run_epochs(*this, data);
}

StopReason Trainer::resume(const Dataset& dataset, const Dataset* validation) {
  return run_epochs(*this, prepare(dataset, validation, true));
}

void Trainer::fit_scaling(const Dataset& sample) {
  if (model_.scaling_is_final == std::array{true, true}) {
    fail(MLP_ERROR_ARGUMENT,
         "the model has been trained or given a scaling already, and its weights depend on it");
  }
  adopt_names(sample);
  align_group();
  Subset all = rows_that_count(model_, sample);
  check_and_count(all, 0);
  check_has_rows(all, group_, "sample");
  fit_fills(model_, all, group_);
  all.bind_again();
  train::fit_scaling(model_, all, survey_inputs(model_, all, group_), group_);
}

engine::Outcome Trainer::teach(engine::Lesson& lesson) {
  lesson.rank = group_.rank();
  if (group_.size() > 1) {
    lesson.group_sum = &group_sum_;
    learner_.prepare(lesson);
    group_.agree();
  }
  const engine::Outcome outcome = learner_.run(lesson);
  if (outcome.halt == engine::Halt::group_failed) fail_exchange();
  return outcome;
}

double Trainer::add_gradient(const engine::Feed& feed, const Selection& rows, Index total,
                             Parameters& point, Parameters& sum) {
  const Index here = group_.sum(rows.size());
  if (here == 0) return 0;
  engine::Lesson lesson{feed, {rows, here, here}, {0, 1}, {point.data()}, false};
  const engine::Outcome outcome = teach(lesson);
  if (outcome.halt != engine::Halt::none) return std::numeric_limits<double>::infinity();
  const auto share = static_cast<float>(static_cast<double>(here) / static_cast<double>(total));
  kernels::add_scaled({1, std::ssize(sum)}, {sum.data(), 0}, share, {learner_.gradient(), 0},
                      {sum.data(), 0});
  return outcome.loss_sum / static_cast<double>(total);
}

double Trainer::add_penalty(const Parameters& point, Parameters& sum) const {
  const double l2 = model_.settings.l2;
  if (l2 == 0) return 0;
  const Index weights = model_.topology.weight_storage_size();
  kernels::add_scaled({1, weights}, {sum.data(), 0}, static_cast<float>(l2), {point.data(), 0},
                      {sum.data(), 0});
  return l2 / 2 * kernels::dot(point.data(), point.data(), weights);
}

}  // namespace mlp::train
