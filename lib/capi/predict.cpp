#include "capi/handles.hpp"
#include "engine/inference.hpp"
#include "train/metrics.hpp"

using namespace mlp;
using namespace mlp::capi;

struct mlp_metrics : train::Metrics {
  explicit mlp_metrics(train::Metrics metrics) : Metrics(std::move(metrics)) {}
};

namespace {

template <class T>
constexpr mlp_type kType = std::is_same_v<T, float> ? MLP_FLOAT32 : MLP_FLOAT64;

[[gnu::noinline]] mlp_status report_nan_rows(Index nan_rows, Index rows) {
  return mlp_set_error(
      MLP_NAN_ROWS,
      concat(nan_rows, " of ", rows,
             " rows have no prediction: an input is NaN, "
             "infinite, missing or of an unknown category, or so large that the result overflows")
          .c_str());
}

mlp_status status_for(Index nan_rows, Index rows) {
  return nan_rows == 0 ? MLP_OK : report_nan_rows(nan_rows, rows);
}

[[gnu::always_inline]] inline ArrayView input_array(const mlp_model* model, Index rows,
                                                    mlp_type type, const void* x, Index inputs,
                                                    Index stride) {
  check_count(inputs, deref(model, "model").topology.inputs(), "inputs");
  check_size(rows, 1, MLP_MAX_ROWS, "the number of rows");
  return checked_array(type, rows, x, inputs, stride, "x");
}

engine::Feed feed_of(const Model& model, Index rows, const ArrayView& x) {
  static const Binding direct;
  Rows given;
  given.count = rows;
  given.features = x;
  return {model, direct, given};
}

[[gnu::always_inline]] inline MutableArray output_array(const Model& model, Index rows,
                                                        mlp_type type, void* y, Index outputs,
                                                        Index stride) {
  check_count(outputs, model.topology.outputs(), "outputs");
  if (type == MLP_UINT8)
    fail(MLP_ERROR_ARGUMENT, "the type of y must be MLP_FLOAT32 or MLP_FLOAT64");
  return checked_array(type, rows, y, outputs, stride, "y");
}

int32_t* class_array(const Model& model, int32_t* classes) {
  if (model.classes() == 0)
    fail(MLP_ERROR_ARGUMENT, "a ", name_of(model.task()), " model predicts no single class");
  return non_null(classes, "classes");
}

Index checked_threads(int threads) {
  check_size(threads, 0, MLP_MAX_THREADS, "the number of threads");
  return threads;
}

// The Jacobian, or with `v` its product with that.
template <class T>
mlp_status differentiate(const mlp_model* model, Index rows, const T* x, Index inputs,
                         std::optional<const T*> v, T* y, Index outputs, T* result) {
  return guarded([&] {
    const ArrayView from = input_array(model, rows, kType<T>, x, inputs, inputs);
    const MutableArray values =
        output_array(*model, y == nullptr ? 0 : rows, kType<T>, y, outputs, outputs);
    const ArrayView vectors =
        v ? checked_array<const void>(kType<T>, rows, *v, outputs, outputs, "v") : ArrayView{};
    const MutableArray derivatives{non_null(result, v ? "result" : "jacobian"), kType<T>, inputs,
                                   inputs};
    return status_for(
        engine::differentiate(feed_of(*model, rows, from), vectors, values, derivatives), rows);
  });
}

}  // namespace

mlp_status mlp_predict(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                       float* y, int64_t outputs) {
  return mlp_predict_ex(model, rows, MLP_FLOAT32, x, inputs, inputs, MLP_FLOAT32, y, outputs,
                        outputs, 0);
}

mlp_status mlp_predict_f64(const mlp_model* model, int64_t rows, const double* x, int64_t inputs,
                           double* y, int64_t outputs) {
  return mlp_predict_ex(model, rows, MLP_FLOAT64, x, inputs, inputs, MLP_FLOAT64, y, outputs,
                        outputs, 0);
}

mlp_status mlp_predict_ex(const mlp_model* model, int64_t rows, mlp_type x_type, const void* x,
                          int64_t inputs, int64_t x_stride, mlp_type y_type, void* y,
                          int64_t outputs, int64_t y_stride, int threads) {
  return guarded([&] {
    const ArrayView from = input_array(model, rows, x_type, x, inputs, x_stride);
    const MutableArray to = output_array(*model, rows, y_type, y, outputs, y_stride);
    checked_threads(threads);
    if (!engine::suits_row_predictions(*model, rows))
      return status_for(engine::predict(feed_of(*model, rows, from), {to}, threads), rows);
    Index nan_rows = 0;
    for (Index row = 0; row < rows; ++row)
      nan_rows += kernels::predict_row(*model, from.from(row), to.from(row)) ? 0 : 1;
    return status_for(nan_rows, rows);
  });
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
    return status_for(engine::predict(feed_of(*model, rows, from),
                                      {{}, class_array(*model, classes)}, checked_threads(threads)),
                      rows);
  });
}

mlp_status mlp_predict_dataset(const mlp_model* model, const mlp_dataset* dataset, int64_t first,
                               int64_t rows, double* y, int64_t outputs, int32_t* classes,
                               int threads) {
  return guarded([&] {
    const Binding binding{
        bind_features(shape_of(deref(model, "model")), Shape::of(deref(dataset, "dataset"))),
        {},
        {}};
    const MutableArray values = y == nullptr
                                    ? MutableArray{}
                                    : output_array(*model, rows, MLP_FLOAT64, y, outputs, outputs);
    if (classes != nullptr || y == nullptr) class_array(*model, classes);
    Index nan_rows = 0;
    dataset->for_each_piece(
        checked_range(*dataset, first, rows), [&](const Rows& piece, Index start) {
          const engine::Predictions to{values.from(start - first),
                                       classes == nullptr ? nullptr : classes + (start - first)};
          nan_rows += engine::predict({*model, binding, piece}, to, checked_threads(threads));
        });
    return status_for(nan_rows, rows);
  });
}

mlp_status mlp_model_encode(const mlp_model* model, int64_t rows, const double* cells,
                            int64_t columns, double* x, int64_t inputs) {
  return guarded([&] {
    check_count(columns, deref(model, "model").columns(), "columns");
    check_count(inputs, model->topology.inputs(), "inputs");
    check_size(rows, 1, MLP_MAX_ROWS, "the number of rows");
    const ArrayView from{non_null(cells, "cells"), MLP_FLOAT64, columns, columns};
    const ColumnMap map = bind_features(shape_of(*model), {Schema{}, columns, 0, 0});
    non_null(x, "x");
    if (map.is_direct()) std::copy_n(cells, rows * columns, x);
    for (Index row = 0; row < rows && !map.is_direct(); ++row)
      map.encode(from, row, x + row * inputs);
  });
}

mlp_status mlp_jacobian(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                        float* y, int64_t outputs, float* jacobian) {
  return differentiate<float>(model, rows, x, inputs, std::nullopt, y, outputs, jacobian);
}

mlp_status mlp_jacobian_f64(const mlp_model* model, int64_t rows, const double* x, int64_t inputs,
                            double* y, int64_t outputs, double* jacobian) {
  return differentiate<double>(model, rows, x, inputs, std::nullopt, y, outputs, jacobian);
}

mlp_status mlp_vjp(const mlp_model* model, int64_t rows, const float* x, int64_t inputs,
                   const float* v, float* y, int64_t outputs, float* result) {
  return differentiate<float>(model, rows, x, inputs, v, y, outputs, result);
}

mlp_status mlp_vjp_f64(const mlp_model* model, int64_t rows, const double* x, int64_t inputs,
                       const double* v, double* y, int64_t outputs, double* result) {
  return differentiate<double>(model, rows, x, inputs, v, y, outputs, result);
}

mlp_status mlp_evaluate(const mlp_model* model, const mlp_dataset* dataset, int threads,
                        mlp_metrics** metrics) {
  const mlp_status status = create(metrics, [&] {
    return train::Metrics(deref(model, "model"), deref(dataset, "dataset"),
                          checked_threads(threads));
  });
  return status != MLP_OK
             ? status
             : guarded([&] { return status_for((*metrics)->skipped_rows(), dataset->rows.count); });
}

void mlp_metrics_free(mlp_metrics* metrics) { delete metrics; }

mlp_status mlp_metrics_get(const mlp_metrics* metrics, const char* name, int64_t index,
                           double* value) {
  return guarded([&] {
    deref(value, "value") = deref(metrics, "metrics").get(non_null(name, "name"), index);
  });
}

mlp_status mlp_metrics_confusion(const mlp_metrics* metrics, int64_t* counts, int64_t classes) {
  return guarded([&] { deref(metrics, "metrics").confusion(non_null(counts, "counts"), classes); });
}
