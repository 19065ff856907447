#include "capi/handles.hpp"
#include "io/checkpoint/checkpoint.hpp"
#include "train/trainer.hpp"

using namespace mlp;
using namespace mlp::capi;

struct mlp_trainer : train::Trainer {
  using Trainer::Trainer;
  mutable std::string plan_text;
  const CallFloatMode* float_mode = nullptr;  // of the run that calls back
};

namespace {

mlp_status status_for(StopReason reason, const Training& training) {
  const Settings& settings = training.settings;
  if (reason == StopReason::stopped)
    return mlp_set_error(MLP_STOPPED, "training was stopped on request");
  if (settings.tolerance == 0 || reason == StopReason::tolerance) return MLP_OK;
  const char* const remedy =
      reason == StopReason::epoch_limit ? "raise the epoch limit" : "it no longer improves";
  return mlp_set_error(MLP_NOT_CONVERGED,
                       concat("the loss did not come within the tolerance of ", settings.tolerance,
                              " in ", training.history.epochs(), " epochs: ", remedy)
                           .c_str());
}

// Runs the body of a call that every process of the trainer's group makes, as one phase.
mlp_status collective(mlp_trainer* trainer, const auto& body) {
  return guarded([&] { deref(trainer, "trainer").group().run(body); });
}

// A fit or a resume.
mlp_status run_to_end(mlp_trainer* trainer, const auto& run) {
  const CallFloatMode float_mode;
  StopReason reason{};
  const mlp_status status = collective(trainer, [&] {
    if (!trainer->training().is_running) trainer->float_mode = &float_mode;
    reason = run();
  });
  return status != MLP_OK ? status
                          : guarded([&] { return status_for(reason, trainer->training()); });
}

void check_batch(const mlp_dataset* batch) {
  if (deref(batch, "batch").stream) fail(MLP_ERROR_ARGUMENT, "a single batch must fit in memory");
}

mlp_status step_on(mlp_trainer* trainer, mlp_type type, Index rows, const void* x, Index inputs,
                   double* loss, const auto& add_answers) {
  return collective(trainer, [&] {
    Rows batch;
    const Network& network = trainer->network();
    check_count(inputs, network.inputs(), "inputs");
    check_size(rows, trainer->group().size() > 1 ? 0 : 1, MLP_MAX_ROWS, "the number of rows");
    batch.count = rows;
    batch.features = checked_array(type, rows, x, inputs, inputs, "x");
    add_answers(network, batch);
    const double mean = trainer->step(nullptr, batch);
    if (loss != nullptr) *loss = mean;
  });
}

template <class T>
mlp_status find_gradient(mlp_trainer* trainer, const mlp_dataset* batch, double* loss, T* gradient,
                         Index count) {
  return collective(trainer, [&] {
    const Graph& graph = trainer->network().graph;
    check_count(count, graph.parameter_count(), "parameters");
    check_batch(batch);
    non_null(gradient, "gradient");
    const auto [objective, values] = trainer->gradient(*batch);
    graph.read(values, gradient);
    if (loss != nullptr) *loss = objective;
  });
}

}  // namespace

mlp_status mlp_train(const mlp_dataset* dataset, const mlp_options* options, mlp_model** model) {
  mlp_status status = mlp_model_create_for(dataset, options, model);
  if (status != MLP_OK) return status;
  status = guarded([&] {
    const StopReason reason = train::Trainer(**model, or_none(options)).fit(*dataset, nullptr);
    return status_for(reason, *(*model)->training);
  });
  if (status != MLP_OK && status != MLP_NOT_CONVERGED)
    mlp_model_free(std::exchange(*model, nullptr));
  return status;
}

mlp_status mlp_trainer_create(mlp_model* model, const mlp_options* options, mlp_trainer** trainer) {
  return guarded([&] {
    deref(trainer, "the address for the new handle") = nullptr;
    *trainer = std::make_unique<mlp_trainer>(deref(model, "model"), or_none(options)).release();
  });
}

void mlp_trainer_free(mlp_trainer* trainer) { delete trainer; }

mlp_status mlp_trainer_set_option(mlp_trainer* trainer, const char* name, const char* value) {
  return guarded([&] {
    deref(trainer, "trainer").set_option(non_null(name, "name"), non_null(value, "value"));
  });
}

mlp_status mlp_trainer_fit(mlp_trainer* trainer, const mlp_dataset* dataset,
                           const mlp_dataset* validation) {
  return run_to_end(trainer, [&] { return trainer->fit(deref(dataset, "dataset"), validation); });
}

mlp_status mlp_trainer_resume(mlp_trainer* trainer, const mlp_dataset* dataset,
                              const mlp_dataset* validation) {
  return run_to_end(trainer,
                    [&] { return trainer->resume(deref(dataset, "dataset"), validation); });
}

mlp_status mlp_trainer_on_epoch(mlp_trainer* trainer, mlp_epoch_callback callback, void* user) {
  return guarded([&] {
    deref(trainer, "trainer").hooks.on_epoch = [=](Index epoch, double loss,
                                                   double validation_loss) {
      return callback != nullptr && trainer->float_mode->as_host([&] {
        return callback(user, epoch, loss, validation_loss) != 0;
      });
    };
  });
}

mlp_status mlp_trainer_on_progress(mlp_trainer* trainer, mlp_progress_callback callback,
                                   void* user) {
  return guarded([&] {
    deref(trainer, "trainer").hooks.on_progress = [=](Index epoch, double fraction, double loss) {
      return callback != nullptr && trainer->float_mode->as_host(
                                        [&] { return callback(user, epoch, fraction, loss) != 0; });
    };
  });
}

mlp_status mlp_trainer_set_checkpoint(mlp_trainer* trainer, const char* path, int64_t epochs) {
  return guarded([&] {
    train::Hooks& hooks = deref(trainer, "trainer").hooks;
    hooks.save_checkpoint = nullptr;
    if (path == nullptr) return;
    trainer->group().run([&] {
      check_size(epochs, 1, std::numeric_limits<Index>::max(), "the number of epochs");
      if (trainer->group().rank() == 0) io::check_output(path, MLP_KIND_MODEL, 0);
    });
    hooks.checkpoint_epochs = epochs;
    hooks.save_checkpoint = [trainer, file = std::string(path)] {
      io::save_model(trainer->model(), file, 0);
    };
  });
}

void mlp_trainer_request_stop(mlp_trainer* trainer) {
  if (trainer != nullptr) trainer->hooks.stop_requested = true;
}

double mlp_trainer_statistic(const mlp_trainer* trainer, const char* name) {
  const std::string_view wanted = trainer == nullptr || name == nullptr ? "" : name;
  if (wanted == "training_rows") return static_cast<double>(trainer->report.training_rows);
  if (wanted == "validation_rows") return static_cast<double>(trainer->report.validation_rows);
  if (wanted == "samples") return static_cast<double>(trainer->report.samples);
  if (wanted == "trials") return static_cast<double>(trainer->report.trials);
  if (wanted == "seconds") return trainer->report.seconds;
  if (wanted == "samples_per_second") {
    return trainer->report.seconds > 0
               ? static_cast<double>(trainer->report.samples) / trainer->report.seconds
               : 0;
  }
  return std::numeric_limits<double>::quiet_NaN();
}

const char* mlp_trainer_plan(const mlp_trainer* trainer) {
  return accessor([&] { return (deref(trainer, "trainer").plan_text = trainer->plan()).c_str(); });
}

mlp_status mlp_trainer_step(mlp_trainer* trainer, const mlp_dataset* batch, double* loss) {
  return collective(trainer, [&] {
    check_batch(batch);
    const double mean = trainer->step(&batch->schema, batch->rows);
    if (loss != nullptr) *loss = mean;
  });
}

mlp_status mlp_trainer_step_targets(mlp_trainer* trainer, mlp_type type, int64_t rows,
                                    const void* x, int64_t inputs, const void* y, int64_t outputs,
                                    double* loss) {
  return step_on(trainer, type, rows, x, inputs, loss, [&](const Network& network, Rows& batch) {
    check_count(outputs, network.outputs(), "outputs");
    batch.targets = checked_array(type, rows, y, outputs, outputs, "y");
  });
}

mlp_status mlp_trainer_step_labels(mlp_trainer* trainer, mlp_type type, int64_t rows, const void* x,
                                   int64_t inputs, const int32_t* labels, double* loss) {
  return step_on(trainer, type, rows, x, inputs, loss, [&](const Network& network, Rows& batch) {
    batch.labels = rows > 0 ? non_null(labels, "labels") : labels;
    batch.classes = std::max<Index>(1, network.classes());
  });
}

mlp_status mlp_trainer_fit_scaling(mlp_trainer* trainer, const mlp_dataset* sample) {
  return collective(trainer, [&] { trainer->fit_scaling(deref(sample, "sample")); });
}

mlp_status mlp_trainer_gradient(mlp_trainer* trainer, const mlp_dataset* batch, double* loss,
                                float* gradient, int64_t count) {
  return find_gradient(trainer, batch, loss, gradient, count);
}

mlp_status mlp_trainer_gradient_f64(mlp_trainer* trainer, const mlp_dataset* batch, double* loss,
                                    double* gradient, int64_t count) {
  return find_gradient(trainer, batch, loss, gradient, count);
}

mlp_status mlp_trainer_accumulate(mlp_trainer* trainer, mlp_type type, int64_t rows, const void* x,
                                  int64_t inputs, const void* dy, int64_t outputs,
                                  const void* djacobian) {
  return guarded([&] {
    const Network& network = deref(trainer, "trainer").network();
    check_count(inputs, network.inputs(), "inputs");
    check_count(outputs, network.outputs(), "outputs");
    check_size(rows, 0, MLP_MAX_ROWS, "the number of rows");
    const ArrayView features = checked_array(type, rows, x, inputs, inputs, "x");
    if (type == MLP_UINT8) fail(MLP_ERROR_ARGUMENT, "the type must be MLP_FLOAT32 or MLP_FLOAT64");
    if (rows > 0 && dy == nullptr && djacobian == nullptr)
      fail(MLP_ERROR_ARGUMENT, "dy and djacobian are both null pointers");
    trainer->accumulate(
        {rows, features, {}, {}},
        {{dy, type, outputs, outputs}, {djacobian, type, outputs * inputs, outputs * inputs}});
  });
}

mlp_status mlp_trainer_take_gradient(mlp_trainer* trainer, double* gradient, int64_t count) {
  return collective(trainer, [&] {
    const Graph& graph = trainer->network().graph;
    check_count(count, graph.parameter_count(), "parameters");
    non_null(gradient, "gradient");
    graph.read(trainer->take_gradient(), gradient);
  });
}

mlp_status mlp_trainer_apply_gradient(mlp_trainer* trainer) {
  return collective(trainer, [&] { trainer->apply_gradient(); });
}

mlp_status mlp_trainer_set_group(mlp_trainer* trainer, int rank, int size,
                                 mlp_reduce_callback reduce, void* user) {
  return guarded([&] {
    deref(trainer, "trainer").set_group({rank, size, non_null(reduce, "reduce"), user});
  });
}

mlp_status mlp_group_run(int rank, int size, mlp_reduce_callback reduce, void* user,
                         mlp_phase_callback phase, void* context) {
  return guarded([&] {
    mlp_status status = MLP_OK;
    train::Group(rank, size, non_null(reduce, "reduce"), user).run([&] {
      status = non_null(phase, "phase")(context);
      if (status != MLP_OK && status < MLP_NOT_CONVERGED) fail(status, mlp_last_error());
    });
    return status;
  });
}
