/* A network with its scaling, column names, settings and training history. */
#ifndef MLP_MODEL_H
#define MLP_MODEL_H

#include <mlp/base.h>
#include <mlp/dataset.h>
#include <mlp/graph.h>
#include <mlp/options.h>
#include <mlp/schema.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mlp_model mlp_model;

typedef enum mlp_side { MLP_INPUTS = 0, MLP_OUTPUTS = 1 } mlp_side;

/* A freshly initialised network. It keeps `options` as the settings that its trainers start from.
 * The task is regression unless the option "task" or "loss" says otherwise. Where
 * "hidden" or "activation" is "auto", its first fit may give it another shape. */
MLP_API mlp_status mlp_model_create(int64_t inputs, int64_t outputs, const mlp_options *options,
                                    mlp_model **model);
/* The same, with the sizes, the task and the names taken from `dataset`. */
MLP_API mlp_status mlp_model_create_for(const mlp_dataset *dataset, const mlp_options *options,
                                        mlp_model **model);
/* The same for any graph, which is copied. Every node must lead to the last. The options "hidden",
 * "activation", "output_activation", "residual", "layer_norm" and "members" do not apply. */
MLP_API mlp_status mlp_model_create_from_graph(const mlp_graph *graph, const mlp_options *options,
                                               mlp_model **model);
/* An ensemble of copies of `members`, which must agree in their columns, outputs, task and
 * transforms. It predicts their mean, taken before any softmax or sigmoid and before the targets'
 * transforms are undone. */
MLP_API mlp_status mlp_model_create_ensemble(const mlp_model *const *members, int64_t count,
                                             mlp_model **model);
MLP_API mlp_status mlp_model_copy(const mlp_model *model, mlp_model **copy);
MLP_API void mlp_model_free(mlp_model *model);

/* Converts the model to "float32" or "float64". The model's precision sets the arithmetic of every
 * call; a suffix such as _f64 names only the type of the caller's arrays. So a Newton solver that
 * needs ten digits converts its model first, even one that was trained in float32. */
MLP_API mlp_status mlp_model_set_precision(mlp_model *model, const char *precision);

MLP_API const mlp_graph *mlp_model_graph(const mlp_model *model);
MLP_API int64_t mlp_model_members(const mlp_model *model); /* 1 unless it is an ensemble */
MLP_API int64_t mlp_model_inputs(const mlp_model *model);
MLP_API int64_t mlp_model_outputs(const mlp_model *model);
/* 2 for a binary model, whose one output is the probability of class 1; the outputs for a
 * multi-class one; otherwise 0. */
MLP_API int64_t mlp_model_classes(const mlp_model *model);
/* The dense layers: in a chain, the hidden ones and the output layer. */
MLP_API int64_t mlp_model_layers(const mlp_model *model);
MLP_API int64_t mlp_model_layer_inputs(const mlp_model *model, int64_t layer);
MLP_API int64_t mlp_model_layer_outputs(const mlp_model *model, int64_t layer);
/* Such as "tanh", "softmax" or, with a parameter other than the usual one, "leaky_relu:0.2". The
 * text lasts until the thread's next call of this function. */
MLP_API const char *mlp_model_layer_activation(const mlp_model *model, int64_t layer);
/* The value of an option as text: "task" gives "multiclass", "binary", "multilabel" or
 * "regression". The text lasts until the thread's next call of this function. */
MLP_API const char *mlp_model_option(const mlp_model *model, const char *name);

/* `weight` is (outputs, inputs) and `bias` is (outputs); either may be NULL. Weights may be set
 * between steps and in a callback of a run, which then goes on from them; at any other time,
 * setting them ends the possibility of resuming an earlier run. Given weights keep their meaning:
 * training then leaves the scaling as it is, unless the option "scale" or "target_scale" asks for
 * one. */
MLP_API mlp_status mlp_model_get_layer(const mlp_model *model, int64_t layer, float *weight,
                                       float *bias, int64_t outputs, int64_t inputs);
MLP_API mlp_status mlp_model_set_layer(mlp_model *model, int64_t layer, const float *weight,
                                       const float *bias, int64_t outputs, int64_t inputs);
MLP_API mlp_status mlp_model_get_layer_f64(const mlp_model *model, int64_t layer, double *weight,
                                           double *bias, int64_t outputs, int64_t inputs);
MLP_API mlp_status mlp_model_set_layer_f64(mlp_model *model, int64_t layer, const double *weight,
                                           const double *bias, int64_t outputs, int64_t inputs);
/* The same for the layer norm that is node `node` of the graph. */
MLP_API mlp_status mlp_model_get_norm(const mlp_model *model, int64_t node, double *gain,
                                      double *bias, int64_t width);
MLP_API mlp_status mlp_model_set_norm(mlp_model *model, int64_t node, const double *gain,
                                      const double *bias, int64_t width);
/* All parameters as one vector, node by node: a layer's weight or a layer norm's gain, then its
 * bias. */
MLP_API int64_t mlp_model_parameters(const mlp_model *model);
MLP_API mlp_status mlp_model_get_parameters(const mlp_model *model, float *values, int64_t count);
MLP_API mlp_status mlp_model_set_parameters(mlp_model *model, const float *values, int64_t count);
MLP_API mlp_status mlp_model_get_parameters_f64(const mlp_model *model, double *values,
                                                int64_t count);
MLP_API mlp_status mlp_model_set_parameters_f64(mlp_model *model, const double *values,
                                                int64_t count);

/* The network sees (transform(x) - offset) / scale, and a prediction is the inverse transform of
 * output * scale + offset, all in float64. The first training sets each side that has not been
 * given, and then both stay. */
MLP_API mlp_status mlp_model_get_scaling(const mlp_model *model, mlp_side side, double *offset,
                                         double *scale, int64_t count);
MLP_API mlp_status mlp_model_set_scaling(mlp_model *model, mlp_side side, const double *offset,
                                         const double *scale, int64_t count);
/* A column's transform is a function of u = (x - centre) / width. */
typedef enum mlp_transform {
  MLP_TRANSFORM_NONE = 0,  /* x itself, whatever the centre and width */
  MLP_TRANSFORM_LOG = 1,   /* log(u), for u > 0 */
  MLP_TRANSFORM_ASINH = 2, /* asinh(u) */
  /* Box-Cox: (u^power - 1) / power, for u > 0, and for u = 0 if the power is positive. Its inverse
   * is b^(1 / power) with b = 1 + power * z. Where b < 0, that holds only if 1 / power is a whole
   * number; otherwise the inverse is 0 for a positive power and NaN for a negative one. */
  MLP_TRANSFORM_POWER = 3
} mlp_transform;
MLP_API mlp_status mlp_model_get_transform(const mlp_model *model, mlp_side side, int64_t column,
                                           mlp_transform *transform, double *power, double *centre,
                                           double *width);
/* Like mlp_model_set_scaling, this fixes that side. To have training fit the offsets and scales of
 * transformed columns, use the options "scale" and "target_scale" instead. */
MLP_API mlp_status mlp_model_set_transform(mlp_model *model, mlp_side side, int64_t column,
                                           mlp_transform transform, double power, double centre,
                                           double width);
/* The range of each input over the rows trained on: outside it the model extrapolates. Before any
 * training, minimum is +infinity and maximum is -infinity. */
MLP_API mlp_status mlp_model_get_input_range(const mlp_model *model, double *minimum,
                                             double *maximum, int64_t inputs);

MLP_API const mlp_schema *mlp_model_schema(const mlp_model *model);
/* Copies `schema`, whose counts must fit the model. */
MLP_API mlp_status mlp_model_set_schema(mlp_model *model, const mlp_schema *schema);
/* Turns rows of the schema's columns into rows of inputs: category indices become one-hot, and
 * gaps are filled in the columns that had gaps in training. Other NaNs stay. */
MLP_API mlp_status mlp_model_encode(const mlp_model *model, int64_t rows, const double *cells,
                                    int64_t columns, double *x, int64_t inputs);

/* Epochs completed by the latest run. */
MLP_API int64_t mlp_model_epochs(const mlp_model *model);
/* The epoch, from 1, whose weights the model predicts with; 0 before training. */
MLP_API int64_t mlp_model_best_epoch(const mlp_model *model);
/* Why the latest run ended: "epoch_limit", "no_improvement", "tolerance", "stopped", "diverged",
 * "precision_limit", or "none" if no run has ended. */
MLP_API const char *mlp_model_stop_reason(const mlp_model *model);
/* The trials by which the latest run chose its "auto" options: a line each, with the loss on
 * held-out rows and the options, the best first. Empty if there were none. */
MLP_API const char *mlp_model_trials(const mlp_model *model);
/* That loss for the trial that the run follows; NaN if there were none. */
MLP_API mlp_status mlp_model_get_held_out_loss(const mlp_model *model, double *loss);
/* One value per epoch of "loss", "validation_loss" (NaN without validation rows) or
 * "learning_rate". Losses are means over samples, on scaled targets, without the L2 penalty. */
MLP_API mlp_status mlp_model_get_history(const mlp_model *model, const char *name, double *values,
                                         int64_t epochs);

#ifdef __cplusplus
}
#endif
#endif
