#include "capi/arrays.hpp"

using namespace mlp;
using namespace mlp::capi;

namespace {

const engine::Engine& engine_of(const Model& model) {
  return engine::engine_for(model.network.precision());
}

int32_t* class_array(const Model& model, Index rows, int32_t* classes) {
  if (model.network.classes() == 0)
    fail(MLP_ERROR_ARGUMENT, "a ", name_of(model.network.task), " model predicts no single class");
  return rows > 0 ? non_null(classes, "classes") : classes;
}

void check_is_ensemble(const Model& model) {
  if (!model.network.graph.has(MLP_NODE_MEAN))
    fail(MLP_ERROR_ARGUMENT, "only an ensemble has a spread: set the option members");
}

[[gnu::always_inline]] inline mlp_status predict(const mlp_model* model, Index rows,
                                                 mlp_type x_type, const void* x, Index inputs,
                                                 Index x_stride, mlp_type y_type, void* y,
                                                 Index outputs, Index y_stride, int threads) {
  return guarded([&]() __attribute__((always_inline)) {
    const ArrayView from = input_array(model, rows, x_type, x, inputs, x_stride);
    check_count(outputs, model->network.outputs(), "outputs");
    if (y_type == MLP_UINT8)
      fail(MLP_ERROR_ARGUMENT, "the type of y must be MLP_FLOAT32 or MLP_FLOAT64");
    const MutableArray to = checked_array(y_type, rows, y, outputs, y_stride, "y");
    if (rows > 1) check_overlap(rows, {{from, "x"}}, {{to, "y"}});
    return status_for(engine_of(*model).predict_arrays(model->network, rows, from, to,
                                                       execution_for(*model, threads)),
                      rows);
  });
}

template <class T>
mlp_status predict_spread(const mlp_model* model, Index rows, const T* x, Index inputs, T* y,
                          Index outputs, T* spread) {
  return guarded([&] {
    const ArrayView from = input_array(model, rows, kType<T>, x, inputs, inputs);
    check_count(outputs, model->network.outputs(), "outputs");
    check_is_ensemble(*model);
    engine::Predictions to{result_array(y, outputs)};
    to.spread = result_array(rows > 0 ? non_null(spread, "spread") : spread, outputs);
    check_overlap(rows, {{from, "x"}}, {{to.values, "y"}, {to.spread, "spread"}});
    return status_for(engine_of(*model).predict(engine::plain_source(model->network, rows, from),
                                                to, execution_for(*model, 0)),
                      rows);
  });
}

// Calls visit(a piece of the rows, its place among them).
void for_each_bound_piece(const mlp_model* model, const mlp_dataset* dataset, Index first,
                          Index rows, const auto& visit) {
  const Network& network = network_of(model);
  const Binding binding{
      bind_features(shape_of(network), Shape::of(deref(dataset, "dataset"))), {}, {}};
  dataset->for_each_piece(checked_range(*dataset, first, rows),
                          [&](const Rows& piece, Index start) {
                            visit(BatchSource{network, binding, piece}, start - first);
                          });
}

void find_extrapolation(const BatchSource& source, int32_t* outside) {
  const Network& network = source.network;
  for (Index row = 0; row < source.rows.count; ++row) {
    outside[row] = -1;
    for (Index i = 0; i < network.inputs() && outside[row] < 0; ++i) {
      const double low = network.input_minimum[i];
      const double high = network.input_maximum[i];
      // The same row may have been read as float32 once and as float64 another time.
      const double margin =
          std::numeric_limits<float>::epsilon() * std::max(std::abs(low), std::abs(high));
      const double value = source.input(row, i);
      if (low <= high && (value < low - margin || value > high + margin))
        outside[row] = static_cast<int32_t>(i);
    }
  }
}

}  // namespace

mlp_status mlp_predict(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                       float* y, int64_t outputs) {
  return predict(model, rows, MLP_FLOAT32, x, inputs, inputs, MLP_FLOAT32, y, outputs, outputs, 0);
}

mlp_status mlp_predict_f64(const mlp_model* model, int64_t rows, const double* x, int64_t inputs,
                           double* y, int64_t outputs) {
  return predict(model, rows, MLP_FLOAT64, x, inputs, inputs, MLP_FLOAT64, y, outputs, outputs, 0);
}

mlp_status mlp_predict_ex(const mlp_model* model, int64_t rows, mlp_type x_type, const void* x,
                          int64_t inputs, int64_t x_stride, mlp_type y_type, void* y,
                          int64_t outputs, int64_t y_stride, int threads) {
  return predict(model, rows, x_type, x, inputs, x_stride, y_type, y, outputs, y_stride, threads);
}

mlp_status mlp_predict_classes(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                               int32_t* classes) {
  return mlp_predict_classes_ex(model, rows, MLP_FLOAT32, x, inputs, inputs, classes, 0);
}

mlp_status mlp_predict_classes_ex(const mlp_model* model, int64_t rows, mlp_type x_type,
                                  const void* x, int64_t inputs, int64_t x_stride, int32_t* classes,
                                  int threads) {
  return guarded([&] {
    const ArrayView from = input_array(model, rows, x_type, x, inputs, x_stride);
    const engine::Predictions to{
        {}, class_array(*model, rows, classes), model->decision_threshold()};
    // A class takes the room of a float.
    check_overlap(rows, {{from, "x"}}, {{MutableArray{classes, MLP_FLOAT32, 1, 1}, "classes"}});
    return status_for(engine_of(*model).predict(engine::plain_source(model->network, rows, from),
                                                to, execution_for(*model, threads)),
                      rows);
  });
}

mlp_status mlp_predict_spread(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                              float* y, int64_t outputs, float* spread) {
  return predict_spread(model, rows, x, inputs, y, outputs, spread);
}

mlp_status mlp_predict_spread_f64(const mlp_model* model, int64_t rows, const double* x,
                                  int64_t inputs, double* y, int64_t outputs, double* spread) {
  return predict_spread(model, rows, x, inputs, y, outputs, spread);
}

mlp_status mlp_predict_dataset(const mlp_model* model, const mlp_dataset* dataset, int64_t first,
                               int64_t rows, double* y, int64_t outputs, int32_t* classes,
                               int threads) {
  return mlp_predict_dataset_ex(model, dataset, first, rows, y, outputs, classes, nullptr, nullptr,
                                nullptr, 0, threads);
}

mlp_status mlp_predict_dataset_ex(const mlp_model* model, const mlp_dataset* dataset, int64_t first,
                                  int64_t rows, double* y, int64_t outputs, int32_t* classes,
                                  double* spread, double* jacobian, double* hessian, int64_t inputs,
                                  int threads) {
  return guarded([&] {
    const Network& network = network_of(model);
    const bool differentiates = jacobian != nullptr || hessian != nullptr;
    const bool has_values = y != nullptr || spread != nullptr;
    if (has_values || differentiates) check_count(outputs, network.outputs(), "outputs");
    if (differentiates) check_count(inputs, network.inputs(), "inputs");
    if (hessian != nullptr)
      check_size(outputs * inputs, 1, MLP_MAX_PARAMETERS / inputs,
                 "outputs times inputs, for a Hessian,");
    if (classes != nullptr || (!has_values && !differentiates && rows > 0))
      class_array(*model, rows, classes);
    if (spread != nullptr) check_is_ensemble(*model);
    const engine::Execution execution = execution_for(*model, threads);
    Index nan_rows = 0;
    for_each_bound_piece(model, dataset, first, rows, [&](const BatchSource& source, Index at) {
      const engine::Predictions to{
          result_array(y, outputs).from(at), classes == nullptr ? nullptr : classes + at,
          model->decision_threshold(), result_array(spread, outputs).from(at)};
      const engine::Derivatives derivatives{
          MLP_FLOAT64,
          {},
          result_array(jacobian, differentiates ? outputs * inputs : 0).from(at),
          result_array(hessian, hessian == nullptr ? 0 : outputs * inputs * inputs).from(at)};
      check_overlap(source.rows.count, {{source.rows.features, "the dataset"}},
                    {{to.values, "y"}, {to.spread, "spread"}});
      const Index of_derivatives =
          differentiates ? engine_of(*model).differentiate(source, derivatives, execution) : 0;
      const Index of_values =
          has_values || classes != nullptr ? engine_of(*model).predict(source, to, execution) : 0;
      nan_rows += std::max(of_derivatives, of_values);
    });
    return status_for(nan_rows, rows);
  });
}

mlp_status mlp_find_extrapolation(const mlp_model* model, int64_t rows, mlp_type type,
                                  const void* x, int64_t inputs, int32_t* outside) {
  return guarded([&] {
    const ArrayView from = input_array(model, rows, type, x, inputs, inputs);
    if (rows > 0)
      find_extrapolation(engine::plain_source(model->network, rows, from),
                         non_null(outside, "outside"));
  });
}

mlp_status mlp_find_extrapolation_dataset(const mlp_model* model, const mlp_dataset* dataset,
                                          int64_t first, int64_t rows, int32_t* outside) {
  return guarded([&] {
    for_each_bound_piece(model, dataset, first, rows, [&](const BatchSource& source, Index at) {
      find_extrapolation(source, non_null(outside, "outside") + at);
    });
  });
}

mlp_status mlp_model_encode(const mlp_model* model, int64_t rows, const double* cells,
                            int64_t columns, double* x, int64_t inputs) {
  return guarded([&] {
    const Network& network = network_of(model);
    check_count(columns, network.columns(), "columns");
    check_count(inputs, network.inputs(), "inputs");
    check_size(rows, 0, MLP_MAX_ROWS, "the number of rows");
    if (rows == 0) return;
    const ArrayView from{non_null(cells, "cells"), MLP_FLOAT64, columns, columns};
    const ColumnMap map = bind_features(shape_of(network), {Schema{}, columns, 0, 0});
    check_overlap(rows, {{from, "cells"}}, {{result_array(non_null(x, "x"), inputs), "x"}});
    std::vector<double> row(columns);
    for (Index index = 0; index < rows; ++index) {
      std::copy_n(cells + index * columns, columns, row.begin());  // x may be in its place
      if (map.is_direct()) {
        std::copy(row.begin(), row.end(), x + index * inputs);
      } else {
        map.encode({row.data(), MLP_FLOAT64, columns, columns}, 0, x + index * inputs);
      }
    }
  });
}
