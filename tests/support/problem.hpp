// Small seeded learning problems, and shorthand for training on them.
#pragma once

#include <algorithm>
#include <cmath>

#include "support/handles.hpp"
#include "support/reference.hpp"

namespace support {

inline Model make_model(std::int64_t inputs, std::int64_t outputs, const Settings& settings) {
  return make<Model>(mlp_model_create, inputs, outputs, options(settings).get());
}

inline Trainer make_trainer(const Model& model, const Settings& settings = {}) {
  return make<Trainer>(mlp_trainer_create, model.get(), options(settings).get());
}

inline void set_parameters(const Model& model, const Numbers& values) {
  ok(mlp_model_set_parameters_f64(model.get(), values.data(), std::ssize(values)));
}

inline Numbers history(const Model& model, const char* name = "loss") {
  Numbers values(mlp_model_epochs(model.get()));
  ok(mlp_model_get_history(model.get(), name, values.data(), std::ssize(values)));
  return values;
}

inline Numbers predict(const Model& model, const Numbers& x) {
  const std::int64_t inputs = mlp_model_inputs(model.get());
  const std::int64_t outputs = mlp_model_outputs(model.get());
  Numbers y(std::ssize(x) / inputs * outputs);
  ok(mlp_predict_f64(model.get(), std::ssize(x) / inputs, x.data(), inputs, y.data(), outputs));
  return y;
}

inline double metric(const Model& model, const Dataset& dataset, const char* name,
                     std::int64_t index = MLP_OVERALL) {
  double value = 0;
  ok(mlp_metrics_get(make<Metrics>(mlp_evaluate, model.get(), dataset.get(), 0).get(), name, index,
                     &value));
  return value;
}

// The second's settings win.
inline Settings operator|(const Settings& first, Settings second) {
  second.insert(first.begin(), first.end());
  return second;
}

// A short run on a small network, which leaves "auto" nothing to search for.
inline Settings fixed_run(const Settings& changes = {}) {
  return Settings{{"hidden", "8,8"},      {"activation", "tanh"}, {"members", "1"},
                  {"optimizer", "adamw"}, {"lr", "0.01"},         {"schedule", "constant"},
                  {"batch", "20"},        {"epochs", "3"},        {"validation", "0"},
                  {"patience", "0"},      {"threads", "1"}} |
         changes;
}

// The targets are sines of random mixes of the inputs, and a row's label is its largest target.
struct Problem {
  Problem(std::int64_t row_count, std::int64_t input_count, std::int64_t output_count,
          unsigned seed = 1, double zeros = 0)
      : rows(row_count),
        inputs(input_count),
        outputs(output_count),
        x(random_numbers(rows * inputs, seed, zeros)),
        y(rows * outputs) {
    const Numbers mix = random_numbers(inputs * outputs, 99);
    for (std::int64_t row = 0; row < rows; ++row) {
      double* const targets = &y[row * outputs];
      for (std::int64_t i = 0; i < inputs * outputs; ++i)
        targets[i / inputs] += mix[i] * x[row * inputs + i % inputs];
      for (std::int64_t i = 0; i < outputs; ++i)
        targets[i] = static_cast<float>(std::sin(targets[i] / std::sqrt(inputs)));
      labels.push_back(
          static_cast<std::int32_t>(std::max_element(targets, targets + outputs) - targets));
    }
  }

  [[nodiscard]] Dataset features() const {
    return make<Dataset>(mlp_dataset_create, MLP_FLOAT64, rows, x.data(), inputs, inputs);
  }
  [[nodiscard]] Dataset regression() const {
    Dataset dataset = features();
    ok(mlp_dataset_set_targets(dataset.get(), MLP_FLOAT64, y.data(), outputs, outputs));
    return dataset;
  }
  [[nodiscard]] Dataset classification() const {
    Dataset dataset = features();
    ok(mlp_dataset_set_labels(dataset.get(), labels.data(), outputs));
    return dataset;
  }
  [[nodiscard]] Numbers one_hot() const {
    Numbers targets(y.size());
    for (std::int64_t row = 0; row < rows; ++row) targets[row * outputs + labels[row]] = 1;
    return targets;
  }

  std::int64_t rows, inputs, outputs;
  Numbers x, y;
  std::vector<std::int32_t> labels;
};

inline Model train(const Dataset& dataset, const Settings& settings) {
  return make<Model>(mlp_train, dataset.get(), options(settings).get());
}

}  // namespace support
