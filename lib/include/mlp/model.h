/* A network with its scaling, column names, settings and training history. */
#ifndef MLP_MODEL_H
#define MLP_MODEL_H

#include <mlp/base.h>
#include <mlp/dataset.h>
#include <mlp/options.h>
#include <mlp/schema.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct mlp_model mlp_model;

typedef enum mlp_side { MLP_INPUTS = 0, MLP_OUTPUTS = 1 } mlp_side;

/* A freshly initialised network. It keeps `options` as the settings that its trainers start from.
 * The task is regression unless the option "task" or "loss" says otherwise. */
MLP_API mlp_status mlp_model_create(int64_t inputs, int64_t outputs, const mlp_options *options,
                                    mlp_model **model);
/* The same, with the sizes, the task and the names taken from `dataset`. */
MLP_API mlp_status mlp_model_create_for(const mlp_dataset *dataset, const mlp_options *options,
                                        mlp_model **model);
MLP_API mlp_status mlp_model_copy(const mlp_model *model, mlp_model **copy);
MLP_API void mlp_model_free(mlp_model *model);

MLP_API int64_t mlp_model_inputs(const mlp_model *model);
MLP_API int64_t mlp_model_outputs(const mlp_model *model);
/* 2 for a binary model, whose one output is the probability of class 1; the outputs for a
 * multi-class one; otherwise 0. */
MLP_API int64_t mlp_model_classes(const mlp_model *model);
/* Layers with weights: the hidden ones and the output layer. */
MLP_API int64_t mlp_model_layers(const mlp_model *model);
MLP_API int64_t mlp_model_layer_inputs(const mlp_model *model, int64_t layer);
MLP_API int64_t mlp_model_layer_outputs(const mlp_model *model, int64_t layer);
/* Such as "tanh", "softmax" or, with a parameter other than the usual one, "leaky_relu:0.2". The
 * text lasts until the thread's next call of this function. */
MLP_API const char *mlp_model_layer_activation(const mlp_model *model, int64_t layer);
/* The value of an option as text: "task" gives "multiclass", "binary", "multilabel" or
 * "regression". The text lasts until the thread's next call of this function. */
MLP_API const char *mlp_model_option(const mlp_model *model, const char *name);

/* `weight` is (outputs, inputs) and `bias` is (outputs); either may be NULL. Setting weights ends
 * the possibility of resuming an earlier run. */
MLP_API mlp_status mlp_model_get_layer(const mlp_model *model, int64_t layer, float *weight,
                                       float *bias, int64_t outputs, int64_t inputs);
MLP_API mlp_status mlp_model_set_layer(mlp_model *model, int64_t layer, const float *weight,
                                       const float *bias, int64_t outputs, int64_t inputs);
/* All parameters as one vector: each layer's weight, then its bias. */
MLP_API int64_t mlp_model_parameters(const mlp_model *model);
MLP_API mlp_status mlp_model_get_parameters(const mlp_model *model, float *values, int64_t count);
MLP_API mlp_status mlp_model_set_parameters(mlp_model *model, const float *values, int64_t count);

/* The network sees (x - offset) / scale, and a prediction is its output * scale + offset. The
 * first fit sets each side that has not been given one, and then both stay. So give a scaling with
 * any weights that were trained elsewhere, even if it changes nothing. */
MLP_API mlp_status mlp_model_get_scaling(const mlp_model *model, mlp_side side, double *offset,
                                         double *scale, int64_t count);
MLP_API mlp_status mlp_model_set_scaling(mlp_model *model, mlp_side side, const double *offset,
                                         const double *scale, int64_t count);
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
 * or "none" if no run has ended. */
MLP_API const char *mlp_model_stop_reason(const mlp_model *model);
/* One value per epoch of "loss", "validation_loss" (NaN without validation rows) or
 * "learning_rate". Losses are means over samples, on scaled targets, without the L2 penalty. */
MLP_API mlp_status mlp_model_get_history(const mlp_model *model, const char *name, double *values,
                                         int64_t epochs);

#ifdef __cplusplus
}
#endif
#endif
