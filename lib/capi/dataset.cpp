#include "capi/handles.hpp"
#include "data/folds.hpp"

using namespace mlp;
using namespace mlp::capi;

namespace {

const Rows& rows_of(const mlp_dataset* dataset) { return deref(dataset, "dataset").rows; }

Rows& changeable_rows(mlp_dataset* dataset) {
  if (deref(dataset, "dataset").stream) {
    fail(MLP_ERROR_ARGUMENT, "a dataset that is streamed from its file cannot be changed");
  }
  return dataset->rows;
}

void set_answers(mlp_dataset* dataset, const ArrayView& targets, const int32_t* labels,
                 Index classes) {
  Rows& rows = changeable_rows(dataset);
  if (rows.classes != classes || rows.targets.columns != targets.columns) {
    dataset->schema.targets.clear();
    dataset->schema.classes.clear();
    rows.derivatives = {};
  }
  rows.targets = targets;
  rows.labels = labels;
  rows.classes = classes;
}

void widen(const ArrayView& array, Index rows, double* values) {
  with_type(array.type, [&]<class T>(T) {
    for (Index row = 0; row < rows; ++row) {
      std::copy_n(array.row<T>(row), array.columns, values + row * array.columns);
    }
  });
}

}  // namespace

mlp_status mlp_dataset_create(mlp_type type, int64_t rows, const void* x, int64_t columns,
                              int64_t stride, mlp_dataset** dataset) {
  return create(dataset, [&] {
    check_size(rows, 0, MLP_MAX_ROWS, "the number of rows");
    Dataset made;
    made.rows.count = rows;
    made.rows.features = checked_array(type, rows, x, columns, stride, "x");
    return made;
  });
}

void mlp_dataset_free(mlp_dataset* dataset) { delete dataset; }

mlp_status mlp_dataset_set_labels(mlp_dataset* dataset, const int32_t* labels, int64_t classes) {
  return guarded([&] {
    check_size(classes, 1, MLP_MAX_WIDTH, "the number of classes");
    set_answers(dataset, {}, rows_of(dataset).count > 0 ? non_null(labels, "labels") : labels,
                classes);
  });
}

mlp_status mlp_dataset_set_targets(mlp_dataset* dataset, mlp_type type, const void* y,
                                   int64_t targets, int64_t stride) {
  return guarded([&] {
    set_answers(dataset, checked_array(type, rows_of(dataset).count, y, targets, stride, "y"),
                nullptr, 0);
  });
}

mlp_status mlp_dataset_set_weights(mlp_dataset* dataset, mlp_type type, const void* weights) {
  return guarded([&] {
    Rows& rows = changeable_rows(dataset);
    rows.weights = checked_array(type, rows.count, weights, 1, 1, "weights");
  });
}

mlp_status mlp_dataset_set_derivatives(mlp_dataset* dataset, mlp_type type, const void* derivatives,
                                       int64_t targets, int64_t columns) {
  return guarded([&] {
    Rows& rows = changeable_rows(dataset);
    if (rows.targets.columns == 0)
      fail(MLP_ERROR_ARGUMENT, "derivatives need targets: set those first");
    if (targets != rows.targets.columns || columns != rows.features.columns) {
      fail(MLP_ERROR_DATA, "each row's derivatives have the shape (", targets, ", ", columns,
           "), but the dataset has ", rows.targets.columns, " targets and ", rows.features.columns,
           " columns");
    }
    rows.derivatives = checked_array(type, rows.count, derivatives, targets * columns,
                                     targets * columns, "derivatives");
  });
}

mlp_status mlp_dataset_set_schema(mlp_dataset* dataset, const mlp_schema* schema) {
  return guarded([&] {
    const Rows& rows = rows_of(dataset);
    const Schema& names = deref(unwrap(schema), "schema");
    names.check_fits(rows.features.columns, rows.targets.columns, rows.classes);
    dataset->schema = names;
  });
}

mlp_status mlp_dataset_fold(const mlp_dataset* dataset, int64_t fold, int64_t folds, int64_t seed,
                            mlp_dataset** training, mlp_dataset** held_out) {
  return guarded([&] {
    deref(training, "training") = deref(held_out, "held_out") = nullptr;
    check_size(folds, 2, MLP_MAX_ROWS, "the number of folds");
    if (fold < 0 || fold >= folds)
      fail(MLP_ERROR_ARGUMENT, "there is no fold ", fold, ": there are ", folds);
    Fold parts = copy_fold(deref(dataset, "dataset"), fold, folds, seed);
    auto rest = std::make_unique<mlp_dataset>(std::move(parts.training));
    *held_out = std::make_unique<mlp_dataset>(std::move(parts.held_out)).release();
    *training = rest.release();
  });
}

int64_t mlp_dataset_rows(const mlp_dataset* dataset) {
  return accessor([&] { return rows_of(dataset).count; });
}

int64_t mlp_dataset_columns(const mlp_dataset* dataset) {
  return accessor([&] { return rows_of(dataset).features.columns; });
}

int64_t mlp_dataset_classes(const mlp_dataset* dataset) {
  return accessor([&] { return rows_of(dataset).classes; });
}

int64_t mlp_dataset_targets(const mlp_dataset* dataset) {
  return accessor([&] { return rows_of(dataset).targets.columns; });
}

int mlp_dataset_type(const mlp_dataset* dataset) {
  return accessor([&] { return static_cast<int>(rows_of(dataset).features.type); });
}

int mlp_dataset_has_derivatives(const mlp_dataset* dataset) {
  return accessor([&] { return rows_of(dataset).derivatives.columns > 0 ? 1 : 0; });
}

mlp_status mlp_dataset_read_derivatives(const mlp_dataset* dataset, int64_t first, int64_t rows,
                                        double* derivatives) {
  return guarded([&] {
    const Index entries = rows_of(dataset).derivatives.columns;
    if (entries == 0) fail(MLP_ERROR_ARGUMENT, "the dataset has no derivatives");
    dataset->for_each_piece(
        checked_range(*dataset, first, rows), [&](const Rows& piece, Index start) {
          widen(piece.derivatives, piece.count,
                non_null(derivatives, "derivatives") + (start - first) * entries);
        });
  });
}

const mlp_schema* mlp_dataset_schema(const mlp_dataset* dataset) {
  return accessor([&] { return wrap(&deref(dataset, "dataset").schema); });
}

mlp_status mlp_dataset_read(const mlp_dataset* dataset, int64_t first, int64_t rows, double* x,
                            double* y, int32_t* labels) {
  return guarded([&] {
    const Rows& all = rows_of(dataset);
    if (y != nullptr && all.targets.columns == 0)
      fail(MLP_ERROR_ARGUMENT, "the dataset has no targets");
    if (labels != nullptr && all.classes == 0)
      fail(MLP_ERROR_ARGUMENT, "the dataset has no labels");
    dataset->for_each_piece(checked_range(*dataset, first, rows),
                            [&](const Rows& piece, Index start) {
                              const Index at = start - first;
                              if (x != nullptr)
                                widen(piece.features, piece.count, x + at * piece.features.columns);
                              if (y != nullptr)
                                widen(piece.targets, piece.count, y + at * piece.targets.columns);
                              if (labels != nullptr)
                                std::copy_n(piece.labels, piece.count, labels + at);
                            });
  });
}
