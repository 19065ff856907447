#include <utility>

#include "checkpoints.hpp"
#include "commands.hpp"
#include "console.hpp"
#include "describe.hpp"
#include "folds.hpp"
#include "input.hpp"
#include "json.hpp"
#include "output.hpp"
#include "ranks.hpp"
#include "signals.hpp"
#include "table/cell.hpp"
#include "training_options.hpp"

namespace mlp::app {
namespace {

// What the trainer's callbacks do: show the run, and save it.
class Watcher {
 public:
  Watcher(const mlp_model* model, mlp_trainer* trainer, Checkpoints& checkpoints,
          std::int64_t epochs_before, bool resumes)
      : model_(model),
        trainer_(trainer),
        checkpoints_(checkpoints),
        progress_(epochs_before),
        is_announced_(resumes) {
    if (resumes)
      note("Network:  {}; resuming after epoch {}", describe_network(model), epochs_before);
    check(mlp_trainer_on_epoch(
        trainer,
        [](void* self, std::int64_t epoch, double loss, double validation_loss) {
          static_cast<Watcher*>(self)->after_epoch(epoch, loss, validation_loss);
          return 0;
        },
        this));
    check(mlp_trainer_on_progress(
        trainer,
        [](void* self, std::int64_t epoch, double fraction, double loss) {
          Watcher& watcher = *static_cast<Watcher*>(self);
          epoch == 0 ? watcher.show_trials(loss)
                     : watcher.show(static_cast<double>(epoch - 1) + fraction, loss);
          return 0;
        },
        this));
  }

 private:
  void after_epoch(std::int64_t epoch, double loss, double validation_loss) {
    validation_loss_ = validation_loss;
    if (checkpoints_.is_due(epoch)) {
      try {
        checkpoints_.save_periodic(model_);
      } catch (const client::Error& error) {
        // The run is still worth finishing: the disk may have room again by then.
        progress_.clear();
        note("mlp: warning: no checkpoint of epoch {}: {}", epoch, error.what());
      }
    }
    show(static_cast<double>(epoch), loss);
  }

  void show_trials(double loss) {
    if (seconds_since(shown_trials_at_) < 2) return;
    shown_trials_at_ = Clock::now();
    note("Trials:   {:.0f} so far; the best has a held-out loss of {:.4g}",
         mlp_trainer_statistic(trainer_, "trials"), loss);
  }

  // Only once the run has begun is it known what "auto" has made of the network.
  void announce() {
    note("Network:  {}", describe_network(model_));
    double loss = NAN;
    check(mlp_model_get_held_out_loss(model_, &loss));
    if (std::isnan(loss)) return;
    std::string chosen;
    for (const char* name : {"optimizer", "lr", "schedule", "weight_decay", "batch", "epochs"})
      chosen +=
          fmt::format("{}{} {}", chosen.empty() ? "" : ", ", name, mlp_model_option(model_, name));
    note("Chosen:   {}", chosen);
    note("Held out: loss {:.4g}, in the best of {:.0f} trials", loss,
         mlp_trainer_statistic(trainer_, "trials"));
  }

  void show(double epochs, double loss) {
    if (!std::exchange(is_announced_, true)) announce();
    if (!progress_.is_due(epochs)) return;
    const auto setting = [&](const char* name) {
      return table::parse_number(mlp_model_option(model_, name), '.').value_or(0);
    };
    progress_.show({epochs, std::max<std::int64_t>(1, std::llround(setting("epochs"))), loss,
                    validation_loss_, mlp_trainer_statistic(trainer_, "samples_per_second"),
                    setting("patience") > 0 || setting("tolerance") > 0});
  }

  const mlp_model* model_;
  mlp_trainer* trainer_;
  Checkpoints& checkpoints_;
  Progress progress_;
  bool is_announced_;
  Clock::time_point shown_trials_at_ = Clock::now();
  double validation_loss_ = NAN;
};

// The model that --resume or --from names, if either does.
client::Model starting_model(const Arguments& arguments) {
  if (arguments.has("--resume") && arguments.has("--from")) {
    fail(MLP_ERROR_ARGUMENT, "--resume continues a run and --from starts one: give one of them");
  }
  const std::string path = arguments.text("--resume") + arguments.text("--from");
  return path.empty() ? nullptr : make<client::Model>(mlp_model_load, path.c_str());
}

table::Data training_data(const Arguments& arguments, const mlp_model* start) {
  table::Request request = own_share(data_request(arguments));
  imply_task(arguments, request);
  if (start != nullptr && std::string_view(mlp_model_option(start, "precision")) == "float64")
    request.is_exact = true;
  table::Data data = start == nullptr ? table::load(request)
                                      : table::load_for(start, request, table::Purpose::train);
  note_summary(data);
  if (mlp_dataset_classes(data.dataset.get()) == 0 &&
      mlp_dataset_targets(data.dataset.get()) == 0) {
    fail(MLP_ERROR_ARGUMENT, "{} has no targets: name them with --labels or --target",
         request.data);
  }
  return data;
}

table::Data validation_rows(const Arguments& arguments, const mlp_model* model) {
  table::Request request = own_share(data_request(arguments));
  request.data = validation_data(arguments);
  request.labels = arguments.text("--validation-labels");
  request.derivatives = arguments.text("--validation-derivatives");
  for (const char* flag : {"--validation-labels", "--validation-derivatives"}) {
    if (request.data.empty() && arguments.has(flag))
      fail(MLP_ERROR_ARGUMENT, "{} needs --validation DATA", flag);
  }
  if (request.data.empty()) return {};
  // The model remembers the columns that the other flags chose.
  request.target = request.features = request.ignore = request.categorical = request.weight =
      request.missing = request.numeric = request.kept_dimensions = "";
  request.more_data = request.derivative_columns = {};
  table::Data data = table::load_for(model, request, table::Purpose::evaluate);
  note_summary(data);
  return data;
}

client::Model new_model(const Arguments& arguments, const mlp_dataset* dataset) {
  const client::Options options = given_options(arguments);
  const std::string task = table::suggested_task(dataset);
  if (!task.empty() && !arguments.has("--task"))
    check(mlp_options_set(options.get(), "task", task.c_str()));
  return make<client::Model>(mlp_model_create_for, dataset, options.get());
}

void report(const mlp_model* model, const mlp_trainer* trainer, const table::Data& data,
            double seconds, const std::optional<Json>& folds, bool as_json) {
  const std::int64_t epochs = mlp_model_epochs(model);
  const std::int64_t best = mlp_model_best_epoch(model);
  const auto statistic = [&](const char* name) { return mlp_trainer_statistic(trainer, name); };
  const double speed = statistic("samples_per_second");
  note("Trained:  {}, in {}{}", describe_run(model), describe_time(seconds),
       speed > 0 ? " at " + describe_speed(speed) : "");
  if (best > 0) {
    note("Weights:  of epoch {}: {}{}", best,
         describe_losses(history_at(model, "loss", best),
                         history_at(model, "validation_loss", best)),
         statistic("validation_rows") > 0
             ? fmt::format(" (on {:.0f} rows)", statistic("validation_rows"))
             : "");
  }
  if (const std::string transforms = describe_transforms(model); !transforms.empty())
    note("Scaling:  {}", transforms);
  if (!as_json || notes_are_silent()) return;
  double held_out_loss = NAN;
  check(mlp_model_get_held_out_loss(model, &held_out_loss));
  Json json;
  json.set("rows", data.rows_read)
      .set("training_rows", std::int64_t{std::llround(statistic("training_rows"))})
      .set("validation_rows", std::int64_t{std::llround(statistic("validation_rows"))})
      .set("features", mlp_dataset_columns(data.dataset.get()))
      .set("inputs", mlp_model_inputs(model))
      .set("outputs", mlp_model_outputs(model))
      .set("task", task_of(model))
      .set("epochs", epochs)
      .set("best_epoch", best)
      .set("stop_reason", mlp_model_stop_reason(model))
      .set("loss", history_at(model, "loss", epochs))
      .set("validation_loss", history_at(model, "validation_loss", best))
      .set("trials", std::int64_t{std::llround(statistic("trials"))})
      .set("held_out_loss", held_out_loss)
      .set("samples_per_second", speed)
      .set("fit_seconds", seconds);
  if (folds) json.set("cross_validation", *folds);
  json.print();
}

Exit train(const Arguments& arguments) {
  const client::Options options = given_options(arguments);
  const int folds = fold_count(arguments);
  client::Model model = starting_model(arguments);
  Checkpoints checkpoints(arguments, model.get());
  table::Data data = training_data(arguments, model.get());
  data.rows_read = reduce_over_ranks(data.rows_read, MLP_SUM);
  // An imported model has no run to continue.
  const bool resumes =
      arguments.has("--resume") && (mlp_model_epochs(model.get()) > 0 ||
                                    std::string_view(mlp_model_stop_reason(model.get())) != "none");
  const bool is_new = !model;

  Clock::time_point start = Clock::now();
  if (is_new) model = new_model(arguments, data.dataset.get());
  const auto trainer = trainer_for_ranks(model.get(), is_new ? nullptr : options.get());
  double seconds = seconds_since(start);
  const table::Data validation = validation_rows(arguments, model.get());
  std::optional<Json> scores;
  if (folds > 0)
    scores = cross_validate(model.get(), data.dataset.get(), validation.dataset.get(), folds);

  const StopOnSignal stop_on_signal(trainer.get());
  const std::int64_t epochs_before = resumes ? mlp_model_epochs(model.get()) : 0;
  mlp_status status = MLP_OK;
  {
    const Watcher watcher(model.get(), trainer.get(), checkpoints, epochs_before, resumes);
    start = Clock::now();
    status = (resumes ? mlp_trainer_resume : mlp_trainer_fit)(trainer.get(), data.dataset.get(),
                                                              validation.dataset.get());
    seconds += seconds_since(start);
  }
  const std::string message = mlp_last_error();
  if (status != MLP_OK && status != MLP_STOPPED && status != MLP_NOT_CONVERGED) {
    const std::optional<std::string> latest = checkpoints.latest();
    fail(status, "{}{}", message, latest ? "\nThe latest checkpoint is in " + *latest : "");
  }

  const std::string& path = status != MLP_OK ? checkpoints.save_unfinished(model.get())
                                             : checkpoints.save_finished(model.get());
  report(model.get(), trainer.get(), data, seconds, scores, arguments.has("--json"));
  if (resumes && status == MLP_OK && mlp_model_epochs(model.get()) == epochs_before) {
    note("Note:     that run had ended already; to go on, raise {}",
         std::string_view(mlp_model_stop_reason(model.get())) == "no_improvement" ? "--patience"
                                                                                  : "--epochs");
  }
  note("Saved:    {}", path);
  if (status == MLP_NOT_CONVERGED) fail(status, "{}", message);
  if (status == MLP_OK) return Exit::success;
  note("To go on, repeat the command with --resume {}{}", path,
       folds > 0 ? " and without --folds" : "");
  return static_cast<Exit>(static_cast<int>(Exit::signal) +
                           reduce_over_ranks(StopOnSignal::received(), MLP_MAX));
}

}  // namespace

Command train_command() {
  return Command{
      "train",
      "Fit a network to a file of rows",
      output_flags("MODEL.h5", "where to save the model"),
      {"mlp train data/iris.csv -o iris.h5",
       "mlp train data/diabetes.csv --target progression --hidden 32,32 --activation tanh -o "
       "diabetes.h5",
       "mlp train train-images-idx3-ubyte.gz --labels train-labels-idx1-ubyte.gz -o mnist.h5",
       "mlp train data/iris.csv --resume iris.h5 --epochs 2000 -o iris.h5"},
      [](const Arguments& arguments) { return run_on_ranks(arguments, train); }}
      .add({folds_flag(), json_flag(), no_mpi_flag()})
      .add(data_flags(table::Purpose::train))
      .add(column_flags())
      .add(checkpoint_flags())
      .add(option_flags());
}

}  // namespace mlp::app
