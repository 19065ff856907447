/* Using a model. Any number of threads may call these on one model at once.
 *
 * Inputs and outputs are in the user's units: the model applies its own scaling. The model's
 * precision sets the arithmetic, not the suffix of a call: see mlp_model_set_precision.
 *
 * A row with a NaN, an infinity, a value outside its transform's domain or a result that overflows
 * comes out as NaN (class -1), the other rows are computed, and the status is MLP_NAN_ROWS. Zero
 * rows do nothing and succeed. A result may take the place of an input whose rows have the same
 * addresses; any other overlap is refused. `threads` is a limit, and 0 leaves it to OpenMP; it
 * never changes the result. */
#ifndef MLP_PREDICT_H
#define MLP_PREDICT_H

#include <mlp/base.h>
#include <mlp/dataset.h>
#include <mlp/model.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Values for a regression; probabilities for a classifier. */
MLP_API mlp_status mlp_predict(const mlp_model *model, int64_t rows, const float *x, int64_t inputs,
                               float *y, int64_t outputs);
MLP_API mlp_status mlp_predict_f64(const mlp_model *model, int64_t rows, const double *x,
                                   int64_t inputs, double *y, int64_t outputs);
/* With any input type, strides and a thread count. `y_type` is MLP_FLOAT32 or MLP_FLOAT64. */
MLP_API mlp_status mlp_predict_ex(const mlp_model *model, int64_t rows, mlp_type x_type,
                                  const void *x, int64_t inputs, int64_t x_stride, mlp_type y_type,
                                  void *y, int64_t outputs, int64_t y_stride, int threads);

/* The likeliest class of each row, for a binary or multi-class model. */
MLP_API mlp_status mlp_predict_classes(const mlp_model *model, int64_t rows, const float *x,
                                       int64_t inputs, int32_t *classes);
MLP_API mlp_status mlp_predict_classes_ex(const mlp_model *model, int64_t rows, mlp_type x_type,
                                          const void *x, int64_t inputs, int64_t x_stride,
                                          int32_t *classes, int threads);

/* Predicts `rows` rows of a dataset from `first` on, with its columns matched to the model's as
 * schema.h says. A gap in a column that had none in training, or a category that the model has not
 * seen, gives a NaN row. `y` (rows, outputs) or `classes` (rows) may be NULL. */
MLP_API mlp_status mlp_predict_dataset(const mlp_model *model, const mlp_dataset *dataset,
                                       int64_t first, int64_t rows, double *y, int64_t outputs,
                                       int32_t *classes, int threads);

/* The same with whichever of these are not NULL, as the calls below lay them out. */
MLP_API mlp_status mlp_predict_dataset_ex(const mlp_model *model, const mlp_dataset *dataset,
                                          int64_t first, int64_t rows, double *y, int64_t outputs,
                                          int32_t *classes, double *spread, double *jacobian,
                                          double *hessian, int64_t inputs, int threads);

/* An ensemble's prediction in `y`, which may be NULL, and the standard deviation of its members'
 * predictions (over their number, not one less) in `spread`. Both are (rows, outputs). */
MLP_API mlp_status mlp_predict_spread(const mlp_model *model, int64_t rows, const float *x,
                                      int64_t inputs, float *y, int64_t outputs, float *spread);
MLP_API mlp_status mlp_predict_spread_f64(const mlp_model *model, int64_t rows, const double *x,
                                          int64_t inputs, double *y, int64_t outputs,
                                          double *spread);

/* For each row, the first input that lies outside the range of the rows trained on, or -1. A model
 * that has no range, such as an imported one, gives -1 throughout. */
MLP_API mlp_status mlp_find_extrapolation(const mlp_model *model, int64_t rows, mlp_type type,
                                          const void *x, int64_t inputs, int32_t *outside);
MLP_API mlp_status mlp_find_extrapolation_dataset(const mlp_model *model,
                                                  const mlp_dataset *dataset, int64_t first,
                                                  int64_t rows, int32_t *outside);

/* jacobian[row][output][input] = d output / d input. `y` gets the predictions, and may be NULL. */
MLP_API mlp_status mlp_jacobian(const mlp_model *model, int64_t rows, const float *x,
                                int64_t inputs, float *y, int64_t outputs, float *jacobian);
MLP_API mlp_status mlp_jacobian_f64(const mlp_model *model, int64_t rows, const double *x,
                                    int64_t inputs, double *y, int64_t outputs, double *jacobian);

/* The vector-Jacobian product: result[row][input] = sum over outputs of
 * v[row][output] * d output / d input. `y` gets the predictions, and may be NULL. */
MLP_API mlp_status mlp_vjp(const mlp_model *model, int64_t rows, const float *x, int64_t inputs,
                           const float *v, float *y, int64_t outputs, float *result);
MLP_API mlp_status mlp_vjp_f64(const mlp_model *model, int64_t rows, const double *x,
                               int64_t inputs, const double *v, double *y, int64_t outputs,
                               double *result);

/* The Jacobian-vector product: result[row][output] = sum over inputs of
 * d output / d input * v[row][input]. `y` gets the predictions, and may be NULL. */
MLP_API mlp_status mlp_jvp(const mlp_model *model, int64_t rows, const float *x, int64_t inputs,
                           const float *v, float *y, int64_t outputs, float *result);
MLP_API mlp_status mlp_jvp_f64(const mlp_model *model, int64_t rows, const double *x,
                               int64_t inputs, const double *v, double *y, int64_t outputs,
                               double *result);

/* hessian[row][output][i][j] = d2 output / d input i / d input j, with the predictions and the
 * Jacobian from the same pass. `y` and `jacobian` may be NULL. */
MLP_API mlp_status mlp_hessian(const mlp_model *model, int64_t rows, const float *x, int64_t inputs,
                               float *y, int64_t outputs, float *jacobian, float *hessian);
MLP_API mlp_status mlp_hessian_f64(const mlp_model *model, int64_t rows, const double *x,
                                   int64_t inputs, double *y, int64_t outputs, double *jacobian,
                                   double *hessian);

/* Hessian-vector products: result[row][output][i] = sum over j of hessian[row][output][i][j] *
 * v[row][j], at a cost that does not grow with the inputs as the Hessian's does. `y` and `jacobian`
 * may be NULL. */
MLP_API mlp_status mlp_hvp(const mlp_model *model, int64_t rows, const float *x, int64_t inputs,
                           const float *v, float *y, int64_t outputs, float *jacobian,
                           float *result);
MLP_API mlp_status mlp_hvp_f64(const mlp_model *model, int64_t rows, const double *x,
                               int64_t inputs, const double *v, double *y, int64_t outputs,
                               double *jacobian, double *result);

/* How well a model does on a dataset with labels or targets. Every row counts alike. */
typedef struct mlp_metrics mlp_metrics;

/* Rows that cannot be predicted are left out and counted; the status is then MLP_NAN_ROWS. */
MLP_API mlp_status mlp_evaluate(const mlp_model *model, const mlp_dataset *dataset, int threads,
                                mlp_metrics **metrics);
MLP_API void mlp_metrics_free(mlp_metrics *metrics);

/* `index` is a class, an output of a regression or multi-label model, or MLP_OVERALL.
 *   every task      "rows", "skipped_rows", "loss" (overall only)
 *   classifiers     "accuracy" (overall only; multi-label: all of a row's labels right),
 *                   "precision", "recall", "f1" (overall: the mean over the classes that occur),
 *                   "support"
 *   regression      "rmse", "mae", "r2" (overall: the mean over outputs), in the user's units;
 *                   "max_error"; "median_relative_error" and "max_relative_error", over
 *                   the targets other than 0 (overall: the largest over outputs);
 *                   "decades": log10 of the largest over the smallest size of those targets;
 *                   "derivative_rmse" and "derivative_r2", over the known entries of the dataset's
 *                   derivatives
 * A ratio with nothing to divide by is NaN. */
enum { MLP_OVERALL = -1 };
MLP_API mlp_status mlp_metrics_get(const mlp_metrics *metrics, const char *name, int64_t index,
                                   double *value);
/* counts[true class][predicted class], for a binary or multi-class model. */
MLP_API mlp_status mlp_metrics_confusion(const mlp_metrics *metrics, int64_t *counts,
                                         int64_t classes);

#ifdef __cplusplus
}
#endif
#endif
