// A model and its trainer. Long calls release the GIL, so this class also enforces the C API's rule
// on threads: a model has many readers or one writer. Breaking the rule raises an exception.
#pragma once

#include <thread>
#include <utility>

#include "python/dataset.hpp"

namespace mlp::python {

// Throws for an error, and warns of MLP_NAN_ROWS and MLP_NOT_CONVERGED.
void check_or_warn(mlp_status status);

class Network {
 public:
  explicit Network(client::Model model = {}) : model_(std::move(model)) { note_columns(); }

  [[nodiscard]] bool exists() const { return model_ != nullptr; }
  [[nodiscard]] const mlp_model* model() const;
  [[nodiscard]] Py_ssize_t inputs() const { return mlp_model_inputs(model()); }
  [[nodiscard]] Py_ssize_t outputs() const { return mlp_model_outputs(model()); }
  [[nodiscard]] Py_ssize_t parameters() const { return mlp_model_parameters(model()); }

  // Each returns function(handle, arguments...), called without the GIL. A fit's callback may
  // read and write, but not train.
  mlp_status read(const auto& function, auto... arguments) const {
    const mlp_model* const handle = model();
    const Count reader(readers_);
    const nb::gil_scoped_release release;
    return function(handle, arguments...);
  }
  mlp_status write(const auto& function, auto... arguments) {
    const Writer writer(*this);
    const nb::gil_scoped_release release;
    return function(model_.get(), arguments...);
  }
  mlp_status train(const auto& function, auto... arguments) {
    check_not_training();
    mlp_trainer* const handle = trainer();
    return write([&](mlp_model* /*model*/) { return function(handle, arguments...); });
  }

  // None if `x` must first be converted or go through a dataset.
  [[nodiscard]] nb::object predict(nb::handle x, int threads) const;

  // Later steps and fits use `options` over the model's own.
  void replace_trainer(const client::Settings& options);
  void set_option(const char* name, const char* value);
  void set_precision(const char* precision);
  // `on_epoch` may be None. `on_progress` runs a few times a second.
  void fit(const Dataset& dataset, const Dataset* validation, bool resume, nb::handle on_epoch,
           nb::handle on_progress, bool interruptible);

 private:
  struct Count {
    explicit Count(int& counter) : count(++counter) {}
    ~Count() { --count; }
    int& count;
  };
  class Writer {
   public:
    explicit Writer(Network& network);
    ~Writer();

   private:
    Network& network_;
    std::thread::id previous_;
  };

  mlp_trainer* trainer();
  void check_not_training() const;
  void note_columns();

  client::Model model_;
  client::Trainer trainer_;
  // The GIL guards these.
  mutable int readers_ = 0;
  std::thread::id writer_;
  bool columns_are_inputs_ = false;
};

}  // namespace mlp::python
