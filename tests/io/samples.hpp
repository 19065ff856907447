// Models and datasets with every part filled in, and a way to compare them.
#pragma once

#include <cstring>

#include "capi/handles.hpp"
#include "core/random.hpp"
#include "support/handles.hpp"
#include "support/scratch.hpp"

namespace support {

inline mlp::Schema sample_schema() {
  return {{{"länge", {}, true, 2.5}, {"island", {"Biscoe", "", "Dream "}, true, 2}, {"", {}}},
          {"species"},
          {"a", "-1", "=1+1"},
          {{"empty", ""}, {"long", std::string(70000, 'x')}, {"origin", "a test"}}};
}

inline mlp::Parameters random_parameters(const mlp::Graph& graph, mlp::Random& random) {
  std::vector<float> values(graph.parameter_count());
  for (float& value : values) value = static_cast<float>(random.normal());
  values.front() = -0.0F;
  values.back() = std::numeric_limits<float>::denorm_min();
  mlp::Parameters parameters(mlp::Precision::float32, graph.storage_size());
  graph.write(values.data(), parameters);
  return parameters;
}

// Five inputs and three classes, as if stopped in the middle of a run.
inline Model sample_model(int seed = 1, const std::string& hidden = "6,4") {
  auto model = make<Model>(mlp_model_create, 5, 3,
                           options({{"task", "multiclass"},
                                    {"hidden", hidden},
                                    {"activation", "leaky_relu:0.3"},
                                    {"seed", "9007199254740993"},
                                    {"lr", "0.1234567890123456"},
                                    {"class_weights", "1,0.1,3"},
                                    {"nesterov", "true"}})
                               .get());
  mlp::Random random(seed, mlp::Stream::weights);
  model->network.parameters = random_parameters(model->network.graph, random);
  model->network.schema = sample_schema();
  model->network.schema.notes.erase("long");
  model->network.scaling[MLP_INPUTS] =
      mlp::Scaling({1e9 + 0.1, 0, 0, 0, -3}, {0.1, 1, 1, 1, 1e-200});
  model->network.scaling_is_final = {true, false};
  model->settings().chosen_automatically = {"batch", "epochs"};
  model->network.input_minimum[0] = 1e9;
  model->network.input_maximum[0] = 1e9 + 1;
  model->training->history = {
      {0.9, 0.3}, {std::nan(""), 0.4}, {0.1, 0.05}, 2, mlp::StopReason::stopped};
  model->training->state.latest = random_parameters(model->network.graph, random);
  for (const char* slot : {"momentum", "mean_square"}) {
    model->training->state.slots[slot] = random_parameters(model->network.graph, random);
  }
  mlp::TrainingState::for_each_number(model->training->state,
                                      [&]<class Number>(const char*, Number& number) {
                                        number = static_cast<Number>(1000 * random.uniform());
                                      });
  return model;
}

// Everything in a model or a dataset as bytes, taken without the code under test.
class Fingerprint {
 public:
  explicit Fingerprint(const mlp::Model& model) {
    const mlp::Network& network = model.network;
    const mlp::Training& training = *model.training;
    for (const mlp::Node& node : network.graph.nodes())
      add(node.kind, node.sources, node.width, node.activation.name(), node.constant, node.scale,
          node.shift, node.columns);
    for (const mlp::Option& option : mlp::option_table())
      add(mlp::option_text(option.get(training.settings)));
    add(network.parameters, network.constants, network.schema, network.scaling_is_final,
        network.input_minimum, network.input_maximum, training.history.best_epoch,
        training.history.stop_reason, training.state.latest);
    for (const mlp::Scaling& side : network.scaling) {
      add(side.offset(), side.scale());
      for (const mlp::Transform& one : side.transforms())
        add(one.kind, one.power, one.centre, one.width);
    }
    for (const auto* named : {&training.state.slots, &training.state.arrays}) {
      for (const auto& [name, values] : *named) add(name, values);
    }
    for (const std::string& name : training.settings.chosen_automatically) add(name);
    const auto add_named = [&](const char*, const auto& value) { add(value); };
    mlp::History::for_each_series(training.history, add_named);
    mlp::TrainingState::for_each_number(training.state, add_named);
  }

  explicit Fingerprint(const mlp::Dataset& dataset) {
    mlp::RowStore store(dataset.rows, dataset.rows.count);
    dataset.read({0, dataset.rows.count}, store, 0);
    const mlp::Rows rows = store.rows();
    add(dataset.schema, rows.count, rows.classes,
        std::span(rows.labels, rows.classes > 0 ? rows.count : 0));
    for (const mlp::ArrayView& part :
         {rows.features, rows.targets, rows.weights, rows.derivatives}) {
      add(part.type, part.columns, std::span(part.row<char>(0), rows.count * part.row_bytes()));
    }
  }

  bool operator==(const Fingerprint&) const = default;

 private:
  void add(const auto&... values) { (add_one(values), ...); }
  template <class T>
  void add_one(const T& value) {
    if constexpr (std::is_scalar_v<T>) {
      bytes_.append(reinterpret_cast<const char*>(&value), sizeof(value));
    } else if constexpr (std::is_scalar_v<typename T::value_type>) {
      add(value.size());
      bytes_.append(reinterpret_cast<const char*>(value.data()), value.size() * sizeof(value[0]));
    } else {
      add(value.size());
      for (const auto& item : value) add(item);
    }
  }
  void add_one(const mlp::Parameters& values) {
    values.visit([&](auto span) { add(span); });
  }
  void add_one(const mlp::Column& column) {
    add(column.name, column.categories, column.has_gaps, column.fill);
  }
  void add_one(const mlp::Schema& schema) {
    add(schema.columns, schema.targets, schema.classes);
    for (const auto& [key, text] : schema.notes) add(key, text);
  }

  std::string bytes_;
};

// Random features with a label and a weight for each row.
struct SampleRows {
  explicit SampleRows(mlp::Index rows, mlp::Index columns = 3, int seed = 1)
      : x(rows * columns), weights(rows), labels(rows) {
    mlp::Random random(seed, mlp::Stream::rows);
    for (float& value : x) value = static_cast<float>(random.uniform());
    for (double& weight : weights) weight = random.uniform();
    for (std::int32_t& label : labels) label = static_cast<std::int32_t>(random.below(3));
    dataset = make<Dataset>(mlp_dataset_create, MLP_FLOAT32, rows, x.data(), columns, columns);
    ok(mlp_dataset_set_labels(dataset.get(), labels.data(), 3));
    ok(mlp_dataset_set_weights(dataset.get(), MLP_FLOAT64, weights.data()));
  }

  std::vector<float> x;
  std::vector<double> weights;
  std::vector<std::int32_t> labels;
  Dataset dataset;
};

// The status of a call that makes a handle, which must be null after a failure.
template <class Result, class Function, class... Arguments>
mlp_status attempt(Function function, const Arguments&... arguments) {
  typename Result::pointer handle = nullptr;
  const mlp_status status = function(arguments..., &handle);
  EXPECT_EQ(Result(handle) != nullptr, status == MLP_OK);
  return status;
}

// A test with a folder, and a place in it for the file under test.
class FileTest : public testing::Test {
 protected:
  Scratch scratch;
  const std::string name = scratch.path("file.h5");
  const char* const path = name.c_str();
};

}  // namespace support
